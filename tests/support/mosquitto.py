"""A real mosquitto on a free loopback port, and a client that keeps all that it hears."""

import getpass
import json
import shutil
import socket
import subprocess
import threading

from paho.mqtt.client import CallbackAPIVersion, Client

from tests.support.waiting import free_port, wait_for


class Mosquitto:
    """`with Mosquitto(folder) as broker`. It keeps nothing across `stop` and `start`."""

    def __init__(self, folder, *lines, users=None):
        self.port = free_port()
        self.process = None
        self._listeners = []
        self._config = folder / f"mosquitto-{self.port}.conf"
        access = "allow_anonymous true"
        if users:
            passwords = folder / f"mosquitto-{self.port}.passwords"
            passwords.write_text("".join(f"{user}:{word}\n" for user, word in users.items()))
            subprocess.run(["mosquitto_passwd", "-U", passwords], check=True, capture_output=True)
            access = f"password_file {passwords}"
        head = [f"user {getpass.getuser()}", "log_dest none", "set_tcp_nodelay true", access]
        self._config.write_text("\n".join([*head, f"listener {self.port} 127.0.0.1", *lines, ""]))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def table(self):
        """The [mqtt] table of a config that uses this broker."""
        return f'[mqtt]\nhost = "127.0.0.1"\nport = {self.port}\n'

    def start(self):
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        self.process = subprocess.Popen([program, "-c", self._config], stderr=subprocess.DEVNULL)
        wait_for(self._accepts)

    def stop(self):
        while self._listeners:
            self._listeners.pop().close()
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def listen(self, *filters, **login):
        """A connected, subscribed Listener, closed with the broker."""
        self._listeners.append(Listener(self.port, *filters, **login))
        return self._listeners[-1]

    def _accepts(self):
        assert self.process.poll() is None, "mosquitto did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Listener:
    """Hears `filters` (default: everything), and publishes. It does not reconnect."""

    def __init__(self, port, *filters, username=None, password=None, tls=None):
        self.messages = []
        subscribed = threading.Event()
        self.client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        self.client.on_message = lambda _, __, message: self.messages.append(message)
        self.client.on_subscribe = lambda *_: subscribed.set()
        if username:
            self.client.username_pw_set(username, password)
        if tls:
            self.client.tls_set_context(tls)
        self.client.connect("127.0.0.1", port)
        self.client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.client.subscribe([(topic, 0) for topic in filters or ["#"]])
        self.client.loop_start()
        wait_for(subscribed.is_set)

    def publish(self, topic, payload, retain=False):
        """Returns once the broker has it."""
        self.client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(30)

    def texts(self, topic):
        return [m.payload.decode() for m in list(self.messages) if m.topic == topic]

    def objects(self, topic):
        return [json.loads(text) for text in self.texts(topic) if text]

    def latest(self, topic):
        return next(reversed(self.texts(topic)), None)

    def expect(self, topic, text):
        """Wait until the latest message on the topic is this."""
        wait_for(
            lambda: self.latest(topic) == text, explain=lambda: f"{topic}: {self.texts(topic)}"
        )

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()
