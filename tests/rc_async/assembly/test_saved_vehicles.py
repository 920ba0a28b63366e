"""Two robots that answer to one address each keep their own calibration."""

import tomllib

import pytest

from rc_async import load_config, open_controller
from rc_async.assembly import run as assembly
from rc_async.assembly.saved import calibration_file, save_calibration
from rc_async.config.calibration import Calibration
from rc_async.terminal.calibrate import describe, measure
from sims.chassis import Chassis
from sims.virtual_time import run_in_virtual_time
from sims.world import World

SHARED = Calibration(delay_ms=100, step_px=20, turn_deg=20)


@pytest.fixture
def switch_on(monkeypatch):
    def switch_on(address, step_px=50, **options):
        world = World(Chassis(step_px, step_px / 10))
        world.link.identity = address
        devices = world.sightings(), assembly.VehicleDriver(world.link)
        monkeypatch.setattr(assembly, "_make_devices", lambda *_: devices)
        return load_config(hw="real", vehicle="ble", **options)

    return switch_on


def calibration_used(config):
    async def start():
        async with open_controller(config) as controller:
            await controller.go_to(150, 400)
            return controller.pilot.tracker.known

    return run_in_virtual_time(start())


def test_each_device_finds_what_was_measured_on_it(switch_on):
    for address, step_px in ("AA:01", 35), ("AA:02", 80):
        config = switch_on(address, step_px)
        found, identity = run_in_virtual_time(measure(config))
        save_calibration(config, identity, found, describe(found))
    assert calibration_used(switch_on("AA:01", 35)).step_px == pytest.approx(35, rel=0.15)
    assert calibration_used(switch_on("AA:02", 80)).step_px == pytest.approx(80, rel=0.15)
    assert calibration_used(switch_on("AA:03")) is None


def test_the_config_comes_first_then_the_device_and_then_its_address(switch_on):
    config, own = switch_on(""), SHARED.model_copy(update={"step_px": 45})
    save_calibration(config, "", SHARED, "")
    save_calibration(config, "AA:01", own, "")
    assert calibration_used(switch_on("AA:01")) == own
    assert calibration_used(switch_on("AA:02")) == SHARED
    assert calibration_used(switch_on("AA:01", calibration=SHARED.model_dump())) == SHARED


def test_a_device_has_one_file_however_it_is_addressed():
    any_vehicle, named = (load_config(hw="real", vehicle=address) for address in ("ble", "ble:robot"))
    assert calibration_file(any_vehicle, "AA:01") == calibration_file(named, "AA:01")


def test_the_file_says_in_words_what_its_figures_mean():
    timed = {"power_percent": 75, "power_slope": 2, "braking_percent": 5, "scrub_percent": 12, "lag_ms": 90}
    found = SHARED.model_copy(update=timed)
    text = save_calibration(load_config(), "", found, describe(found)).read_text()
    for words in "below 25 % power", "coasts between its pulses, and brakes", "loses 12 %", "about 90 ms":
        assert words in text
    assert Calibration(**tomllib.loads(text)["calibration"]) == found
