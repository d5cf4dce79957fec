"""The page in a browser: only what is meant moves anything, also on a phone and by keyboard."""

import re
import signal

from playwright.sync_api import expect

from appliance.web.asking import MAX_AGE
from tests.support.page import press, serving, spot

BROKEN_WORDS = """() => {
  const broken = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/[A-Za-z]+/g)) {
    const range = new Range();
    range.setStart(texts.currentNode, word.index);
    range.setEnd(texts.currentNode, word.index + word[0].length);
    if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
  }
  return broken;
}"""

KINDS = """
[devices]
fan = { type = "switch", topic = "fan" }
blinds = { type = "cover", topic = "blinds", position = "{position}" }
heater = { type = "number", topic = "heater", min = 16, max = 24, step = 0.5, unit = "°C" }
slides = { type = "button", topic = "slides", payloads = { next = "N", toggle = "T" } }
bulb = { type = "mqtt", topic = "bulb", kelvin = [2700, 6500], color_temp = "{kelvin}" }
"""


def commands_of(page):
    sent = []
    page.on("request", lambda it: it.url.endswith("/command") and sent.append(it.post_data_json))
    return sent


def test_a_scroll_or_a_tap_on_a_slider_moves_nothing_and_a_drag_does(page, finger, tab):
    sent, drawer = commands_of(page), tab("Devices").get_by_role("region", name="Drawer controls")
    track = drawer.locator(".track")
    track.scroll_into_view_if_needed()
    assert track.bounding_box()["height"] >= 44
    expect(drawer.get_by_text("Position")).to_be_visible()
    finger(spot(track, 0.8))
    top, (x, y) = page.evaluate("scrollY"), spot(track, 0.8)
    finger((x, y), (x + 12, y - 80), (x + 12, y - 80))
    assert page.evaluate("scrollY") > top
    track.hover()  # waits for the scrolling to end
    finger(spot(track, 0.1), spot(track, 0.5))
    expect(drawer.locator(".state")).to_have_text("Open, 50%")
    assert sent == [{"device": "drawer", "command": "50%"}]


def test_a_slider_released_where_it_began_goes_on_following(page, tab, served):
    sent, lamp = commands_of(page), tab("Devices").get_by_role("region", name="Lamp controls")
    start, middle = spot(lamp.locator(".track"), 0.01), spot(lamp.locator(".track"))
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*middle)
    page.mouse.move(*start)
    page.mouse.up()
    served.send("command", {"device": "lamp", "command": "70"})
    expect(lamp.get_by_role("slider")).to_have_value("70")
    assert not sent


def test_devices_by_keyboard_and_a_double_click_on_pause(page, tab):
    devices = tab("Devices")
    lamp = devices.get_by_role("region", name="Lamp controls")
    lamp.get_by_role("button", name="On").press("Enter")
    expect(lamp.locator(".state")).to_contain_text("On")
    lamp.get_by_role("slider").fill("40")
    expect(lamp.locator(".state")).to_have_text("On, 40%")
    pause = spot(devices.get_by_role("button", name="Pause"))
    for _ in range(2):
        page.mouse.click(*pause)
        expect(page.locator("#condition")).to_have_text("Paused")
    press(devices, "Resume")
    expect(page.locator("#condition")).to_have_text("Watching")


def test_each_kind_of_device_gets_its_own_controls(page, broker, tmp_path):
    heard = broker.listen()
    with serving(tmp_path, tables=broker.table + KINDS) as served:
        page.goto(f"{served.link}#devices")
        expect(page.locator("#condition")).to_have_text("Watching")
        for name, buttons, sliders in (
            ("Fan", ["On", "Off"], 0),
            ("Blinds", ["Open", "Close", "Stop"], 1),
            ("Heater", ["Up", "Down"], 1),
            ("Slides", ["Next", "Toggle"], 0),
            ("Bulb", ["On", "Off"], 1),
        ):
            card = page.get_by_role("region", name=f"{name} controls")
            expect(card.get_by_role("button")).to_have_text(buttons)
            expect(card.get_by_role("slider")).to_have_count(sliders)
        page.get_by_label("Heater value").fill("21.5")
        heard.expect("heater", "21.5")
        expect(page.get_by_role("figure", name="Heater").first).to_contain_text("21.5°C")
        page.get_by_label("Bulb colour temperature").fill("3000")
        heard.expect("bulb", "3000")
        press(page, "Next")
        heard.expect("slides", "N")


def test_a_press_while_the_daemon_is_stopped_is_dropped(page, tab, served):
    drawer = tab("Devices").get_by_role("region", name="Drawer controls")
    served.daemon.process.send_signal(signal.SIGSTOP)
    try:
        press(drawer, "Open")
        page.wait_for_timeout(1000 * MAX_AGE)
    finally:
        served.daemon.process.send_signal(signal.SIGCONT)
    expect(page.locator("#toast")).to_contain_text("so it was dropped")
    assert served.state()["status"]["devices"]["drawer"]["state"] == "closed"


def test_why_is_one_tab_stop_and_a_replay_can_be_played(page, tab, served):
    served.perform("kick")
    served.perform("clap")
    why = tab("Why")
    detail = why.get_by_role("region", name="Chosen event")
    why.get_by_role("button", name=re.compile("^Clap")).first.click()
    page.keyboard.press("ArrowDown")
    expect(detail.get_by_role("heading")).not_to_have_text("Clap")
    page.keyboard.press("Home")
    expect(play := detail.get_by_role("button", name="Play. Replay of clap")).to_be_visible()
    page.keyboard.press("Tab")
    expect(play).to_be_focused()
    bones = detail.locator(".bones").first
    still = bones.get_attribute("d")
    page.keyboard.press("Enter")
    expect(bones).not_to_have_attribute("d", still)


def test_on_a_phone_each_tab_starts_at_the_top_fits_and_breaks_no_word(page, tab, served):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.set_viewport_size({"width": 340, "height": 700})
    for name in "Live", "Why", "Devices", "Gestures", "Room", "Trial":
        expect(tab(name)).not_to_contain_text("Loading")
        assert page.evaluate("scrollY") == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        assert page.evaluate(BROKEN_WORDS) == []
        page.evaluate("scrollTo(0, 400)")
    assert fetched
    assert all(url.startswith(served.url) for url in fetched)


def test_the_script_says_that_it_plays_and_gives_way_to_a_hand(page, tab):
    lamp = tab("Devices").get_by_role("region", name="Lamp controls")
    press(page, "Script")
    expect(page.get_by_text("The script plays")).to_be_visible()
    press(lamp, "On")
    expect(page.get_by_text("The script is stopped")).to_be_visible()
