"""The page in headless browsers, on a simulated run in the same loop, through a network that can fail."""

import asyncio
import math
import re
from itertools import pairwise

import pytest
from playwright.async_api import expect

from rc_async import Arrived, Fault
from tests.support.browser import DESKTOP, PHONE, click, drag, on_screen, phone, swipe
from tests.support.site import button, says, settled, until

pytestmark = pytest.mark.asyncio(loop_scope="module")
in_both = pytest.mark.parametrize("browser", ["chromium", "firefox-esr"], indirect=True, scope="function")
at_both_sizes = pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
RECTANGLE = (94, 89), (545, 89), (545, 390), (94, 390)


async def draw_zone(page, start, end):
    await button(page, "Zone").click()
    await drag(page, start, end)


async def set_floor(page, corners, x, y):
    await button(page, "Floor").click()
    for corner in corners:
        await click(page, *corner)
    await page.get_by_label("Side x").fill(x)
    await page.get_by_label("Side y").fill(y)
    await button(page, "Set the floor").click()


@in_both
@at_both_sizes
async def test_a_stop_on_a_silently_dead_connection_gets_through_on_another(site, device):
    await site.start()
    page = await site.visit(device)
    site.controller.go_to(500, 100)
    site.network.stall()
    await page.click("#stop")
    await until(lambda: site.controller.is_stopped)
    await expect(page.locator("#doing")).to_have_text("Stopped")


@in_both
async def test_offline_stop_stays_in_view_and_is_owed_and_nothing_else_can_be_chosen(site):
    await site.start()
    page = await site.visit(PHONE)
    site.network.cut()
    await expect(page.locator("#doing")).to_have_text("Not connected")
    await expect(page.locator("#stop")).to_be_in_viewport(ratio=1)
    await expect(button(page, "Naive")).to_be_disabled()
    await page.click("#stop")
    await says(page, "Stop has not reached the vehicle")
    assert not site.controller.is_stopped
    site.network.mend()
    await until(lambda: site.controller.is_stopped)


async def test_a_release_that_was_held_up_does_not_undo_a_later_stop(site):
    page = await site.visit_stopped()
    releases = []
    site.controller.release = lambda: releases.append(True)
    await expect(page.locator("#release")).to_be_enabled()
    site.network.stall()
    await page.click("#release")
    await page.click("#stop")
    await says(page, "Press Release")
    await expect(page.locator("#doing")).to_have_text("Stopped")
    site.network.mend()
    await settled(page)
    assert not releases


@in_both
async def test_after_a_restart_it_says_so_stops_again_and_drops_the_old_picture(site):
    def brightness():
        return page.evaluate("picture.getContext('2d').getImageData(320, 240, 1, 1).data[0]")

    page = await site.visit_stopped(render=True)
    while not await brightness():
        await asyncio.sleep(0.05)
    await site.end()
    await expect(page.locator("#doing")).to_have_text("The run has ended")
    await site.start(render=False)
    await says(page, "restarted. The old route and unsaved zones are gone. Stop was pressed again")
    await until(lambda: site.controller.is_stopped)
    await expect(page.locator("#picture-age")).to_have_text("No camera picture")
    assert not await brightness()


@in_both
async def test_a_token_that_is_no_longer_right_is_named_as_the_cause(site):
    await site.start(token="a" * 16)
    page = await site.visit()
    await site.end()
    await site.start(token="b" * 16)
    await says(page, "token in this address is missing or old")


@in_both
async def test_the_agent_and_the_delay_shown_are_those_that_run(site):
    page = await site.visit_stopped()
    other = await site.visit(PHONE)
    slider, chosen = page.get_by_label("Camera delay"), page.locator("#agents [aria-pressed=true]")
    box = await slider.bounding_box()
    thumb = box["x"] + 8 + (box["width"] - 16) * 260 / 3000, box["y"] + box["height"] / 2
    await page.mouse.move(*thumb)
    await page.mouse.down()
    await page.mouse.move(thumb[0] + 150, thumb[1], steps=2)
    await page.mouse.move(*thumb, steps=2)
    await page.mouse.up()
    await other.get_by_label("Camera delay").fill("1000")
    await button(other, "Wait").click()
    await expect(page.locator("#true-delay-text")).to_have_text("1000 ms")
    await expect(slider).to_have_value("1000")
    await expect(chosen).to_have_text("Wait")

    site.network.stall()
    await button(page, "Naive").click()
    await slider.fill("2000")
    await says(page, "may not have reached")
    await expect(chosen).to_have_text("Wait")
    await expect(slider).to_have_value("1000")
    assert (site.controller.config.agent, site.controller.config.sim.delay_ms) == ("wait", 1000)


async def test_a_scroll_that_starts_on_the_slider_changes_nothing_but_a_slide_does(site):
    page = await site.visit_stopped(PHONE)
    slider = page.get_by_label("Camera delay")

    async def swipe_from_slider(by):
        await slider.evaluate("slider => slider.scrollIntoView({ block: 'center' })")
        box = await slider.bounding_box()
        await swipe(page, (box["x"] + 0.7 * box["width"], box["y"] + box["height"] / 2), by)

    await swipe_from_slider((0, -60))
    await settled(page)
    assert site.controller.config.sim.delay_ms == 260
    await expect(slider).to_have_value("260")
    await swipe_from_slider((-60, 0))
    await until(lambda: 1200 < site.controller.config.sim.delay_ms < 1900)


