import pytest

from hal.errors import InputError
from rc_async.config.loading import load_config

CLEAN = 'agent = "kalman"\ntargets = [[480, 100]]\n\n[sim]\nseed = 3  # Würfel\n'


def saved(folder, content, name="config.toml"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("content", [CLEAN.encode("utf-8-sig"), CLEAN.replace("\n", "\r\n"), CLEAN.rstrip()])
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    assert load_config(saved(tmp_path, content, "mon réglage.TOML")) == load_config(saved(tmp_path, CLEAN))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("dely_ms = 5", "unknown key 'dely_ms'. Did you mean 'delay_ms'"),
        ("[sim]\nsed = 5", "unknown key 'sim.sed'. Did you mean 'sim.seed'"),
        ('Agent = "wait"', "Did you mean 'agent'"),
        ("delay_ms = nan", "delay_ms: Input should be a finite number, not nan"),
        ("delay_ms = true", "delay_ms: Input should be a number"),
        ("targets = [[1, inf]]", "targets.0.1"),
        ("[field]\nkeep_out = [[[1, 2], [3, 4]]]", "field.keep_out.0"),
        ("[field]\nboundary = [[1, 1], [2, 2], [3, 3]]", "field.boundary: its corners lie on one line"),
        ("[field]\nboundary = [[0, 0], [99, 99], [99, 0], [0, 90]]", "field.boundary: its edges cross"),
        ('[link]\nwrite_uuid = "0xFFE1"', 'link.write_uuid: give a UUID such as "FFE1"'),
        ("targets = [480, 100]", "targets.0: give a list in square brackets, not 480"),
        ("targets = [[1, 2, 3, 4]]", "targets.0: the list is too long: give at most 3"),
        ("[field]\nboundary = [[1, 1]]", "field.boundary: the list is too short: give at least 3"),
        ('sim = "tt"', "sim: give a section"),
        ('[words]\nforward = "f"', "words.left: a value is missing"),
        ('[words]\nforward = ""', "words.forward: it cannot be empty"),
        ("model = 3", "model: give a path in quotes"),
        ('delay_ms = "1,5"', "delay_ms: give a number"),
        ("tag_id = 1.5", "tag_id: give a whole number, not 1.5"),
        ('fast = "maybe"', "fast: give true or false"),
        ("version = 2", "version"),
        ("agent = wait", "not valid TOML"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        pytest.param("#" * 1_000_001, "larger than the limit", id="huge"),
    ],
)
def test_a_mistake_is_named_with_its_file(tmp_path, content, message):
    with pytest.raises(InputError, match=r"config\.toml") as error:
        load_config(saved(tmp_path, content))
    assert message in str(error.value)


def test_a_bad_corner_is_reported_once(tmp_path):
    with pytest.raises(InputError) as error:
        load_config(saved(tmp_path, "[field]\nboundary = [[0, 0], [9, 0], [9]]"))
    assert str(error.value).endswith("config.toml: field.boundary.2.1: a value is missing")


def test_options_override_the_file_key_by_key(tmp_path):
    config = load_config(
        saved(tmp_path, CLEAN), agent="wait", delay_ms=None, sim={"vehicle": "tt", "seed": None}
    )
    assert (config.agent, config.targets, config.sim.seed, config.sim.vehicle) == (
        "wait",
        ((480, 100),),
        3,
        "tt",
    )


def test_a_camera_given_as_an_option_replaces_the_files_detection_server(tmp_path):
    assert load_config(saved(tmp_path, 'positions = "tcp://127.0.0.1:1"'), camera="0").positions is None


def test_paths_in_a_file_start_at_its_folder(tmp_path):
    assert load_config(saved(tmp_path, 'model = "models/mine"')).model == tmp_path / "models/mine"


def test_a_class_may_be_given_by_its_number(tmp_path):
    assert load_config(saved(tmp_path, "class_name = 2")).class_name == "2"
