import math
import re

import pytest

from hal.video.footage import read_image
from rc_async.assembly.detector_choice import choose_detector
from rc_async.cli.app import run


@pytest.mark.parametrize(("tag_id", "size_mm"), [(0, 100), (17, 140), (0, 25)])
def test_the_printed_tag_is_found_at_true_size_facing_up(tmp_path, tag_id, size_mm):
    page = tmp_path / "page.png"
    assert run(["tag", str(page), "--tag-id", str(tag_id), "--size-mm", str(size_mm)]) == 0
    for detector, error in ("aruco", 0.005), ("cnn", 0.02):
        found = choose_detector(tag_id=tag_id, detector=detector).detect(read_image(page))
        assert found.width / 300 * 25.4 == pytest.approx(size_mm, rel=error)
        assert found.heading_rad == pytest.approx(-math.pi / 2, abs=0.02)


def test_the_default_page_fits_a4_and_letter_and_is_not_overwritten(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(["tag"]) == 0
    box = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", (tmp_path / "tag-0.pdf").read_bytes())
    assert [float(points) / 72 * 25.4 for points in box.groups()] == pytest.approx([210, 279])
    assert run(["tag"]) == 2


@pytest.mark.parametrize(
    "options", [["--size-mm", "141"], ["--size-mm", "nan"], ["--tag-id", "50"], ["tag.doc"]]
)
def test_bad_options_write_nothing(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    assert run(["tag", *options]) == 2
    assert list(tmp_path.iterdir()) == []