async def test_a_tap_that_slips_is_a_tap_and_only_the_zone_tool_draws(site):
    page = await site.visit_stopped(phone(750, 342))
    await swipe(page, await on_screen(page, 320, 240), (13, 0.4))
    await until(lambda: site.controller.targets)
    assert site.controller.targets == [pytest.approx((320, 240), abs=2)] and not site.zones
    await button(page, "Zone").tap()
    await swipe(page, await on_screen(page, 400, 100), (60, 0.4))
    await says(page, "too thin")
    await swipe(page, await on_screen(page, 450, 100), (40, 40))
    await until(lambda: len(site.zones) == 1)


@in_both
@pytest.mark.parametrize("size", [(568, 320), (750, 342), (320, 568), (390, 720), (1280, 800)], ids=str)
async def test_the_picture_stop_and_each_tool_fit_together(site, browser, size):
    page = await site.visit_stopped(phone(*size))
    for tool in "Go to", "Waypoint", "Path", "Follow", "Drive", "Learn", "Zone", "Floor":
        await button(page, tool).click()
        controls = "#tools button, .brake button, section:first-child :is(button, input, #joystick):visible"
        boxes = await page.locator(f"#overlay, #notice, {controls}").evaluate_all(
            """parts => parts.map(part => {
                const { x, y, right, bottom, width, height } = part.getBoundingClientRect();
                const shows = (at) => part.contains(document.elementFromPoint(x + width / 2, at));
                const isWhole = x >= 0 && right <= innerWidth && shows(y + 1) && shows(bottom - 1);
                return { name: part.id || part.name || part.textContent, isWhole, width, height };
            })"""
        )
        assert [box["name"] for box in boxes if not box["isWhole"]] == []
        picture = boxes[0]
        assert picture["width"] > 280 and picture["width"] / picture["height"] == pytest.approx(4 / 3, 0.01)
        if browser.browser_type.name == "chromium":  # Firefox cannot be made to act as a touch screen.
            assert [box["name"] for box in boxes[2:] if min(box["width"], box["height"]) < 44] == []


@in_both
async def test_sides_with_decimal_commas_and_corners_in_any_order_give_metres(site):
    page = await site.visit_stopped()
    await button(page, "Floor").click()
    tape = [float(value) for value in (await page.get_attribute(".tape", "points")).split(",")]
    assert tape == pytest.approx([value for corner in RECTANGLE for value in corner], abs=1)
    await set_floor(page, [RECTANGLE[index] for index in (0, 2, 1, 3)], "1,2", "0,8")
    await expect(page.locator("#origin")).to_be_visible()
    assert site.controller.config.floor.points_m[2] == (1.2, 0.8)
    assert float(await page.get_attribute("#origin", "cx")) == pytest.approx(94, abs=1)
    await expect(page.locator("#grid .tick").filter(has_text="1.2")).to_have_count(1)
    await expect(page.locator("#place-now")).to_have_text(re.compile(r"-0\.0[67] m, 0\.8[23] m"))

    await button(page, "Go to").click()
    await page.get_by_label("x", exact=True).fill("0,9")
    await page.get_by_label("y", exact=True).fill("0.2")
    await button(page, "Go").click()
    await expect(page.locator("#target-now")).to_have_text("0.90 m, 0.20 m")
    assert site.controller.targets == [pytest.approx((432, 164), abs=2)]


async def test_corners_outlast_a_refusal_and_both_they_and_the_floor_can_be_undone(site):
    page = await site.visit_stopped(PHONE)
    dots = page.locator("#sketch circle")
    await set_floor(page, [*RECTANGLE[:3], (400, 150)], "1.2", "0.8")
    await says(page, "cannot be the corners of a rectangle")
    await expect(dots).to_have_count(4)
    await button(page, "Undo").click()
    await expect(dots).to_have_count(3)
    await set_floor(page, RECTANGLE[3:], "1.2", "80 cm")
    await says(page, "Type each side in metres")
    await set_floor(page, [], "1.2", "0.8 m")
    await expect(page.locator("#origin")).to_be_visible()
    await expect(dots).to_have_count(0)
    await button(page, "Undo").click()
    await expect(page.locator("#origin")).to_have_count(0)
    assert site.controller.config.floor is None


@in_both
async def test_any_zone_can_be_removed_and_saved_ones_come_back_once(site):
    in_config = ((500, 50), (560, 50), (560, 110))
    page = await site.visit_stopped(field={"keep_out": [in_config]})
    for start, end in ((200, 100), (260, 160)), ((290, 300), (350, 360)):
        await draw_zone(page, start, end)
    await expect(page.locator("#zones polygon")).to_have_count(3)
    kept = site.zones[2]
    for left, inside in (2, (230, 130)), (1, (550, 60)):
        await click(page, *inside)
        await button(page, "Remove zone").click()
        await expect(page.locator("#zones polygon")).to_have_count(left)
    await button(page, "Save zones").click()
    await says(page, "The zones are saved")
    await expect(button(page, "Save zones")).to_be_disabled()

    await site.end()
    await site.start(field={"keep_out": [in_config]})
    assert site.zones == (in_config, kept)
    await expect(page.locator("#zones polygon")).to_have_count(2)
    site.demo.start()
    await expect(page.locator("#targets text")).to_have_text(["1", "2", "3"])


