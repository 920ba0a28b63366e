import numpy as np
import pytest

from hal.errors import InputError
from rc_async.training.datasets import files
from rc_async.training.datasets.dataset import read_dataset
from rc_async.training.datasets.labels import read_labels
from tests.support.shapes import NAMES, write_shapes


def summary(dataset):
    labelled = sum(len(photo.labels) for photo in (*dataset.training, *dataset.held_out))
    return dataset.class_names, len(dataset.training), len(dataset.held_out), labelled


def write_as_windows(path, text):
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))


@pytest.mark.parametrize(
    ("images", "labels", "names"),
    [
        (".", ".", "classes.txt"),
        ("images", "labels", "classes.txt"),
        ("Images/día 1", "LABELS/día 1", "LABELS/Classes.TXT"),
        ("JPEGImages", "labels", "voc.names"),
        ("train", "train", "train/_darknet.labels"),
    ],
)
def test_folders_with_no_description(tmp_path, images, labels, names):
    write_shapes(tmp_path / images, tmp_path / labels, 10)
    write_as_windows(tmp_path / names, "box\ndisc \n\n")
    (tmp_path / images / "._0-00.png").write_bytes(b"resource fork")
    dataset = read_dataset(tmp_path)
    assert summary(dataset) == (NAMES, 8, 2, 10)
    assert sorted(photo.labels[0] for photo in dataset.held_out) == [0, 1]


@pytest.mark.parametrize(
    ("layout", "description"),
    [
        ("{split}/{kind}", "train: ../train/images\nval: ../val/images\nnc: 2\nnames: ['box', 'disc']"),
        ("{kind}/{split}", "path: ../datasets/gone\ntrain: images/train\nval: [images/val]\ntest:\n"),
        ("{kind}/{split}", "path: .\ntrain: C:\\Users\\Zoë\\set\\Images\\train\nval: /content/images/val\n"),
        ("{kind}/{split}", None),
    ],
)
def test_a_declared_split_is_kept(tmp_path, layout, description):
    for seed, (split, count) in enumerate([("train", 6), ("val", 3), ("test", 2)]):
        folders = (tmp_path / layout.format(split=split, kind=kind) for kind in ("images", "labels"))
        write_shapes(*folders, count, seed)
    if description is None:
        (tmp_path / "classes.txt").write_text("box\ndisc")
    else:
        names = "" if "names" in description else "names:\n  1: disc\n  0: box\n"
        write_as_windows(tmp_path / "data.yaml", description + names)
        assert summary(read_dataset(tmp_path / "data.yaml")) == (NAMES, 6, 3, 9)
    assert summary(read_dataset(tmp_path)) == (NAMES, 6, 3, 9)


def test_yolo_mark_is_not_tested_on_its_training_set(tmp_path):
    data = tmp_path / "data"
    write_shapes(data / "img", data / "img", 10)
    (data / "img/0-09.txt").unlink()
    write_as_windows(data / "obj.names", "box\ndisc\n")
    write_as_windows(data / "train.txt", "".join(f"x64/Release/data/img/0-{i:02}.png\n" for i in range(11)))
    write_as_windows(
        data / "obj.data",
        "classes= 2\ntrain  = data/train.txt\nvalid = data/train.txt\nnames = data/obj.names",
    )
    dataset = read_dataset(tmp_path)
    assert summary(dataset) == (NAMES, 8, 2, 9)
    missing, background = dataset.warnings
    assert "0-10.png" in missing
    assert "0-09.png" in background


def write_set(folder, count, seed=0):
    write_shapes(folder / "images", folder / "labels", count, seed)


def folders_used(dataset):
    return {photo.path.parent.parent for photo in (*dataset.training, *dataset.held_out)}


@pytest.mark.parametrize("named", ["cars", "cars/data.yaml"])
@pytest.mark.parametrize(
    "description",
    [
        "train: ../train/images\nval: ../valid/images",
        "train: train/images\nval: valid/images",
        "train: /home/zoe/dogs/train/images\nval: /home/zoe/dogs/valid/images",
        "path: C:\\sets\\dogs\ntrain: train/images\nval: valid/images",
        "path: {top}/dogs\ntrain: train/images\nval: valid/images",
        "train: {top}/dogs/train/images\nval: {top}/dogs/valid/images",
        "train: train/images\nval: val.txt",
    ],
)
def test_a_dataset_never_borrows_its_neighbours_files(tmp_path, description, named):
    for seed, folder in enumerate(["cars/train", "train", "valid", "dogs/train", "dogs/valid"]):
        write_set(tmp_path / folder, 6, seed)
    (tmp_path / "cars/val.txt").write_text("../valid/images/2-00.png")
    (tmp_path / "cars/data.yaml").write_text(description.format(top=tmp_path))
    dataset = read_dataset(tmp_path / named)
    assert folders_used(dataset) == {tmp_path / "cars/train"}
    assert any("val" in warning for warning in dataset.warnings)


