import re
import signal

from paho.mqtt import publish, subscribe

from tests.support.command import Command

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
