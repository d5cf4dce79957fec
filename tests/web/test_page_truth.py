"""The page in a browser, against a real daemon: it claims nothing that is not so."""

import re
import signal

from playwright.sync_api import expect

from appliance.web.live import MAX_PAGES
from tests.support.page import press, serving

CAMERAS = "front", "left", "constructor"


def test_live_and_the_header_follow_blocked_and_unplugged_cameras(page, tab):
    live, header = tab("Live"), page.locator("#condition")
    left = live.get_by_role("region", name="Camera left")
    expect(header).to_have_text("Watching")
    expect(left).to_contain_text(re.compile(r"[1-9]\d* fps"))
    expect(live.locator(".room .spot")).to_have_count(1)

    press(page, "Block left")
    expect(left).to_contain_text("16 joints inferred")
    expect(left).to_contain_text(re.compile(r"Weight\d%"))
    press(page, "Block front")
    press(page, "Block constructor")
    expect(header).to_have_text("View blocked")

    for camera in CAMERAS:
        press(page, f"Unplug {camera}")
    expect(left).to_contain_text("Unplugged")
    expect(header).to_have_text("No camera")
    expect(live.locator(".room")).to_contain_text("People unknown")


def test_an_outcome_follows_the_board_and_a_pause_hides_no_fault(page, tab, served, monkeypatch):
    why = tab("Why")
    with monkeypatch.context() as frozen:
        frozen.setattr(served.board, "feed", lambda *_: b"")
        served.perform("punch")
        newest = why.get_by_role("button", name=re.compile("^Punch")).first
        expect(newest).to_contain_text(re.compile("lamp failed|board offline"))
        expect(page.get_by_role("list", name="Problems")).to_contain_text("oard desk")
        served.api("pause", {"paused": True})
        expect(page.locator("#condition")).to_have_text(re.compile("Paused.*Board offline"))
    expect(page.locator("#condition")).not_to_contain_text("Board offline")
    expect(newest).not_to_contain_text("lamp on")


def test_a_pause_that_cannot_be_saved_is_shown(page, tmp_path):
    with serving(tmp_path) as served:
        page.goto(f"{served.link}#devices")
        served.rest()
        (state := tmp_path / "state").rename(tmp_path / "gone")
        state.touch()
        press(page, "Pause")
        expect(page.get_by_role("list", name="Problems")).to_contain_text("Cannot write to")


def test_not_armed_names_the_gesture_and_a_near_miss_leaves_the_outcome_up(page, tab, served):
    latest = tab("Live").locator("section", has=page.get_by_role("heading", name="Latest"))
    served.perform("swipe_right")
    expect(latest).to_contain_text("not armed by wave")
    for camera in CAMERAS:
        served.api("demo/camera", {"camera": camera, "kind": "block", "on": True})
    served.api("demo/perform", {"name": "wave"})
    expect(latest).to_contain_text("Nearly")
    expect(latest.get_by_role("listitem").first).to_contain_text("not armed by wave")


def test_who_is_armed_is_shown(tab, served):
    room = tab("Live").locator(".room")
    served.api("demo/perform", {"name": "wave"})
    expect(room).to_contain_text(re.compile(r"Person \d+ is armed for swipe right"))
    expect(room.locator(".spot.armed")).to_have_count(1)


def test_a_page_too_many_is_told_so(page, tab, served):
    page.goto(f"{served.link}#devices")
    page.goto(f"{served.url}static/style.css")
    page.evaluate(
        """(count) => Promise.all(Array.from({ length: count }, () => new Promise((opened) => {
          (window.kept ??= []).push(new WebSocket(`ws://${location.host}/api/live`));
          kept.at(-1).onopen = () => opened();
        })))""",
        MAX_PAGES,
    )
    extra = page.context.new_page()
    extra.goto(served.url)
    expect(extra.get_by_role("alert")).to_contain_text(f"{MAX_PAGES} pages are open already")
    page.close()
    expect(extra.get_by_text("Watching")).to_be_visible()


def test_a_new_token_logging_out_and_a_daemon_that_is_down(page, tmp_path):
    token, new = page.get_by_label("Token"), "a-new-token-for-this-test"
    with serving(tmp_path) as served:
        page.goto(served.link)
        expect(page.get_by_text("Watching")).to_be_visible()
        assert served.token not in page.url
        (tmp_path / "state/page-token").write_text(new)
        served.daemon.process.send_signal(signal.SIGHUP)
        token.fill(f"{served.url}?token={new}")
        assert served.request("/api/catalogue").status == 401
        press(page, "Open")
        expect(page.get_by_text("Watching")).to_be_visible()
        press(page, "Log out")
        expect(token).to_be_visible()
    token.fill(new)
    press(page, "Open")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")


def test_it_says_when_the_daemon_is_gone_and_marks_nothing_after_a_restart(page, tmp_path):
    with serving(tmp_path) as served:
        served.perform("punch")
        page.goto(f"{served.link}#why")
        press(page, "That was not a gesture")
        other = page.context.new_page()
        other.goto(served.url)
        expect(other.get_by_text("Watching")).to_be_visible()
    assert served.daemon.process.returncode == 0
    expect(other.get_by_text("No connection")).to_be_visible()
    other.get_by_role("link", name="Why").click()
    expect(other.get_by_role("main")).to_contain_text("does not answer")
    expect(other.get_by_role("main")).not_to_contain_text("Nothing yet")
    other.close()
    with serving(tmp_path, again=True) as served:
        served.perform("punch")
        press(page, "Teach it")
        expect(page.get_by_role("dialog")).to_contain_text("no longer remembered")
