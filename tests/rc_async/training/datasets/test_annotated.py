"""COCO and Pascal VOC. In every photo the object is a white patch, so a label is right if it fits that."""

import json

import cv2
import numpy as np
import PIL.Image
import pytest

from hal.errors import InputError
from hal.video.footage import read_image
from rc_async.training.datasets.dataset import read_dataset

WIDTH, HEIGHT = 96, 64


def write_photo(path, seed, orientation=1):
    """Gives the patch's left, top, width and height, as stored."""
    left, top = np.random.default_rng(seed).integers(2, 40, 2).tolist()
    pixels = np.zeros((HEIGHT, WIDTH), np.uint8)
    pixels[top : top + 12, left : left + 20] = 255
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(pixels).save(path, exif=exif)
    return [left, top, 20, 12]


def patch_in(path):
    return list(cv2.boundingRect((read_image(path)[..., 0] > 127).view(np.uint8)))


def write_coco(path, boxes, size=(WIDTH, HEIGHT), entry=None, **others):
    """With Roboflow's categories, whose first is only the parent of the others."""
    images = [
        {"id": 7 + i, "file_name": name, "width": size[0], "height": size[1]} for i, name in enumerate(boxes)
    ]
    annotations = [
        {"id": i, "image_id": 7 + i, "category_id": 5, "bbox": box, "iscrowd": 0, **(entry or {})}
        for i, box in enumerate(boxes.values())
    ]
    categories = [(0, "toys", "none"), (2, "ball", "toys"), (5, "señor car", "toys")]
    categories = [dict(zip(("id", "name", "supercategory"), each, strict=True)) for each in categories]
    content = {"images": images, "annotations": annotations, "categories": categories, **others}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8-sig")


def write_voc(path, name, box, size=(WIDTH, HEIGHT), more=""):
    left, top, width, height = box
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"""<?xml version="1.0" encoding="utf-8"?>
<annotation verified="yes"><filename>{name}</filename>
<size><width>{size[0]}</width><height>{size[1]}</height></size>
<object><name>señor car</name>
<part><name>wheel</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>5</xmax><ymax>5</ymax></bndbox></part>
<bndbox><xmin>{left}</xmin><xmax>{left + width:.1f}</xmax><ymin> {top} </ymin><ymax>{top + height}</ymax>
</bndbox>{more}</object></annotation>""",
        encoding="utf-8",
    )


def check(path, training, held_out):
    dataset = read_dataset(path)
    assert (len(dataset.training), len(dataset.held_out)) == (training, held_out)
    for photo in (*dataset.training, *dataset.held_out):
        left, top, width, height = patch_in(photo.path)
        found = photo.boxes * (read_image(photo.path).shape[1::-1] * 2)
        np.testing.assert_allclose(found, [[left, top, left + width, top + height]], atol=0.01)
        assert dataset.class_names[photo.labels[0]] == "señor car"
    return dataset


@pytest.mark.parametrize(
    ("file", "photo", "written"),
    [
        pytest.param("{split}/_annotations.coco.json", "{split}/{i}.jpg", "{i}.jpg", id="Roboflow"),
        pytest.param("annotations/instances_{split}.json", "images/{split}/{i}.png", "{i}.png", id="CVAT"),
        pytest.param("annotations/instances_{split}2017.json", "{split}2017/{i}.jpg", "{i}.jpg", id="COCO"),
        pytest.param("{split}.json", "all/{split}{i}.PNG", "C:\\sets\\{split}{i}.png", id="another machine"),
        pytest.param(
            "{split}.json", "a/{split} {i}.png", "/data/local-files/?d=a/{split}%20{i}.png", id="URL"
        ),
    ],
)
def test_coco_keeps_its_split_though_names_repeat(tmp_path, file, photo, written):
    for split, count in [("train", 4), ("valid", 3), ("test", 2)]:
        boxes = {
            written.format(split=split, i=i): write_photo(
                tmp_path / photo.format(split=split, i=i), [count, i]
            )
            for i in range(count)
        }
        write_coco(tmp_path / file.format(split=split), boxes)
    (tmp_path / "notes.json").write_text("[1, 2]")
    dataset = check(tmp_path, 4, 3)
    assert (dataset.class_names, dataset.warnings) == (("ball", "señor car"), [])
    check(tmp_path / file.format(split="train"), 3, 1)


@pytest.mark.parametrize(
    ("file", "photo", "written"),
    [
        pytest.param("{split}/a.{i}.xml", "{split}/a.{i}.jpg", "a.{i}.jpg", id="Roboflow"),
        pytest.param("{split}/{i}.xml", "{split}/{i}.png", "0.jpg", id="labelImg, renamed"),
        pytest.param("{split}/Annotations/{i}.xml", "{split}/images/{i}.png", "{i}.png", id="Label Studio"),
        pytest.param("labels/{split}/{i}.xml", "images/{split}/{i}.png", "", id="like YOLO"),
        pytest.param(
            "xml/{split}-label{i}.xml", "{split}/{split}{i}.png", "{split}{i}.png", id="named inside"
        ),
    ],
)
def test_voc_keeps_its_split_though_names_repeat(tmp_path, file, photo, written):
    for split, count in [("train", 4), ("valid", 3), ("test", 2)]:
        for i in range(count):
            box = write_photo(tmp_path / photo.format(split=split, i=i), [count, i])
            write_voc(tmp_path / file.format(split=split, i=i), written.format(split=split, i=i), box)
    assert check(tmp_path, 4, 3).warnings == []


