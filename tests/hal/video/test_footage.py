import numpy as np
import PIL.Image
import pillow_heif
import pytest

from hal.errors import InputError
from hal.video.footage import list_images, open_footage, read_image

RGB = np.zeros((64, 96, 3), np.uint8)
RGB[:32, :48], RGB[32:, 48:] = (220, 40, 40), (40, 40, 220)


def save(path, kind, orientation=1):
    pillow_heif.register_heif_opener()
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    PIL.Image.fromarray(RGB).save(path, kind, quality=95, exif=exif.tobytes())
    return path


@pytest.mark.parametrize("orientation", [1, 3, 5, 6])
@pytest.mark.parametrize(
    ("name", "kind"), [("a.HEIC", "HEIF"), ("a.avif", "AVIF"), ("a.jpg", "HEIF"), ("a.heic", "JPEG")]
)
def test_every_format_gives_the_picture_that_a_jpeg_does(tmp_path, name, kind, orientation):
    save(tmp_path / name, kind, orientation)
    save(tmp_path / "b.jfif", "JPEG", orientation)
    found, wanted = open_footage(tmp_path).frames
    assert found.shape == wanted.shape == ((96, 64, 3) if orientation > 4 else (64, 96, 3))
    assert np.abs(found.astype(int) - wanted).mean() < 4


@pytest.mark.parametrize(("mode", "shape"), [("RGB;16", (64, 64, 3)), ("I;16", (64, 64))])
def test_ten_bits_are_scaled_to_eight(tmp_path, mode, shape):
    levels = np.full(shape, 100 << 8, np.uint16)
    pillow_heif.from_bytes(mode, (64, 64), levels.tobytes()).save(tmp_path / "a.heic")
    np.testing.assert_allclose(read_image(tmp_path / "a.heic"), np.full((64, 64, 3), 100), atol=2)


@pytest.mark.parametrize("kind", ["HEIF", "AVIF"])
@pytest.mark.parametrize("kept", [0.1, 0.9])
def test_a_photo_cut_short_is_named(tmp_path, kind, kept):
    data = save(tmp_path / "a.heic", kind).read_bytes()
    (tmp_path / "a.heic").write_bytes(data[: int(kept * len(data))])
    with pytest.raises(InputError, match=r"a\.heic: .*corrupt"):
        read_image(tmp_path / "a.heic")


def test_what_could_be_a_photo_is_never_skipped_in_silence(tmp_path, caplog):
    for name in ("a.png", "a.txt", "._a.png", "Thumbs.db", "LICENSE"):
        (tmp_path / name).touch()
    assert list_images(tmp_path) == [tmp_path / "a.png"]
    assert not caplog.text
    (tmp_path / "b.DNG").touch()
    (tmp_path / "more").mkdir()
    assert list_images(tmp_path) == [tmp_path / "a.png"]
    assert f"{tmp_path / 'b.DNG'}, {tmp_path / 'more'}" in caplog.text
