import numpy as np
import pytest

from rc_async import InputError
from rc_async.paths.loading import read_path

SQUARE = [(10, 10), (50, 10), (50, 50), (10, 50), (10, 10)]
INKSCAPE = """<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<svg width="50.8mm" height="1in" viewBox="0 0 96 48" xmlns="http://www.w3.org/2000/svg"
  xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"
  xmlns:sodipodi="http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd">
<sodipodi:namedview id="view"><inkscape:grid/></sodipodi:namedview>
<defs><marker id="arrow"><path d="M0 0L900 900"/></marker></defs>
<g inkscape:label="Sketch é" inkscape:groupmode="layer" style="display:none"><circle r="900"/></g>
<g inkscape:groupmode="layer" transform="translate(-5,-5)">
<path style="fill:none;stroke:#000000;marker-end:url(#arrow)" d="m 10,10 h 20 v 20 H 10 Z"/></g></svg>"""
ILLUSTRATOR = """\ufeff<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [<!ENTITY ns_svg "http://www.w3.org/2000/svg">]>
<svg xmlns="&ns_svg;" xmlns:xlink="http://www.w3.org/1999/xlink" x="0px" y="0px" viewBox="0 0 100 100">
<style type="text/css">.st0{fill:none;stroke:#231F20;} .st1{display:none;}</style>
<symbol id="box"><polygon class="st0" points="0,0 40,0 40,40 0,40 "/></symbol>
<switch><g><line class="st1" x2="900"/><use xlink:href="#box" x="10" y="10"/></g></switch></svg>"""


def page(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="100" height="100">{body}</svg>'


def read(tmp_path, content):
    (tmp_path / "path.SVG").write_text(content, encoding="utf-8")
    return read_path(tmp_path / "path.SVG").points


def corners(points):
    steps = np.diff(points @ [1, 1j])
    turns = np.abs(np.angle(steps[1:] / steps[:-1]))
    return points[[True, *(turns > 0.2), True]]


@pytest.mark.parametrize(
    "content",
    [
        page('<rect x="10" y="10" width="40" height="40"/>'),
        page('<rect x="7.5pt" y="7.5pt" width="40%" height="2.5pc"/>'),
        page(
            '<g transform="translate(50 10)"><path transform="rotate(90) scale(2)" d="M0 20V0H20V20z"/></g>'
        ),
        page('<polyline points="10,10 50,10"/><path d="M50 50H10M10 20V10"/>'),
        page('<rect width="100%" height="100%" fill="white"/><path d="M10 10H50V50H10z"/>'),
        page('<path d="M0 0h99v99H0z" fill="none"/><text>Hi</text><path d="M10 10H50V50H10L10 10.00001z"/>'),
        page('<mask><circle r="9"/></mask><circle r="9" visibility="hidden"/><path d="M10 10H50V50H10z"/>'),
        INKSCAPE,
        ILLUSTRATOR,
    ],
    ids=[
        "rect",
        "units",
        "transforms",
        "joined",
        "background",
        "unpainted",
        "hidden",
        "Inkscape",
        "Illustrator",
    ],
)
def test_a_square_has_its_four_exact_corners_however_it_is_written(tmp_path, content):
    points = read(tmp_path, content)
    assert corners(points) == pytest.approx(np.array(SQUARE), abs=1e-3)
    assert np.linalg.norm(np.diff(points, axis=0), axis=1).max() < 40 / 190


@pytest.mark.parametrize(
    "shape",
    [
        '<circle cx="50" cy="50" r="30"/>',
        '<path d="M20 50a30 30 0 1 0 60 0 30 30 0 1 0-60 0z"/>',
        '<ellipse transform="translate(50 50) skewX(30) skewX(-30) scale(-1 3)" rx="30" ry="10"/>',
        '<rect x="20" y="20" width="60" height="60" rx="30"/>',
    ],
)
def test_a_circle_is_round_and_has_no_corner(tmp_path, shape):
    points = read(tmp_path, page(shape))
    assert np.linalg.norm(points - 50, axis=1) == pytest.approx(30, abs=0.01)
    assert len(corners(points)) == 2 and np.ptp(points, axis=0) == pytest.approx(60, abs=0.01)


def test_a_quadratic_curve_is_its_parabola(tmp_path):
    x, y = read(tmp_path, page('<path d="M0 0Q5 0 10 100"/>')).T
    assert y == pytest.approx(x**2) and x[-1] == 10


def clones(levels):
    groups = (f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 10 + "</g>" for n in range(levels))
    return page('<line id="g0" x2="5"/>' + "".join(groups))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("x,y", "not valid SVG"),
        ("<html/>", "not <svg>"),
        (page("<text>Hello</text>"), "no line or shape"),
        (page('<path d="M5 5L5 5"/>'), "no line or shape"),
        (page('<path d="M0 0L10 10L20"/>'), "cannot be read"),
        (page('<path d="L10 10"/>'), "cannot be read"),
        (page('<path d="M0 0L1e999 5"/>'), "cannot be read"),
        (page('<g id="a"><use href="#a"/></g>'), "limit of 10,000 elements"),
        (clones(9), "limit of 10,000 elements"),
        (page("<g>" * 3000 + "</g>" * 3000), "nested too deeply"),
        (page('<path d="M0 0' + "h1v1" * 60_000 + '"/>'), "limit of 50,000 points"),
        (page('<path d="M0 0' + "h99h-99" * 200 + '"/>'), "too long"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_drawing_that_cannot_be_followed_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"path.SVG: .*{cause}"):
        read(tmp_path, content)


def test_no_other_file_is_read(tmp_path):
    (tmp_path / "more.xml").write_text('<circle r="5"/>')
    entity = f'<!DOCTYPE svg [<!ENTITY more SYSTEM "{(tmp_path / "more.xml").as_uri()}">]>'
    with pytest.raises(InputError, match="undefined entity"):
        read(tmp_path, entity + page("&more;"))
