"""Paths, moving targets and driving by hand, in headless Chromium."""

import math
import re
import shlex
from pathlib import Path

import pytest
from playwright.async_api import expect

from hal.video.footage import open_video
from tests.support.browser import PHONE, drag, on_screen
from tests.support.site import button, says, settled, until

pytestmark = pytest.mark.asyncio(loop_scope="module")
TIMED = {"vehicle": "timed", "start": (150, 240)}
GAMEPAD = """window.stick = [0, 0];
navigator.getGamepads = () => [null, { mapping: "standard", axes: stick }];"""


def spy(controller, name):
    """The calls go through."""
    calls, method = [], getattr(controller, name)

    def note(*arguments):
        calls.append(arguments)
        return method(*arguments)

    setattr(controller, name, note)
    return calls


def distance_to(site, point):
    pose = site.controller.pose
    return math.dist((pose.x, pose.y), point) if pose else math.inf


async def finger(page):
    session = await page.context.new_cdp_session(page)

    async def touch(kind, *at):
        points = [dict(zip("xy", at, strict=True))] if at else []
        await session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    return touch


async def answered(page):
    """Long enough for several repeats of a held order, and then until the server has heard them."""
    await page.wait_for_timeout(400)
    await settled(page)


async def test_a_line_drawn_with_a_finger_is_driven_and_one_that_leaves_the_field_is_refused(site):
    await site.start(sim=TIMED)
    page, paths = await site.visit(PHONE), spy(site.controller, "follow_path")
    touch = await finger(page)
    await button(page, "Path").tap()
    for line in [(200, 240), (638, 240)], [(200, 240), (270, 242), (340, 240), (340, 340)]:
        for index, point in enumerate(line):
            await touch("Move" if index else "Start", *await on_screen(page, *point))
        await expect(page.locator("#sketch .line")).to_have_count(1)
        await touch("End")
        if len(line) == 2:
            await says(page, "That line leaves the field")
    await expect(page.locator("#doing")).to_contain_text("Arrived")
    ((path, _),) = paths
    assert min(math.dist(point, (340, 240)) for point in path) < 5 and distance_to(site, (340, 340)) < 6


async def test_a_drag_from_a_place_sets_its_heading_and_a_dragged_target_is_followed(site):
    page = await site.visit_stopped(sim=TIMED)
    trips, pursued = spy(site.controller, "go_to"), spy(site.controller, "pursue")
    await drag(page, (300, 200), (300, 280))
    arrow = page.locator("#targets .heading")
    await expect(arrow).to_have_attribute("transform", re.compile(r"rotate\(90\)"))
    assert trips == [pytest.approx((300, 200, 90), abs=1)]

    await page.click("#release")
    await expect(page.locator("#release")).to_be_disabled()
    await button(page, "Follow").click()
    await page.mouse.move(*await on_screen(page, 250, 300))
    await page.mouse.down()
    await until(lambda: len(pursued) > 3)
    await page.mouse.move(*await on_screen(page, 300, 330), steps=4)
    await until(lambda: pursued[-1][0] > 299)
    await page.mouse.up()
    await until(lambda: distance_to(site, (300, 330)) < 5)
    assert pursued[0] == pytest.approx((250, 300), abs=1)


async def test_keys_the_joystick_and_a_gamepad_drive_only_while_they_are_held(site):
    await site.start(sim=TIMED)
    page, drives = await site.visit(PHONE), spy(site.controller, "drive")
    await page.evaluate(GAMEPAD)
    await button(page, "Drive").tap()
    touch, pad = await finger(page), await page.locator("#joystick").bounding_box()
    left = pad["x"] + 4, pad["y"] + pad["height"] / 2

    async def expect_drive(speed, turn):
        await until(lambda: drives and [(x > 0) - (x < 0) for x in drives[-1]] == [speed, turn])

    await page.keyboard.down("ArrowUp")
    await expect_drive(1, 0)
    await until(lambda: 60 < distance_to(site, TIMED["start"]) < math.inf)
    await expect(page.locator("#estimate path")).to_be_visible()
    await page.keyboard.up("ArrowUp")
    await expect_drive(0, 0)
    await touch("Start", *left)
    await expect_drive(0, -1)
    await touch("End")
    await expect_drive(0, 0)
    await page.evaluate("stick = [0.7, 0.7]")
    await expect_drive(-1, 1)
    await page.evaluate("stick = [0.1, -0.1]")
    await expect_drive(0, 0)
    await page.keyboard.down("d")
    await expect_drive(0, 1)
    await page.evaluate("dispatchEvent(new Event('blur'))")
    await expect_drive(0, 0)


async def test_a_lost_connection_ends_hand_driving_and_what_it_held_up_is_not_replayed(site):
    await site.start(sim=TIMED)
    page, drives = await site.visit(), spy(site.controller, "drive")
    await button(page, "Drive").click()
    await page.keyboard.down("ArrowRight")
    await until(lambda: drives)
    site.network.stall()
    await page.wait_for_timeout(1200)
    count = len(drives)
    await page.keyboard.up("ArrowRight")
    site.network.mend()
    await answered(page)
    assert len(drives) == count

    await page.keyboard.down("ArrowLeft")
    await until(lambda: len(drives) > count)
    site.network.cut()
    await until(lambda: drives[-1] == (0, 0))
    await expect(page.locator("#doing")).to_have_text("Not connected")
    site.network.mend()
    await expect(button(page, "Drive")).to_be_enabled()
    await answered(page)
    assert drives[-1] == (0, 0)


async def test_an_unseen_vehicle_is_driven_under_learn_and_its_clip_is_saved(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    await site.start(render=True, detector="aruco", sim=TIMED | {"start": (-20, 240)})
    page = await site.visit(seen=False)
    await says(page, "If it has no tag, choose Learn")
    await button(page, "Drive").click()
    await page.keyboard.down("w")
    await says(page, "not in view")
    await page.keyboard.up("w")
    await button(page, "Learn").click()
    await button(page, "Record a clip").click()
    await page.keyboard.down("w")
    await until(lambda: site.controller.pilot)
    await page.keyboard.up("w")
    await page.get_by_role("button", name=re.compile(r"Save the clip, [1-9]")).click()
    await expect(page.locator("#clip-command")).to_be_visible()
    _, verb, clip, *_ = shlex.split(await page.inner_text("#clip-command"))
    frames = list(open_video(Path(clip)).frames)
    assert verb == "learn" and len(frames) > 7 and frames[0].shape == (480, 640, 3)

    await button(page, "Record a clip").click()
    await expect(page.locator("#record")).to_have_text(re.compile(r"[1-9]"))
    await site.end()
    assert [path.suffix for path in (tmp_path / "runs").iterdir()] == [".mp4", ".mp4"]
