"""The page in Chromium, against a real daemon and the shipped model."""

import re

import psutil
import pytest
from playwright.sync_api import expect

from tests.support.page import serving

LEARNING_MS = 150_000


@pytest.fixture
def tab(page, served):
    def show(name):
        page.get_by_role("link", name=name).click()
        return page.get_by_role("main")

    served.api("demo/perform", {"name": "shift_weight"})  # takes the figure off its script
    page.goto(served.link)
    expect(page.get_by_text("Watching")).to_be_visible()
    yield show
    served.api("teach/cancel", {})


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()


def test_live_follows_blocked_and_unplugged_cameras(page, tab):
    live = tab("Live")
    left = live.get_by_role("region", name="Camera left")
    expect(left).to_contain_text(re.compile(r"[1-9]\d* fps"))
    expect(live.get_by_role("meter")).to_have_count(14)
    expect(live.locator(".room .spot")).to_have_count(1)
    expect(live.locator(".room .lens").first).to_be_visible()

    press(page, "Block left")
    expect(left).to_contain_text("16 joints inferred")
    expect(left).to_contain_text(re.compile(r"Weight\d%"))
    expect(left.locator(".joints.guessed")).to_be_visible()
    press(page, "Block left")

    press(page, "Unplug constructor")
    expect(live.get_by_role("region", name="Camera constructor")).to_contain_text("Unplugged")
    expect(page.get_by_text("Camera offline")).to_be_visible()
    press(page, "Unplug constructor")
    expect(page.get_by_text("Watching")).to_be_visible()


def test_devices_by_keyboard(page, tab):
    page.get_by_role("link", name="Why").focus()
    for key in "Tab", "Enter":
        page.keyboard.press(key)
    lamp = page.get_by_role("region", name="Lamp controls")
    expect(page.get_by_role("listitem").filter(has_text="Board desk")).to_contain_text("Online")
    for key in "Tab", "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(lamp.locator(".state")).to_have_text("On")
    lamp.get_by_role("slider").fill("40")
    expect(lamp.locator(".state")).to_have_text("On, 40%")
    drawer = page.get_by_role("region", name="Drawer controls")
    press(drawer, "Open")
    expect(drawer.locator(".state")).to_have_text("Open")


def test_why_tells_what_came_of_a_gesture_and_unlearns_it(page, tab, served):
    press(tab("Devices"), "Pause")
    expect(page.locator("#condition")).to_have_text("Paused")
    why = tab("Why")
    press(page, "Side punch")
    why.get_by_role("button", name=re.compile("^Side punch.*paused")).click()
    served.api("pause", {"paused": False})
    expect(why.get_by_role("img", name="Replay of side punch")).to_be_visible()
    expect(why).to_contain_text("Resume it under Devices")

    press(why, "That was not a gesture")
    with page.expect_response("**/not-a-gesture", timeout=LEARNING_MS) as answer:
        press(page, "Teach it")
    assert answer.value.ok, answer.value.text()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert "not side_punch" in served.api("catalogue")["undo"]["what"]
    served.api("teach/undo", {})


def test_teaching_binding_and_undoing(page, tab, served):
    before, dialog = served.config.read_text(), page.get_by_role("dialog")
    served.api("command", {"device": "lamp", "command": "off"})
    press(tab("Gestures"), "Teach a gesture")
    page.get_by_label("Name", exact=True).fill("<b>wings</b>")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text('"<b>wings</b>" cannot be a name')
    page.get_by_label("Name", exact=True).fill("chicken wings")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("Step back")
    expect(dialog).to_contain_text("of 5")
    page.reload()  # the session is the daemon's
    expect(dialog).to_contain_text("Record again", timeout=LEARNING_MS)
    expect(dialog).to_contain_text("Found 5 repetitions")
    expect(dialog.get_by_role("img", name="Repetition")).to_have_count(5)

    press(dialog, "Try it")
    press(dialog, "Let the figure try")
    expect(dialog).to_contain_text("Recognised 1 time")
    served.api("demo/perform", {"name": "punch"})
    expect(dialog).to_contain_text("That was taken for punch")
    assert next(it for it in served.api("history") if it["fired"])["outcomes"] == ["teaching"]
    assert served.config.read_text() == before
    press(dialog, "Keep")

    wings = page.get_by_role("region", name="Chicken wings")
    expect(wings.get_by_role("img")).to_be_visible()
    press(wings, "Bind")
    dialog.get_by_label("Device").select_option("drawer")
    expect(dialog.get_by_label("Only after")).to_have_value("wave")
    dialog.get_by_label("Device").select_option("lamp")
    press(dialog, "Add rule")
    expect(wings).to_contain_text("Lamp toggle")
    assert before in served.config.read_text() + "\n\n"
    press(page, "Flap")
    expect(page.get_by_role("figure", name="Lamp").locator(".state")).to_contain_text("On")
    loaded = psutil.Process(served.daemon.process.pid).memory_maps()
    assert not [library for library in loaded if "sklearn" in library.path]

    press(page, "Undo")
    expect(dialog).to_contain_text("Its rules go with it. Chicken wings: lamp toggle")
    press(dialog, "Undo")
    expect(wings).to_have_count(0)
    assert served.config.read_text().strip() == before.strip()


def test_a_phone_needs_no_sideways_scrolling_and_nothing_from_elsewhere(page, tab, served):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.set_viewport_size({"width": 340, "height": 700})
    page.reload()
    for name in "Why", "Devices", "Gestures", "Live":
        tab(name)
        expect(page.get_by_role("link", name=name)).to_have_attribute("aria-current", "page")
        assert page.evaluate("document.documentElement.scrollWidth") == 340
    assert fetched
    assert all(url.startswith(served.url) for url in fetched)


def test_it_says_when_the_daemon_is_gone(page, tmp_path):
    with serving(tmp_path) as served:
        page.goto(served.link)
        expect(page.get_by_text("Watching")).to_be_visible()
    assert served.daemon.process.returncode == 0
    expect(page.get_by_text("No connection")).to_be_visible()
