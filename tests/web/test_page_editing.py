"""The page in a browser: rules, zones, places and the trial, and taking them back."""

import re
import tomllib

from playwright.sync_api import expect

from tests.support.page import press, spot

DESK = "\n[zones.desk]\npolygon = [[-1, 2], [1, 2], [1, 4], [-1, 4]]\n"
KICK = '[[rules]]\nwhen = "kick"\ndo = { lamp = "off" }\n\n'


def saved(served):
    return tomllib.loads(served.config.read_text())


def confirm(page, verb):
    press(page.get_by_role("dialog"), verb)
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_binding_with_a_zone_a_scene_and_conditions(page, tab, served):
    served.edit("[web]", f'{DESK}[scenes.leave]\nlamp = "off"\ndrawer = "close"\n[web]')
    served.reload()
    gestures, dialog = tab("Gestures"), page.get_by_role("dialog")
    press(gestures.get_by_role("region", name="Punch", exact=True), "Bind")
    press(dialog, "Add rule")
    expect(dialog).to_contain_text("would work against each other")
    dialog.get_by_label("Device").select_option("Scene leave")
    expect(dialog.get_by_label("Only after")).to_have_value(re.compile("raise_hand|wave"))
    dialog.get_by_label("Only after").select_option("wave")
    dialog.get_by_label("Zone").select_option("desk")
    dialog.get_by_text("Conditions").click()
    dialog.get_by_label("Hours").fill("9 till late")
    dialog.get_by_label("Only while").select_option("Lamp is on")
    press(dialog, "Add rule")
    expect(dialog).to_contain_text("is not a span of the day")
    dialog.get_by_label("Hours").fill("9-17")
    confirm(page, "Add rule")
    expect(gestures).to_contain_text("Scene leave, after wave, in desk, 9-17, while lamp is on")

    press(gestures.get_by_role("region", name="Vacancy"), "Bind")
    confirm(page, "Add rule")
    assert saved(served)["rules"][-1] == {
        "when": "vacancy",
        "empty_for": 600,
        "do": {"lamp": "off"},
    }


def test_a_rule_is_removed_past_a_hand_edit_and_a_stale_undo_is_refused(page, tab, served):
    gestures = tab("Gestures")
    served.edit("[[rules]]", f"{KICK}[[rules]]")
    by_hand = served.config.read_text()
    press(gestures, "Remove rule. Punch: lamp toggle")
    confirm(page, "Remove")
    assert [rule["when"] for rule in saved(served)["rules"]] == ["kick", "swipe_right"]
    served.api("rules/add", {"when": "clap", "do": {"lamp": "on"}})

    press(gestures, "Undo")
    expect(page.get_by_role("dialog")).to_contain_text("adding a rule for clap")
    served.api("undo", {"id": served.api("saved")["undo"]["id"]})
    press(page.get_by_role("dialog"), "Undo")
    expect(page.get_by_role("dialog")).to_contain_text("nothing was done")
    confirm(page, "Cancel")
    press(gestures, "Undo")
    confirm(page, "Undo")
    assert served.config.read_text() == by_hand


def test_a_zone_is_drawn_dragged_and_ignored_with_a_finger(page, finger, tab, served):
    room = tab("Room")
    floor = room.locator(".map")
    press(room, "Add zone")
    finger(spot(floor, 0.3, 0.4), spot(floor, 0.7, 0.8))
    room.get_by_label("Name").fill("my desk")
    press(room, "Save")
    expect(room.get_by_role("listitem").filter(has_text="My desk")).to_contain_text("1 person")
    drawn = saved(served)["zones"]["my_desk"]["polygon"]
    assert len(drawn) == 4

    press(room, "Edit My desk")
    x, y = spot(room.locator(".draft"))
    finger((x, y), (x + 30, y))
    x, y = spot(room.locator("[data-edge='0']"))
    finger((x, y), (x, y - 30))
    room.get_by_label("Ignore").check()
    press(room, "Save")
    expect(room).to_contain_text("0 people")
    zone = saved(served)["zones"]["my_desk"]
    assert (zone["ignore"], len(zone["polygon"])) == (True, 5)
    assert zone["polygon"][0][0] > drawn[0][0] + 0.2
    assert zone["polygon"][0][1] == drawn[0][1]


