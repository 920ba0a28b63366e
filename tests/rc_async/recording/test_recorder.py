import asyncio
import base64
import errno
import json
import resource
import subprocess
import sys
import threading

import cv2
import numpy as np
import pytest
from mcap.reader import make_reader
from structlog.testing import capture_logs

from rc_async import (
    Arrived,
    CommandReport,
    DamagedRecording,
    DeviceError,
    Fault,
    Halt,
    InputError,
    Seen,
    Sighting,
    Stage,
    load_config,
    open_controller,
    read_events,
    replay_events,
)
from rc_async.cli.app import run
from rc_async.config.watching import RecordingConfig
from rc_async.recording import recorder, topics
from rc_async.recording.mcap_file import McapFile
from rc_async.recording.stores import open_store
from tests.support.program import running
from tests.support.recorded import record


def messages(path):
    """As the MCAP library's indexed reader gives them, which needs a whole file."""
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        found = [(channel.topic, schema, message) for schema, channel, message in reader.iter_messages()]
        assert reader.get_summary().statistics.message_count == len(found)
        return found


@pytest.mark.parametrize("vehicle", ["thesis", "timed"])
def test_every_event_is_read_back_as_it_was(tmp_path, vehicle):
    path = tmp_path / "new folder" / "é.mcap"
    heard = record(sim={"vehicle": vehicle}, recording={"file": path})
    assert list(read_events(path)) == heard
    assert {topic for topic, *_ in messages(path)} == set(topics.KIND_BY_TOPIC) - {"/faults"}
    sent = [event for event in heard if isinstance(event, CommandReport) and event.stage is Stage.SENT]
    assert sent[-1].command == Halt(lock=True)


def test_numpy_numbers_from_a_users_backend_are_stored():
    entry = topics.encode(Seen(1.0, Sighting(np.float32(1.5), np.int64(2))), 0)
    assert json.loads(entry.data)["sighting"]["x"] == 1.5


@pytest.mark.parametrize("topic", [*topics.KIND_BY_TOPIC, topics.FRAMES])
def test_schemas_keep_to_what_foxglove_parses(topic):
    def check(schema):
        assert schema["type"] in ("object", "array", "string", "number", "integer", "boolean")
        if schema["type"] == "object":
            for part in schema["properties"].values():
                check(part)
        elif schema["type"] == "array":
            assert schema["items"]["type"] != "array"
            check(schema["items"])

    check(json.loads(topics.schema_of(topic)[1]))


@pytest.mark.parametrize("frames", [False, True])
def test_frames_are_recorded_only_on_request(tmp_path, frames):
    path = tmp_path / "run.mcap"
    record(lambda _: asyncio.sleep(1), sim={"render": True}, recording={"file": path, "frames": frames})
    pictures = [json.loads(message.data) for topic, _, message in messages(path) if topic == "/frames"]
    assert len(pictures) >= 12 if frames else not pictures
    for picture in pictures:
        assert cv2.imdecode(np.frombuffer(base64.b64decode(picture["data"]), np.uint8), 1).shape == (
            480,
            640,
            3,
        )


def test_secrets_are_not_recorded(tmp_path):
    path = tmp_path / "run.mcap"
    secrets = {"camera": "rtsp://me:hunter2@127.0.0.1/", "ui": {"token": "t0ken" * 4}}
    record(lambda _: asyncio.sleep(1), recording={"file": path}, **secrets)
    content = path.read_bytes()
    assert b"rtsp://***@" in content and b"hunter2" not in content and b"t0ken" not in content


def test_the_fault_that_ends_a_run_is_recorded(tmp_path):
    with pytest.raises(DeviceError):
        record(sim={"lost_fraction": 1}, recording={"file": tmp_path / "run.mcap"})
    (fault,) = (event for event in read_events(tmp_path / "run.mcap") if isinstance(event, Fault))
    assert "not been seen for 30 s" in fault.cause


def test_the_file_is_whole_and_under_a_second_behind_at_every_moment(tmp_path):
    path = tmp_path / "run.mcap"

    async def keep_looking(controller):
        controller.go_to(500, 200)
        for _ in range(12):
            await asyncio.sleep(0.37)
            newest = [json.loads(message.data)["at"] for *_, message in messages(path)][-1]
            assert asyncio.get_running_loop().time() - newest < 0.5

    record(keep_looking, recording={"file": path})


