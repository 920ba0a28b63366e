import sys

import pytest

from hal.addresses.backends import load_backend, names_backend
from hal.contracts.vehicle import Link, Vehicle
from hal.contracts.vision import Camera
from hal.errors import InputError


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    (tmp_path / "my robot").mkdir()
    (tmp_path / "my robot/mine.py").write_text("from sims.fakes import FakeCamera as make\n")
    monkeypatch.chdir(tmp_path / "my robot")
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("mine", None)


@pytest.mark.parametrize("spec", ["mine:make", "../my robot/mine.py:make", "sims.fakes:FakeCamera"])
def test_a_factory_is_found_by_module_or_by_file(spec):
    assert names_backend(spec)
    assert type(load_backend(spec, Camera)).__name__ == "FakeCamera"


@pytest.mark.parametrize(
    "spec", ["ble:Robot", "BLE:Robot", "serial:COM3", "csi:0", "tcp://a:1", "0", "http://a/b.py:c"]
)
def test_the_built_in_forms_are_not_backends(spec):
    assert not names_backend(spec)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("yours:make", "No module named 'yours'"),
        ("yours.py:make", "no file"),
        ("mine:build", "no function or class named build"),
        ("mine:make", "not a Link: it lacks write"),
    ],
)
def test_a_mistake_is_named(spec, cause):
    with pytest.raises(InputError, match=cause):
        load_backend(spec, Link, Vehicle)
