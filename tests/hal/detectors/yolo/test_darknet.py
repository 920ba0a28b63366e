import struct

import cv2
import numpy as np
import pytest
import torch
from torch.nn import functional as F

from hal.detectors.loading import load_box_detector, load_detector
from hal.errors import InputError
from hal.runtimes.choice import open_runtime
from hal.runtimes.model_folder import ModelFolder
from rc_async.cli.app import run

# Each kind of layer in YOLOv3-Tiny and YOLOv4-Tiny, with the former's pool of stride 1.
CFG = """\
[net]
# Testing
width = 32
height=16

[convolutional]
batch_normalize=1
filters=4
size=3
pad=1
activation=leaky
[maxpool]
size=2
stride=2
[maxpool]
size=2
stride=1
[route]
layers=-1
groups=2
group_id=1
[upsample]
stride=2
[route]
layers = -1, 0
[convolutional]
filters=7
size=1
activation=linear
[yolo]
mask = 1
anchors = 99,99,  6,4
classes=2
"""
SHAPES = [(4,), (4,), (4,), (4,), (4, 3, 3, 3), (7,), (7, 6, 1, 1)]


def write_model(folder, cfg=CFG, arrays=None, header=(0, 2, 0, 0, 0)):
    rng = np.random.default_rng(0)
    if arrays is None:
        arrays = [rng.normal(size=shape) ** (2 if i == 3 else 1) for i, shape in enumerate(SHAPES)]
    content = b"".join(array.astype("<f4").tobytes() for array in arrays)
    (folder / "tiny_final.weights").write_bytes(struct.pack(f"<{len(header)}i", *header) + content)
    (folder / "tiny.cfg").write_bytes(cfg.encode())
    return [torch.tensor(array, dtype=torch.float32) for array in arrays]


@pytest.mark.parametrize("runtime", ["litert", "openvino"])
def test_a_real_model_gives_the_reference_detections(runtime, real_data):
    folder = real_data / "yolo_fastest"
    detector = load_box_detector(folder, open_runtime(runtime))
    found = detector.detect_all(cv2.imread(str(folder / "dog.jpg")), 0.25)
    best = {detector.class_names[box.label]: box for box in reversed(found)}
    assert [best[name].score for name in ("car", "dog", "bicycle")] == pytest.approx(
        [0.9, 0.65, 0.53], abs=0.01
    )
    assert 470 < best["car"].x < 690 and 80 < best["car"].y < 170


@pytest.mark.parametrize("header", [(0, 2, 0, 0, 0), (0, 1, 0, 0)])
def test_the_converted_layers_compute_what_darknet_defines(header, tmp_path):
    shift, gain, mean, variance, weight, last_bias, last_weight = write_model(tmp_path, header=header)
    assert run(["convert", str(tmp_path / "tiny.cfg"), "--out", str(tmp_path / "out")]) == 0
    image = torch.rand(1, 3, 16, 32, generator=torch.Generator().manual_seed(0))
    first = F.leaky_relu(F.batch_norm(F.conv2d(image, weight, padding=1), mean, variance, gain, shift), 0.1)
    pooled = F.max_pool2d(F.pad(F.max_pool2d(first, 2), (0, 1, 0, 1), value=-torch.inf), 2, 1)
    joined = torch.cat([F.interpolate(pooled[:, 2:], scale_factor=2), first], 1)
    expected = F.conv2d(joined, last_weight, last_bias).movedim(1, -1).numpy()
    for runtime in ("litert", "openvino"):
        network = ModelFolder.open(tmp_path / "out").load("yolo", open_runtime(runtime))
        np.testing.assert_allclose(network(image.movedim(1, -1).numpy())[0], expected, atol=1e-3, rtol=1e-4)
    assert run(["convert", str(tmp_path), "--out", str(tmp_path / "out")]) == 2


@pytest.mark.parametrize(
    ("option", "expected"), [("", (47.5, 3.5, 24, 4)), ("letter_box=1", (47.5, -0.5, 24, 8))]
)
def test_boxes_come_back_in_the_pictures_pixels(option, expected, tmp_path):
    cfg = f"[net]\nwidth=32\nheight=16\n{option}\n[maxpool]\nstride=8\n[conv]\nfilters=7\nactivation=linear\n"
    weight = np.zeros((7, 3))
    weight[4] = 40, -40, 0  # Objectness where it is red.
    bias = np.array([np.log(1 / 1e9), 0, np.log(2), 0, -10, -9, np.log(3)])
    write_model(tmp_path, cfg + CFG[CFG.index("[yolo]") :], [bias, weight])
    image = np.zeros((16, 64, 3), np.uint8)
    image[:6, 52:60, 2] = 255
    box = load_detector(tmp_path, open_runtime()).detect(image)
    assert (box.x, box.y, box.width, box.height) == pytest.approx(expected, abs=0.01)
    assert (box.label, box.score) == (1, pytest.approx(0.75, abs=0.001))


def test_files_as_windows_saves_them(tmp_path):
    write_model(tmp_path, "\ufeff" + CFG.replace("\n", " \r\n").replace("[net]", "[Net]"))
    (tmp_path / "tiny.cfg").rename(tmp_path / "TINY.CFG")
    (tmp_path / "other.cfg").touch()
    (tmp_path / "obj.names").write_bytes("\ufeffvéhicule\r\nball\r\n\r\n".encode())
    assert load_box_detector(tmp_path, open_runtime()).class_names == ("véhicule", "ball")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:-4], "truncated"),
        (lambda content: content[:10], "truncated"),
        (lambda content: b"", "truncated"),
        (lambda content: content + bytes(8), "8 bytes more"),
        (lambda content: content[:-4] + struct.pack("<f", np.nan), "not finite"),
        (lambda content: b"version https://git-lfs.github.com/spec/v1", "LFS"),
    ],
)
def test_damaged_weights_are_named(damage, cause, tmp_path, capsys):
    write_model(tmp_path)
    weights = tmp_path / "tiny_final.weights"
    weights.write_bytes(damage(weights.read_bytes()))
    with pytest.raises(InputError, match=rf"tiny_final\.weights.*{cause}"):
        load_detector(tmp_path / "tiny.cfg", open_runtime())
    assert run(["convert", str(weights), "--out", str(tmp_path / "out")]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("classes=2", "classes=3", "line 30: classes=3 needs filters=8"),
        ("leaky", "mish", "line 6: activation=mish"),
        ("[upsample]", "[reorg]", r"\[reorg\]"),
        ("width = 32", "width=nan", "width=nan is not a number"),
        ("width = 32", "width=100000", "from 1 to 8192"),
        ("width = 32", "width=33", "differ in size"),
        ("-1, 0", "-1, 61", "does not come before"),
        ("mask = 1", "mask=2", "mask"),
        ("# Testing", "Testing", "line 2"),
        ("[net]", "[conv]", r"begins with \[net\]"),
    ],
)
def test_mistakes_in_the_cfg_are_named(old, new, cause, tmp_path):
    write_model(tmp_path, CFG.replace(old, new))
    with pytest.raises(InputError, match=rf"tiny\.cfg.*{cause}"):
        load_detector(tmp_path, open_runtime())