@pytest.mark.parametrize("train", ["train/images", "/content/train/images"])
def test_a_missing_training_set_is_not_taken_from_next_door(tmp_path, train):
    write_set(tmp_path / "cars/day", 3)
    write_set(tmp_path / "train", 3)
    (tmp_path / "cars/data.yaml").write_text(f"train: {train}")
    with pytest.raises(InputError, match=f"{train} does not exist in"):
        read_dataset(tmp_path / "cars")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("code/cars.yaml", "path: ../cars\ntrain: train/images\nval: ../val/images"),
        ("code/cars.yaml", "train: {top}/cars/train/images\nval: ../cars/val/images"),
        ("data/cars.yaml", "train: cars/train/images\nval: cars/val/images"),
        ("cfg/cars.data", "train = cars/train.txt\nvalid = cars/val.txt"),
    ],
)
def test_a_description_that_stands_apart_is_followed_as_written(tmp_path, name, text):
    for seed, split in enumerate(["train", "val"]):
        write_set(tmp_path / "cars" / split, 4 - seed, seed)
        images = (tmp_path / "cars" / split).rglob("*.png")
        (tmp_path / f"cars/{split}.txt").write_text("\n".join(map(str, images)))
    (tmp_path / name).parent.mkdir()
    (tmp_path / name).write_text(text.format(top=tmp_path))
    dataset = read_dataset(tmp_path / name)
    assert (len(dataset.training), len(dataset.held_out), dataset.warnings) == (4, 3, [])


@pytest.mark.parametrize(("shape", "keypoints"), [("[2, 2]", ".45 .5 0 0"), ("[2, 3]", ".45 .5 2 1.2 -.1 0")])
def test_a_pose_label_gives_its_box(tmp_path, shape, keypoints):
    write_shapes(tmp_path, tmp_path, 1)
    (tmp_path / "0-00.txt").write_text(f"0 .5 .5 .2 .4 {keypoints}")
    (tmp_path / "data.yaml").write_text(f"kpt_shape: {shape}")
    np.testing.assert_allclose(read_dataset(tmp_path).training[0].boxes, [[0.4, 0.3, 0.6, 0.7]])
    (tmp_path / "data.yaml").write_text("kpt_shape: [17, 3]")
    with pytest.raises(InputError, match="kpt_shape asks for 56"):
        read_dataset(tmp_path)


def test_a_photo_of_an_unknown_format_is_named(tmp_path, caplog):
    write_set(tmp_path, 2)
    (tmp_path / "images/raw.cr2").touch()
    read_dataset(tmp_path)
    assert "raw.cr2" in caplog.text


def test_names_that_look_like_other_values_stay_text(tmp_path):
    write_shapes(tmp_path, tmp_path, 2)
    (tmp_path / "data.yaml").write_text("names: [no, 007]")
    assert read_dataset(tmp_path).class_names == ("no", "007")


def test_label_lines(tmp_path):
    lines = [
        "1\t0.5 0.5  0.2 0.4",
        "",
        "1 0.5 0.5 0.2 0.4",
        "0 .1 .2 .5 .2 .3 .6",
        "0 1 0.5 0.2 0.2",
        "0 .5 .5 0 0",
    ]
    write_as_windows(tmp_path / "a.txt", "\n".join(lines))
    boxes, labels = read_labels(tmp_path / "a.txt", 2)
    np.testing.assert_allclose(boxes, [[0.4, 0.3, 0.6, 0.7], [0.1, 0.2, 0.5, 0.6], [0.9, 0.4, 1, 0.6]])
    assert labels.tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("2 0.5 0.5 0.1 0.1", "class 2 is out of range"),
        ("-1 0.5 0.5 0.1 0.1", "class -1 is out of range"),
        ("0 320 240 30 30", "320 is out of range"),
        ("0 0.5 nan 0.1 0.1", "nan is out of range"),
        ("0 0.5 0.5 -0.001 0.1", "negative"),
        ("0 0,5 0,5 0,1 0,1", "decimal points"),
        ("0 0.5 0.5 0.1", "has 4 numbers"),
        ("0 0.5 0.5 0.1 0.1 0.9", "has 6 numbers"),
    ],
)
def test_a_bad_label_is_named(tmp_path, line, cause):
    write_shapes(tmp_path, tmp_path, 2)
    (tmp_path / "classes.txt").write_text("box\ndisc")
    (tmp_path / "0-01.txt").write_text(f"0 0.5 0.5 0.1 0.1\n{line}\n")
    with pytest.raises(InputError, match=rf"0-01\.txt, line 2: .*{cause}"):
        read_dataset(tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("names: [box", "not valid YAML"),
        ("names: [box, disc]\nnc: 3", "declares 3 classes"),
        ("names: {1: box, 2: disc}", "numbered from 0"),
        ("names: [box, disc]\ntrain: elsewhere", "elsewhere does not exist"),
        ("kpt_shape: 17", "kpt_shape should be"),
        ("- box", "should hold the keys"),
    ],
)
def test_a_bad_description_is_named(tmp_path, text, cause):
    write_shapes(tmp_path, tmp_path, 2)
    (tmp_path / "data.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"data\.yaml: .*{cause}"):
        read_dataset(tmp_path)


def test_empty_unlabelled_and_oversized_sets_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no images"):
        read_dataset(tmp_path)
    write_shapes(tmp_path / "photos", tmp_path / "elsewhere", 3)
    with pytest.raises(InputError, match="no labels"):
        read_dataset(tmp_path)
    monkeypatch.setattr(files, "MAX_PHOTOS", 2)
    with pytest.raises(InputError, match="limit of 2"):
        read_dataset(tmp_path)


@pytest.mark.parametrize(
    ("name", "classes", "photos"), [("toy_cars", 6, 90), ("robocup", 5, 134), ("yolo_mark", 2, 10)]
)
def test_real_datasets(real_data, name, classes, photos):
    dataset = read_dataset(real_data / name)
    assert (len(dataset.class_names), len(dataset.training) + len(dataset.held_out)) == (classes, photos)
