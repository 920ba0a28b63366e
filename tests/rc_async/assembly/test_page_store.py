"""Saved zones, and the demo route among them."""

import math

import pytest

from rc_async import InputError, load_config
from rc_async.assembly.page_store import PageStore, zones_file
from rc_async.cli.app import run

MID_FIELD = ((290.0, 290.0), (350.0, 290.0), (350.0, 350.0), (290.0, 350.0))
IN_CONFIG = ((10.0, 10.0), (20.0, 10.0), (20.0, 20.0))


def save(*zones, **options):
    PageStore(load_config(**options)).save_zones(load_config(field={"keep_out": zones}), (640, 480))


def next_run(frame_size=(640, 480), **options):
    config = load_config(**options)
    return PageStore(config).with_saved_zones(config, frame_size).field.keep_out


def test_they_belong_to_one_camera_and_join_the_configs_own_without_copying_them():
    field = {"keep_out": [IN_CONFIG]}
    save(IN_CONFIG, MID_FIELD, hw="real", camera="1", field=field)
    assert next_run(hw="real", camera="1", field=field) == (IN_CONFIG, MID_FIELD)
    assert next_run(hw="real", camera="1") == (MID_FIELD,)
    assert next_run(hw="real", camera="1", field={"keep_out": [MID_FIELD]}) == (MID_FIELD,)
    assert next_run(hw="real", camera="2") == next_run() == ()
    save(hw="real", camera="1")
    assert next_run(hw="real", camera="1") == ()


def test_they_follow_a_change_of_resolution_but_not_of_shape():
    save(MID_FIELD)
    assert next_run((1280, 960))[0][0] == (580.5, 580.5)
    with pytest.raises(InputError, match=r"drawn at 640×480, and the picture is 1280×720.*delete .*\.toml"):
        next_run((1280, 720))


def test_version_1_opens_and_another_is_refused_by_its_name():
    (path := zones_file(load_config())).parent.mkdir(parents=True)
    rest = "frame_size = [640, 480]\nkeep_out = [[[10, 10], [20, 10], [20, 20]]]\n"
    path.write_text(f"version = 1\n{rest}")
    assert next_run() == (IN_CONFIG,)
    path.write_text(f"version = 2\n{rest}")
    with pytest.raises(InputError, match=f"{path.name}: version"):
        next_run()


@pytest.fixture
def drive(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def with_options(*options, config=""):
        (tmp_path / "run.toml").write_text(f"{config}\n[sim]\nrender = false\n")
        status = run(["--fast", "--config", "run.toml", *options])
        return status, "".join(capsys.readouterr())

    return with_options


def test_a_saved_zone_moves_the_demos_target_and_refuses_the_users_own(drive):
    save(MID_FIELD)
    status, said = drive()
    assert status == 0 and said.count("reached in") == 3 and "zones saved in" in said
    first = map(float, said.split("Target (")[1].split(")")[0].split(","))
    assert 75 < math.dist(tuple(first), (320, 330)) < 140
    status, said = drive("--target", "320,330")
    assert status == 2 and "keep-out zone" in said


def test_a_field_with_no_room_fails_the_demo_and_is_no_bad_option(drive):
    status, said = drive(config="field.boundary = [[50, 380], [90, 380], [90, 420], [50, 420]]")
    assert status == 1 and "no room for the demo" in said