def test_a_zone_by_keyboard_and_its_removal_lists_its_rules(page, tab, served):
    served.edit("[web]", f"{DESK}[web]")
    served.reload()
    room = tab("Room")
    press(room, "Edit Desk")
    room.get_by_role("button", name="Corner 1").press("ArrowLeft")
    page.keyboard.press("ArrowLeft")
    press(room, "Save")
    expect(room).to_contain_text("Last change: changing the zone desk")
    assert saved(served)["zones"]["desk"]["polygon"][0] == [-1.2, 2]
    served.edit('when = "punch"', 'when = "punch"\nzone = "desk"')
    press(room, "Edit Desk")
    press(room, "Remove")
    expect(page.get_by_role("dialog")).to_contain_text("Punch: lamp toggle, in desk")
    confirm(page, "Remove")
    assert "zones" not in saved(served)


def test_a_device_is_placed_on_the_map_and_pointed_at(page, tab, served):
    room = tab("Room")
    press(room, "Place Lamp")
    page.mouse.click(*spot(room.locator(".map"), 0.85, 0.4))
    press(room, "Save")
    expect(room.locator("[data-device]")).to_contain_text("Lamp")
    x, _, height = saved(served)["devices"]["lamp"]["at"]
    assert (x > 1, height) == (True, 1.2)
    press(tab("Gestures").get_by_role("region", name="Point"), "Bind")
    confirm(page, "Add rule")
    press(page, "Point at lamp")
    expect(page.get_by_role("figure", name="Lamp").locator(".state")).to_contain_text("On")


def test_the_walk_test_marks_the_floor(page, tab, served):
    room = tab("Room")
    press(room, "Start")
    expect(room.locator(".map .patch.well").first).to_contain_text(re.compile("[123]"))
    press(room, "Stop")
    press(room, "Clear")
    for camera in "front", "left", "constructor":
        served.api("demo/camera", {"camera": camera, "kind": "block", "on": True})
    expect(page.locator("#condition")).to_have_text("View blocked")
    press(room, "Start")
    expect(room.locator(".map .patch.badly").first).to_be_visible()
    expect(room.locator(".map .patch.well")).to_have_count(0)


def test_the_walk_test_marks_the_way_on_which_someone_was_lost(page, tab):
    tab("Live")
    grades = page.evaluate("""async () => {
      const layer = document.createElement("div");
      const at = (x) => [{ position: [x, 2.1], quality: 1, cameras: [] }];
      const walk = (await import("/static/walk.js")).walkTest(layer);
      [...walk.element.querySelectorAll("button")].at(-1).click();
      for (const people of [at(0.1), [], at(1.6)]) walk.update({ people });
      return [...layer.children].map((patch) => patch.classList[1]).sort();
    }""")
    assert grades == ["lost", "lost", "well", "well"]


def test_a_trial_drives_nothing_is_charted_and_its_proposal_takes_one_press(page, tab, served):
    trial = tab("Trial")
    press(trial, "Observe")
    expect(page.locator("#condition")).to_have_text("Observing only")
    assert served.perform("punch")["outcomes"][0]["words"] == "would have: lamp on"
    expect(trial.get_by_role("listitem", name=re.compile("[1-9] would have"))).to_be_visible()
    expect(trial.get_by_role("row", name="Punch")).to_be_visible()
    assert served.state()["status"]["devices"]["lamp"]["state"] == "off"
    proposal = trial.get_by_role("listitem").filter(has_text="raised hand before punch")
    press(proposal, "Apply")
    expect(proposal).to_have_count(0)
    assert saved(served)["rules"][0]["armed_by"] == "raise_hand"
    press(trial, "Control")
    expect(page.locator("#condition")).to_have_text("Watching")