def test_cvats_voc_with_its_lists_and_a_turned_box(tmp_path):
    turned = "<attributes><attribute><name>rotation</name><value>90.0</value></attribute></attributes>"
    for i in range(5):
        left, top, *_ = write_photo(tmp_path / f"JPEGImages/day/{i}.png", i)
        write_voc(
            tmp_path / f"Annotations/day/{i}.xml", f"day/{i}.png", (left + 4, top - 4, 12, 20), more=turned
        )
    write_photo(tmp_path / "SegmentationClass/day/0.png", 9)
    (tmp_path / "ImageSets/Main").mkdir(parents=True)
    (tmp_path / "ImageSets/Main/Train.txt").write_text("day/0\nday/1\n")
    (tmp_path / "ImageSets/Main/Validation.txt").write_text("day/2\nday/3\nday/4\n")
    check(tmp_path, 2, 3)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("tool", ["applies EXIF", "ignores EXIF", "Label Studio"])
def test_boxes_follow_the_exif_rotation(tmp_path, tool, orientation):
    stored = {
        name: write_photo(tmp_path / name, 1, turn) for name, turn in [("a.jpg", orientation), ("b.jpg", 6)]
    }
    upright = {name: patch_in(tmp_path / name) for name in stored}
    if tool == "applies EXIF":
        for name, box in upright.items():
            write_voc(tmp_path / f"{name}.xml", name, box, read_image(tmp_path / name).shape[1::-1])
    else:
        write_coco(
            tmp_path / "result.json",
            upright if tool == "Label Studio" else stored,
            info={"contributor": tool},
        )
    check(tmp_path, 2, 0)


@pytest.mark.parametrize(
    ("zoom", "size"), [(1, (0, 0)), (3, (3 * WIDTH, 3 * HEIGHT))], ids=["unknown", "resized"]
)
def test_the_declared_size_need_not_be_the_photos(tmp_path, zoom, size):
    write_voc(tmp_path / "a.xml", "a.png", zoom * np.array(write_photo(tmp_path / "a.png", 0)), size)
    check(tmp_path, 1, 0)


def test_other_ways_to_write_a_coco_box(tmp_path):
    left, top, *_ = box = write_photo(tmp_path / "a.png", 0)
    for entry in [
        {"bbox": [f"{value:.2f}" for value in box], "image_id": "7"},
        {"bbox": [], "segmentation": [[left, top, left + 20, top, left + 5, top + 12]]},
        {"iscrowd": 1, "attributes": {"occluded": False}},
    ]:
        write_coco(tmp_path / "a.json", {"a.png": box}, entry=entry)
        check(tmp_path, 1, 0)


def test_whatever_is_left_out_is_named(tmp_path):
    boxes = {f"{i}.png": write_photo(tmp_path / f"train/{i}.png", i) for i in range(3)}
    write_coco(tmp_path / "train/a.json", {"0.png": boxes["0.png"], "1.png": boxes["1.png"]})
    write_coco(
        tmp_path / "valid/a.json", {"0.png": [5, 5, 9, 9], "v.png": write_photo(tmp_path / "valid/v.png", 5)}
    )
    write_coco(
        tmp_path / "train/b.json", {"t.png": write_photo(tmp_path / "train/t.png", 6)}, (HEIGHT, WIDTH)
    )
    missing, turned, unlisted = check(tmp_path, 2, 1).warnings
    assert "0.png of" in missing
    assert "t.png" in turned
    assert "2.png" in unlisted


def test_a_photo_with_no_voc_file_is_background(tmp_path):
    write_voc(tmp_path / "a.xml", "a.png", write_photo(tmp_path / "a.png", 0))
    write_photo(tmp_path / "b.png", 1)
    dataset = read_dataset(tmp_path)
    assert [len(photo.labels) for photo in dataset.training] == [1, 0]
    assert "b.png" in dataset.warnings[0]


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda f: write_coco(f / "a.json", {"a.png": [1, 2, 3]}), "a.json: .*not .x, y, width, height"),
        (lambda f: write_coco(f / "a.json", {"a.png": [1, 2, 3, "NaN"]}), "a.json: .*finite"),
        (lambda f: write_coco(f / "a.json", {"a.png": [0.1, 0.2, 0.3, 0.4]}), "a.json: .*not in pixels"),
        (lambda f: write_coco(f / "a.json", {"b.png": [1, 2, 3, 4]}), "none of its labelled images.*b.png"),
        (
            lambda f: write_coco(f / "a.json", {"a.png": []}, entry={"category_id": 9}),
            "unknown category_id 9",
        ),
        (lambda f: write_coco(f / "a.json", {"a.png": [1, 2, 3, 4]}, entry={"iscrowd": 1}), "no labels"),
        (lambda f: (f / "a.json").write_text('{"images": [{"id"'), "a.json: not valid COCO"),
        (lambda f: [write_coco(f / f"{i}.json", {"a.png": [i, 2, 3, 4]}) for i in (1, 2)], "differently"),
        (lambda f: (f / "a.xml").write_text("<annotation><object>"), "a.xml: not valid Pascal VOC"),
        (lambda f: (f / "a.xml").write_text("<annotation><object/></annotation>"), "a.xml: .*has no name"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, write, cause):
    write_photo(tmp_path / "a.png", 0)
    write(tmp_path)
    with pytest.raises(InputError, match=cause):
        read_dataset(tmp_path)