def test_after_sigkill_it_opens_and_replays(tmp_path):
    with running("--no-ui", "--record", "run.mcap", cwd=tmp_path) as process:
        next(line for line in process.stdout if "Driving" in line)
    assert {"/config", "/sightings", "/commands"} <= {topic for topic, *_ in messages(tmp_path / "run.mcap")}
    assert all(m.estimate == m.recorded for m in replay_events(read_events(tmp_path / "run.mcap")))


def test_a_full_disk_ends_the_recording_whole_and_the_vehicle_still_arrives(tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    command = [
        sys.executable,
        "-B",
        "-m",
        "rc_async",
        "--fast",
        "--target",
        "400,200",
        "--record",
        "run.mcap",
    ]
    done = subprocess.run(command, cwd=tmp_path, preexec_fn=limit_files, capture_output=True, text=True)
    assert done.returncode == 0 and done.stderr.count("The recording has ended") == 1, done.stderr
    assert len(messages(tmp_path / "run.mcap")) > 50


def test_the_folders_recording_resumes_once_the_disk_has_room(tmp_path, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    async def fill_the_disk_for_a_while(controller):
        await asyncio.sleep(2)
        with monkeypatch.context() as patch:
            patch.setattr(McapFile, "append", no_room)
            await controller.go_to(300, 330)
        await asyncio.sleep(60)
        await controller.go_to(400, 200)

    record(fill_the_disk_for_a_while, recording={"folder": tmp_path})
    _, resumed = sorted(tmp_path.iterdir())
    assert [event.target for event in read_events(resumed) if isinstance(event, Arrived)] == [(400, 200)]
    assert next(replay_events(read_events(resumed)))


async def test_a_disk_that_hangs_holds_up_neither_the_loop_nor_the_stop_nor_the_exit(tmp_path, monkeypatch):
    hung, freed, heard = threading.Event(), threading.Event(), []
    monkeypatch.setattr(McapFile, "append", lambda *_: (hung.set(), freed.wait()))
    monkeypatch.setattr(recorder, "_CLOSING_LIMIT_S", 0.05)
    monkeypatch.setattr(recorder, "_MOST_WAITING_EVENTS", 10)
    opened = []
    monkeypatch.setattr(
        recorder,
        "open_store",
        lambda *a, make=recorder.open_store, **k: opened.append(make(*a, **k)) or opened[0],
    )
    config = load_config(
        sim={"render": False}, ui={"enabled": False}, recording={"file": tmp_path / "a.mcap"}
    )
    async with open_controller(config) as controller:
        controller.stream.listen(heard.append)
        while sum(isinstance(event, Seen) for event in heard) < 12 or not hung.is_set():
            await asyncio.sleep(0.05)
    assert [event for event in heard if isinstance(event, CommandReport)][-1].command == Halt(lock=True)
    freed.set()
    opened[0].close()


def test_a_long_run_stays_within_the_budget_and_deletes_only_recordings(tmp_path):
    others = [tmp_path / "mine.mcap", tmp_path / "run-notes.txt"]
    for path in others:
        path.write_text("keep")
    sizes = []

    async def idle(_):
        for _ in range(250):
            await asyncio.sleep(1)
            sizes.append(sum(path.stat().st_size for path in tmp_path.glob("run-*.mcap")))

    record(idle, recording={"folder": tmp_path, "budget_mb": 1})
    assert 800_000 < max(sizes) <= 1_000_000 and all(path.exists() for path in others)
    parts = sorted(tmp_path.glob("run-*.mcap"))
    assert not parts[0].name.endswith("0001.mcap")
    assert all(next(replay_events(read_events(part))) for part in parts)


def test_a_named_file_ends_at_the_budget(tmp_path):
    record(lambda _: asyncio.sleep(200), recording={"file": tmp_path / "run.mcap", "budget_mb": 1})
    assert 900_000 < (tmp_path / "run.mcap").stat().st_size <= 1_000_000


def test_by_default_it_records_to_the_users_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    record(lambda _: asyncio.sleep(1))
    assert len(list(tmp_path.glob("rc-async/recordings/run-*.mcap"))) == 1


def test_a_default_folder_that_cannot_be_made_ends_no_run(tmp_path):
    (tmp_path / "file").touch()
    assert sum(isinstance(event, Arrived) for event in record(recording={"folder": tmp_path / "file/x"})) == 2


@pytest.mark.parametrize(
    ("name", "cause"), [("old", "it exists"), ("old/x", "Not a directory"), (".", "it exists")]
)
def test_a_path_that_cannot_be_taken_exits_2_before_any_motion(tmp_path, name, cause):
    (tmp_path / "old").write_text("precious")
    with running("--fast", "--record", name, cwd=tmp_path) as process:
        said = process.stdout.read()
        assert process.wait() == 2 and cause in said and "Heading" not in said
    assert (tmp_path / "old").read_text() == "precious"


def test_a_refused_run_leaves_no_file_in_the_way(tmp_path):
    with pytest.raises(InputError):
        record(lambda controller: controller.go_to(5, 5), recording={"file": tmp_path / "run.mcap"})
    assert not list(tmp_path.iterdir())


def test_a_file_cut_anywhere_gives_its_events_up_to_the_cut(tmp_path):
    whole, cut = tmp_path / "whole.mcap", tmp_path / "cut.mcap"
    heard = record(lambda controller: controller.go_to(150, 400), recording={"file": whole})
    content = whole.read_bytes()
    in_a_version = content.rindex(b"version\1\0\0\0") + len(b"version\1\0\0\0")
    for length in in_a_version, *np.random.default_rng(0).integers(3000, len(content), 8):
        for filling in b"", bytes(4096):
            cut.write_bytes(content[:length] + filling)
            found = []
            with pytest.raises(DamagedRecording):
                found.extend(read_events(cut))
            assert found and found == heard[: len(found)]


def test_foreign_files_and_later_versions_are_refused_by_name(tmp_path, capsys):
    record(lambda _: asyncio.sleep(1), recording={"file": tmp_path / "run.mcap"})
    later = (tmp_path / "run.mcap").read_bytes().replace(b"version\1\0\0\0001", b"version\1\0\0\0002")
    cases = {
        "later": (later, "version '2'"),
        "text": (b"hello there", "not a recording"),
        "empty": (b"", "empty"),
    }
    for name, (content, cause) in cases.items():
        (tmp_path / name).write_bytes(content)
        assert run(["replay", str(tmp_path / name)]) == 2
        assert f"{name}: " in (said := capsys.readouterr().err) and cause in said
    assert run(["replay", str(tmp_path / "absent")]) == 2


def fill(folder, kind=""):
    """Ten old recordings that use up a budget of 1 MB."""
    paths = [folder / f"run-20200101-00000{number}-abcd{kind}-0001.mcap" for number in range(10)]
    for path in paths:
        path.write_bytes(bytes(100_000))
    return paths


@pytest.mark.parametrize("failure", [InputError, DeviceError])
@pytest.mark.parametrize("kind", ["", "-sim"])
def test_a_run_that_fails_before_any_motion_deletes_nothing(tmp_path, kind, failure):
    async def fail_late(_):
        await asyncio.sleep(30)
        raise failure("No")

    old = fill(tmp_path, kind)
    with pytest.raises(failure):
        record(fail_late, recording={"folder": tmp_path, "budget_mb": 1})
    assert all(path.exists() for path in old)


def test_a_simulated_run_deletes_no_real_recording_and_stays_small(tmp_path):
    async def drive_and_idle(controller):
        await controller.go_to(300, 330)
        await asyncio.sleep(100)

    old = fill(tmp_path)
    record(drive_and_idle, recording={"folder": tmp_path, "budget_mb": 1})
    assert all(path.exists() for path in old)
    assert 0 < sum(path.stat().st_size for path in tmp_path.glob("*-sim-*")) <= 200_000


def test_a_real_run_deletes_simulated_recordings_first_and_says_so(tmp_path):
    real, simulated = fill(tmp_path), fill(tmp_path, "-sim")
    store = open_store(RecordingConfig(folder=tmp_path, budget_mb=1.5), is_simulated=False)
    store.append([topics.encode(Seen(1.0, Sighting(1, 2)), 0)])
    with capture_logs() as said:
        store.confirm()
    store.close()
    assert [path for path in real + simulated if not path.exists()] == simulated[:7]
    assert len(said) == 7 and f"Deleted the old recording {simulated[0]}" in said[-1]["event"]


def test_replay_takes_the_parts_of_one_run_in_any_order_and_nothing_else(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in "ab":
        record(lambda _: asyncio.sleep(25), recording={"folder": folder, "budget_mb": 1})
    (first, second, *_), (_, foreign, *_) = (sorted(map(str, tmp_path.glob(f"{name}/*"))) for name in "ab")
    assert run(["replay", second, first]) == 0
    assert "recorded ones at all" in capsys.readouterr().out
    for other, cause in (foreign, "different runs"), (first, "same part"):
        assert run(["replay", first, other]) == 2
        assert cause in capsys.readouterr().err
