"""The broker connection against real mosquitto: hangs, TLS, logins and the sample ACL."""

import signal
import socket
import ssl
import threading
import time

import pytest
import trustme

from appliance.core.errors import ApplianceError
from appliance.core.resources import BUNDLED
from appliance.mqtt.client import MAX_AGE, MAX_WAITING, MqttClient
from appliance.mqtt.connection import check_login
from appliance.mqtt.settings import MqttSettings
from tests.support.command import Command, run_daemon
from tests.support.mosquitto import Mosquitto
from tests.support.room import CEILING, MQTT_CAMERA, Actor, health
from tests.support.waiting import wait_for

SECRET = "correct-horse-battery"


def settings(broker, **more):
    return MqttSettings(host="127.0.0.1", port=broker.port, **more)


def test_events_made_while_the_broker_hangs_are_bounded_and_never_sent(broker):
    heard, ours = broker.listen(), MqttClient(settings(broker), print)
    with ours:
        wait_for(lambda: ours.online)
        broker.process.send_signal(signal.SIGSTOP)
        accepted = sum(ours.send("event", "stale") for _ in range(2 * MAX_WAITING))
        time.sleep(MAX_AGE + 0.1)
        broker.process.send_signal(signal.SIGCONT)
        wait_for(lambda: ours.unsent == 2 * MAX_WAITING)
        wait_for(lambda: ours.send("event", "fresh"))
        heard.expect("event", "fresh")
    assert accepted == MAX_WAITING
    assert heard.texts("event") == ["fresh"]


def test_the_late_will_of_an_earlier_run_is_corrected(broker):
    heard = broker.listen()
    with MqttClient(settings(broker), print, room="office"):
        heard.expect("appliance/office/status", "online")
        heard.publish("appliance/office/claim", "[" * 10_000)
        heard.publish("appliance/office/status", "offline", retain=True)
        wait_for(lambda: heard.texts("appliance/office/status") == ["online", "offline", "online"])
    heard.expect("appliance/office/status", "offline")


def test_of_two_that_start_together_under_one_name_one_stays(broker):
    first, second = (MqttClient(settings(broker), print, room="office") for _ in range(2))
    with first, second:
        wait_for(lambda: first.online != second.online and (first.problem or second.problem))
        assert "another appliance" in (first.problem or second.problem)


def test_a_twin_that_served_before_a_slow_objection_yields_and_is_undone(broker):
    heard, busy, go_on = broker.listen(), threading.Event(), threading.Event()
    first = MqttClient(settings(broker), lambda _: (busy.set(), go_on.wait()), room="office")
    twin = MqttClient(settings(broker), print, room="office")
    first.subscribe(["stall"])
    first.retain({"state": "first's"})
    twin.retain({"state": "twin's"})
    with first:
        heard.expect("state", "first's")
        heard.publish("stall", "now")
        busy.wait()
        with twin:
            heard.expect("state", "twin's")
            go_on.set()
            heard.expect("state", "first's")
            wait_for(lambda: first.online and not twin.online)


@pytest.mark.parametrize(
    "reply", [b"HTTP/1.1 400 Bad Request" * 9, b"\x20\x02\x00\x01", b"\x30\x04\x00\x02\xff\xfe"]
)
def test_a_server_that_is_no_sound_broker_gets_a_message(reply):
    def answer():
        with server.accept()[0] as link:
            link.recv(1024)
            link.send(reply)

    with socket.create_server(("127.0.0.1", 0)) as server, pytest.raises(ApplianceError):
        threading.Thread(target=answer).start()
        check_login(MqttSettings(host="127.0.0.1", port=server.getsockname()[1]))


def tls_lines(folder, issuer, name):
    certificate = issuer.issue_cert(name)
    certificate.private_key_pem.write_to_path(folder / "key.pem")
    certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    issuer.cert_pem.write_to_path(folder / "ca.pem")
    return f"certfile {folder / 'cert.pem'}", f"keyfile {folder / 'key.pem'}"


def test_tls_checks_the_issuer_and_the_name(tmp_path):
    issuer, ca_file = trustme.CA(), tmp_path / "ca.pem"
    with Mosquitto(tmp_path, *tls_lines(tmp_path, issuer, "127.0.0.1")) as broker:
        check_login(settings(broker, tls=True, ca_file=ca_file))
        with pytest.raises(ApplianceError, match="not trusted"):
            check_login(settings(broker, tls=True))
        with pytest.raises(ApplianceError, match="tls"):
            check_login(settings(broker))
    with (
        Mosquitto(tmp_path, *tls_lines(tmp_path, issuer, "elsewhere.invalid")) as broker,
        pytest.raises(ApplianceError, match=r"not trusted.*mismatch"),
    ):
        check_login(settings(broker, tls=True, ca_file=ca_file))


def test_a_password_comes_from_a_file_and_a_wrong_one_is_named_but_not_shown(tmp_path):
    file = tmp_path / "password"
    with Mosquitto(tmp_path, users={"office": SECRET}) as broker:
        file.write_bytes(f"\ufeff{SECRET}\r\n".encode())
        check_login(settings(broker, username="office", password_file=file))
        file.write_text("hunter2")
        with pytest.raises(ApplianceError, match="refused the login") as refusal:
            check_login(settings(broker, username="office", password_file=file))
    assert "hunter2" not in str(refusal.value)


def test_the_sample_acl_over_tls_gives_each_user_what_it_needs_and_no_more(tmp_path):
    users = dict.fromkeys(["office", "office-cameras", "homeassistant", "monitor"], SECRET)
    lines = (
        *tls_lines(tmp_path, trustme.CA(), "127.0.0.1"),
        f"acl_file {BUNDLED}/systemd/mosquitto.acl",
    )
    ca_file, credential = tmp_path / "ca.pem", tmp_path / "mqtt-password"
    credential.write_text(SECRET)
    with Mosquitto(tmp_path, *lines, users=users) as broker:
        tls = ssl.create_default_context(cafile=ca_file)
        camera, home = (
            broker.listen(username=name, password=SECRET, tls=tls)
            for name in ("office-cameras", "homeassistant")
        )
        login = 'username = "office"\ntls = true\nca_file = "ca.pem"\n'
        tables, env = (
            broker.table + login + MQTT_CAMERA + CEILING,
            {"CREDENTIALS_DIRECTORY": str(tmp_path)},
        )
        with run_daemon(tmp_path, tables, env=env) as daemon, Actor(camera.client.publish):
            wait_for(lambda: health(home).get("people") == 1)
            camera.publish("appliance/office/pause/set", "on")
            home.publish("appliance/office/device/ceiling/set", "on")
            home.expect("appliance/office/device/ceiling/state", "on")
            assert home.texts("appliance/office/pause/state") == ["off"]
            options = "--username", "monitor", "--password-file", credential, "--once"
            with Command("monitor", "--config", tmp_path / "config.toml", *options) as monitor:
                assert monitor.wait() == 0
    assert "room: office; status: online; people: 1" in monitor.output
    assert home.texts("homeassistant/device/appliance_office/config")
    assert not camera.messages
    everything = daemon.output + "".join(message.payload.decode() for message in home.messages)
    assert SECRET not in everything
    assert "joints" not in everything
