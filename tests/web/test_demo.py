import re
import signal

import pytest
from paho.mqtt import publish, subscribe
from playwright.sync_api import expect

from tests.support.command import Command
from tests.support.page import press

WITHOUT_MOSQUITTO = """
import shutil
from appliance.cli import main
shutil.which = lambda *_, **__: None
main()
"""


def test_the_line_that_the_demo_prints_works_and_its_broker_keeps_topics_apart():
    with Command("demo") as demo:
        demo.expect("device/lamp/state  off")
        demo.expect("Ctrl-C stops")
        port, topic = re.search(r"mosquitto_pub -p (\d+) -t (\S+) -m 40", demo.output).groups()
        publish.single(topic, "40", hostname="127.0.0.1", port=int(port))
        demo.expect("device/lamp/state  on")
        level = topic.replace("/set", "/level")
        assert subscribe.simple(level, hostname="127.0.0.1", port=int(port)).topic == level
        assert demo.stop(signal.SIGINT) == 0


def test_the_demo_runs_without_a_broker():
    with Command("demo", program=("-c", WITHOUT_MOSQUITTO)) as demo:
        demo.expect("There is no MQTT broker")
        demo.expect("lamp on")


def test_each_desk_has_its_lamp_and_pointing_toggles_one_light_and_places_another(page):
    def state(name):
        return (
            page.get_by_role("complementary")
            .get_by_role("figure", name=name, exact=True)
            .locator(".state")
        )

    with Command("demo") as demo:
        demo.expect("Ctrl-C stops")
        page.goto(re.search(r"http://\S+", demo.output)[0] + "#devices")
        press(page, "By hand")
        press(page, "Right figure")
        for name in "Lamp2", "Wall light":  # the script may have got so far
            press(page.get_by_role("region", name=f"{name} controls"), "Off")
            expect(state(name)).to_have_text("Off")
        page.get_by_role("link", name="Room").click()
        press(page, "Punch")
        expect(state("Lamp2")).to_have_text("On")
        press(page, "Raise hand")
        expect(state("Status")).to_have_text("Listening")
        press(page, "Point at wall light")
        expect(state("Wall light")).to_have_text("On")
        expect(page.get_by_text("Now: standing")).to_be_visible()

        press(page, "Place Drawer")
        press(page, "Find by pointing")
        expect(page.get_by_text("Hold a straight arm")).to_be_visible()
        press(page, "Point at wall light")
        expect(page.get_by_text("That is one")).to_be_visible()
        press(page, "Left figure")
        press(page, "Point at wall light")
        expect(page.get_by_label("x, m")).not_to_have_value("")
        found = [float(page.get_by_label(it).input_value()) for it in ("x, m", "y, m", "Height, m")]
        assert found == pytest.approx([1.8, 1.8, 1.6], abs=0.4)
        expect(state("Wall light")).to_have_text("On")