async def test_a_zone_over_a_waypoint_takes_only_that_one_and_one_over_the_vehicle_is_named(site):
    page = await site.visit_stopped()
    await button(page, "Waypoint").click()
    route = [(150, 100), (300, 100), (500, 100), (500, 380), (300, 380)]
    for point in route:
        await click(page, *point)
    await draw_zone(page, (480, 360), (520, 400))
    await says(page, "covers target 4, so it was removed")
    assert site.controller.targets == [pytest.approx(point, abs=1) for point in (*route[:3], route[4])]

    await draw_zone(page, (40, 370), (100, 430))
    await says(page, "The vehicle is in a keep-out zone")
    await button(page, "Go to").click()
    await click(page, 320, 240)
    await says(page, "The vehicle is in a keep-out zone")
    await settled(page)
    assert len(site.controller.targets) == 4


@at_both_sizes
async def test_a_refusal_is_for_its_asker_beside_the_picture_until_the_next_order(site, device):
    page = await site.visit_stopped(device, field={"keep_out": [[(300, 200), (340, 200), (340, 240)]]})
    other = await site.visit()
    in_margin = (365, 220)
    assert await page.evaluate("([x, y]) => margins.isPointInFill(new DOMPoint(x, y))", list(in_margin))
    await click(page, *in_margin)
    await says(page, "keep-out zone or its margin")
    notice, picture = [await page.locator(part).bounding_box() for part in ("#notice", "#stage")]
    assert notice["y"] >= picture["y"] + picture["height"]
    assert "margin" not in await other.inner_text("#notice")
    await click(page, 500, 380)
    await says(page, "A target is waiting. Press Release")


async def test_a_failure_is_shown_to_all_until_the_next_trip(site):
    await site.start()
    page = await site.visit()
    site.controller.stream.publish(Fault(asyncio.get_running_loop().time(), "It is <b>stuck</b>."))
    await says(page, "It is <b>stuck</b>.")
    site.controller.go_to(300, 300)
    await expect(page.locator("#targets text")).to_have_count(1)
    await expect(page.locator("#doing")).not_to_have_text("Waiting for a target")
    assert await page.inner_text("#notice") == ""


async def test_a_vehicle_at_rest_far_from_its_target_is_not_shown_as_arrived(site):
    await site.start(agent="naive")
    page = await site.visit()
    now = asyncio.get_running_loop().time()
    site.controller.stream.publish(Arrived(now, (230, 400), (70, 400), tolerance_px=30))
    await expect(page.locator("#doing")).to_have_text("At rest 160 px from the target")
    await expect(page.locator("#doing")).to_have_attribute("data-tone", "warning")
    await expect(page.locator("#targets circle")).to_have_class("missed")


async def test_a_trip_is_listed_and_a_put_back_ends_its_arrival_and_its_trail(site):
    await site.start(agent="wait", delay_ms=260)
    page = await site.visit()
    await click(page, 175, 400)
    await expect(page.locator("#doing")).to_have_text(re.compile(r"Arrived, \d+ px from the target"))
    row = ["wait", "260 ms", re.compile(r"10\d px"), re.compile(r"\d\.\d s"), re.compile(r"\d+ px")]
    await expect(page.locator("#results td")).to_have_text(row)
    await button(page, "Kalman").click()
    await button(page, "Put back at start").click()
    await expect(page.locator("#place-now")).to_have_text(re.compile(r"^(69|70|71) px"))
    await expect(page.locator("#doing")).to_have_text("Waiting for a target")
    await expect(page.locator("#targets circle")).to_have_count(0)
    await expect(page.locator("#trails polyline").last).to_have_attribute("data-agent", "kalman")
    lines = await page.locator("#trails polyline").evaluate_all(
        "lines => lines.map(line => Array.from(line.points, ({ x, y }) => [x, y]))"
    )
    assert len(lines[0]) > 5 and max(math.dist(*pair) for line in lines for pair in pairwise(line)) < 60


async def test_the_demo_is_named_and_can_be_started_again(site):
    await site.start()
    page = await site.visit()
    site.demo.start()
    await says(page, "The demo route is driving")
    await click(page, 300, 400)
    await expect(page.locator("#targets text")).to_have_text(["1"])
    await expect(page.locator("#notice")).to_be_empty()
    await button(page, "Start the demo").click()
    await says(page, "The demo route is driving")
    await expect(page.locator("#targets text")).to_have_text(["1", "2", "3"])
    marks = (
        "Last seen",
        "Estimated now",
        "Uncertainty",
        "Target",
        "Plan",
        "Trail",
        "Keep out",
        "Margin",
        "Field",
    )
    await expect(page.locator("main .legend li")).to_contain_text(marks)
