"""The page in a browser: teaching and unlearning, with the shipped model."""

import re

import psutil
import pytest
from playwright.sync_api import expect

from tests.support.mistakes import plain_mistake
from tests.support.page import poll, press

LEARNING_MS = 150_000
COUNT_BEEPS = """
window.beeps = 0;
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function () { beeps += 1; start.call(this); };
"""


@pytest.fixture(scope="module")
def lookalike(shipped):
    return plain_mistake(shipped)


@pytest.fixture
def keen(served):
    served.edit("name =", "sensitivity = 1\nname =")
    served.reload()


def test_teaching_binding_removing_and_undoing(browser, page, tab, served):
    page.set_viewport_size({"width": 390, "height": 700})
    page.add_init_script(COUNT_BEEPS)
    before, dialog = served.config.read_text(), page.get_by_role("dialog")
    lesson = page.get_by_role("region", name="Teaching")
    press(tab("Gestures"), "Teach a gesture")
    for name, refusal in (
        ("<b>wings</b>", "'<b>wings</b>' cannot be"),
        ("None", "meaning of its own"),
    ):
        page.get_by_label("Name", exact=True).fill(name)
        page.keyboard.press("Enter")
        expect(dialog).to_contain_text(refusal)
    page.get_by_label("Name", exact=True).fill("chicken wings")
    page.keyboard.press("Enter")
    expect(lesson).to_contain_text("Step back")
    page.reload()  # the lesson is the daemon's
    lesson.get_by_role("heading").click()  # any press lets it make a sound
    if browser.browser_type.name == "chromium":  # headless Firefox starts no sound
        expect(lesson.get_by_text("The beeps are off")).to_be_hidden()
        page.wait_for_function("() => beeps > 0")
    expect(lesson).to_contain_text("Found 5 repetitions", timeout=LEARNING_MS)
    expect(lesson.get_by_role("img", name="Repetition")).to_have_count(5)
    box = lesson.get_by_role("button", name="Try it").bounding_box()
    assert box["x"] + box["width"] <= 390

    press(lesson, "Try it")
    press(lesson, "Let the figure try")
    expect(lesson).to_contain_text("Recognised 1 time")
    assert served.perform("punch")["outcomes"][0]["verdict"] == "teaching"
    expect(lesson).to_contain_text("That was taken for punch")
    press(lesson, "Back")
    expect(lesson).to_contain_text("Found 5 repetitions")
    assert served.config.read_text() == before
    press(lesson, "Keep")

    wings = page.get_by_role("region", name="Chicken wings")
    press(wings, "Bind")
    press(dialog, "Add rule")
    expect(wings).to_contain_text("Lamp toggle")
    press(wings, "Remove")
    expect(dialog).to_contain_text("Its rules go with it. Chicken wings: lamp toggle")
    press(dialog, "Remove")
    expect(wings).to_have_count(0)
    press(page, "Undo")
    press(dialog, "Undo")
    expect(wings).to_contain_text("Lamp toggle")
    press(page, "Flap")
    expect(page.get_by_role("figure", name="Lamp").locator(".state")).to_contain_text("On")
    loaded = psutil.Process(served.daemon.process.pid).memory_maps()
    assert not [library for library in loaded if "sklearn" in library.path]

    for what in "adding a rule", "teaching chicken wings":
        expect(page.get_by_text(f"Last change: {what}")).to_be_visible()
        press(page, "Undo")
        press(dialog, "Undo")
    expect(wings).to_have_count(0)
    assert served.config.read_text() == before
    assert not list(served.config.parent.glob("state/models/*.joblib"))


def test_a_lesson_covers_no_page_and_is_discarded_only_when_that_is_confirmed(page, tab, served):
    served.api("teach/start", {"name": "salute"})
    press(tab("Devices"), "Pause")
    expect(page.locator("#condition")).to_contain_text("Paused")
    page.get_by_role("link", name="Go to it").click()
    page.keyboard.press("Escape")
    press(page, "Discard")
    page.keyboard.press("Escape")
    press(page, "Discard")
    first = served.state()["teaching"]["id"]
    served.api("teach/start", {"name": "bow", "replacing": first})
    press(page.get_by_role("dialog"), "Discard")
    expect(page.get_by_role("dialog")).to_contain_text("That lesson is over")
    press(page, "Cancel")
    expect(page.get_by_role("heading", name="Teaching bow")).to_be_visible()
    press(page, "Discard")
    press(page.get_by_role("dialog"), "Discard")
    expect(page.locator("#condition")).to_have_text("Paused")


def test_cancel_unlearns_nothing_and_why_stays_on_what_was_marked(
    page, tab, served, keen, lookalike
):
    before, daemon = served.config.read_text(), psutil.Process(served.daemon.process.pid)
    name = served.perform(*lookalike)["gesture"]
    why = tab("Why")
    title = re.compile(f"^{name.replace('_', ' ').capitalize()}")
    why.get_by_role("button", name=title).first.click()
    detail = why.get_by_role("region", name="Chosen event")
    shown = detail.get_by_text("% sure").inner_text()

    press(why, "That was not a gesture")
    press(page, "Teach it")
    poll(daemon.children)
    press(page, "Cancel")
    poll(lambda: not daemon.children())
    assert served.config.read_text() == before

    # As when an answer is slow to come, which must not move the times of known events.
    page.evaluate("() => { const now = Date.now; Date.now = () => now() + 5000; }")
    served.perform("kick")
    press(why, "That was not a gesture")
    with page.expect_response("**/not-a-gesture", timeout=LEARNING_MS) as answer:
        press(page, "Teach it")
    assert answer.value.ok, answer.value.text()
    expect(page.locator("#toast")).to_contain_text("Learned")
    assert f"not {name}" in served.api("catalogue")["undo"]["what"]
    expect(detail).to_contain_text(shown)


def test_nobody_meant_any_of_these(page, tab, served, keen, lookalike):
    trial = tab("Trial")
    press(trial, "Keep features")
    expect(trial).to_contain_text("Last change: keeping features")
    press(trial, "Observe")
    expect(page.locator("#condition")).to_have_text("Observing only")
    served.perform(*lookalike)
    poll(lambda: served.api("report/7")["trial"]["kept"])
    assert "have changed" in served.request("/api/teach/none-meant", {"count": 9}).text
    press(trial, "Nobody meant any of these")
    press(page, "Teach it")
    expect(trial).to_contain_text("Last change: teaching that nobody", timeout=LEARNING_MS)
    poll(lambda: not served.api("report/7")["trial"]["kept"])
