"""The `tag` command."""

from pathlib import Path


def tag(out: Path | None = None, *, tag_id: int = 0, size_mm: float = 100) -> None:
    """Write the page to print, with the tag at true size. It fits A4 and Letter.

    Parameters
    ----------
    out
        A new .pdf, .svg or .png file. By default, tag-ID.pdf.
    tag_id
        The marker of DICT_4X4_50, from 0 to 49.
    size_mm
        The side of the black square, from 10 to 140.
    """
    from rc_async.pictures.tag_page import write_tag_page

    out = out or Path(f"tag-{tag_id}.pdf")
    write_tag_page(out, tag_id, size_mm)
    print(f"Wrote {out}. Print it at 100 %, and check the ruler on it.")
