import socket
import ssl
import stat
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme
from playwright.sync_api import expect
from pydantic import ValidationError

from appliance.config.file import Config
from appliance.config.web import WebSettings
from appliance.core.errors import ApplianceError
from appliance.web.guard import Guard
from tests.support.command import Command
from tests.support.page import serving

TOKEN = "a-token-for-these-tests"
OPEN = {"device": "drawer", "command": "open"}
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec_WebSocket_Version": "13",
    "Sec_WebSocket_Key": "A" * 22 + "==",
}


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """With HTTPS and a token, though still on loopback."""
    folder, authority, tls = (
        tmp_path_factory.mktemp("tls"),
        trustme.CA(),
        ssl.create_default_context(),
    )
    authority.configure_trust(tls)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "pem")
    (folder / "token").write_text(f"\ufeff{TOKEN}\r\n")
    keys = 'certificate = "pem"\nkey = "pem"\ntoken_file = "token"\nhostnames = ["Office.test"]'
    with serving(folder, keys, tls) as served:
        yield served


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "office.test"])
@pytest.mark.parametrize("keys", [(), ("token_file",)])
def test_any_address_but_loopback_needs_https(host, keys):
    with pytest.raises(ValidationError, match="needs HTTPS"):
        WebSettings(host=host, **dict.fromkeys(keys, "file"))


def test_a_short_token_or_a_bad_certificate_is_refused(tmp_path):
    (file := tmp_path / "file").write_text("1234\n")
    with pytest.raises(ApplianceError, match="16 characters or more"):
        Guard(Config(name="a", web=WebSettings(token_file=file)))
    with pytest.raises(ApplianceError, match="matching pair"):
        Guard(Config(name="a", web=WebSettings(certificate=file, key=file)))


def test_the_default_is_loopback(running):
    assert running.url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize("host", ["other.test", "localhost.other.test", "127.0.0.1.test", "[", ""])
def test_another_name_for_this_machine_is_refused(running, host):
    assert running.request("/api/catalogue", Host="localhost:9").status == 200  # an ssh tunnel
    assert running.request("/api/catalogue", Host=host).status in (400, 403)
    assert running.request("/api/live", Host=host, **UPGRADE).status in (400, 403)


@pytest.mark.parametrize("origin", ["http://other.test", "http://127.0.0.1:9", "null"])
def test_another_origin_is_refused_on_sockets_too(running, origin):
    assert running.request("/api/live", Origin=running.url[:-1], **UPGRADE).status == 101
    assert running.request("/api/live", Origin=origin, **UPGRADE).status == 403
    assert running.request("/api/history", Origin=origin).status == 403
    assert running.request("/api/command", OPEN, Origin=origin).status == 403


def test_a_form_cannot_post(running):
    assert running.request("/api/command", OPEN, Content_Type="text/plain").status == 415


def test_another_site_in_the_same_browser_gets_nothing(running, page, tmp_path):
    page.goto(running.link)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as other:
        threading.Thread(target=other.serve_forever, args=(0.01,), daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    commands = running.daemon.output.count("asked on the page")
    got = page.evaluate(
        """async ([url, command]) => {
          await fetch(url + "api/command", { method: "POST", mode: "no-cors", body: command })
            .catch(() => {});
          const socket = new WebSocket(url.replace("http", "ws") + "api/live");
          const opened = await new Promise((end) => {
            socket.onopen = () => end(true);
            socket.onerror = () => end(false);
          });
          const frame = Object.assign(document.createElement("iframe"), { src: url });
          await new Promise((end) => { frame.onload = end; document.body.append(frame); });
          return [opened, await fetch(url + "api/history").then(() => true, () => false)];
        }""",
        [running.url, '{"device": "drawer", "command": "open"}'],
    )
    assert got == [False, False]
    assert page.frames[1].locator("nav").count() == 0
    assert running.daemon.output.count("asked on the page") == commands


@pytest.mark.parametrize("which", ["running", "locked"])
def test_without_the_token_there_is_only_the_login(request, which):
    stranger = partial(request.getfixturevalue(which).request, Authorization="Bearer wrong")
    for path in "/", "/?token=", "/?token=wrong", "/api/catalogue", "/static/main.js":
        assert stranger(path).status == 401
    assert stranger("/api/live", **UPGRADE).status == 401
    assert stranger("/api/command", OPEN, Cookie="appliance-office=wrong").status == 401


def test_the_token_does_not_admit_other_names_or_sites(locked):
    with_token = partial(locked.request, "/api/catalogue")
    assert with_token().status == with_token(Host="office.test").status == 200
    assert with_token(Host="other.test").status == 403
    assert with_token(Origin="https://other.test").status == 403


def test_the_first_start_makes_a_private_token_and_a_command_prints_its_link(running):
    assert stat.S_IMODE((running.config.parent / "state/page-token").stat().st_mode) == 0o600
    with Command("page", "--config", running.config) as command:
        assert command.wait() == 0
    assert command.output == f"{running.link}\n"
    assert running.request(f"/?token={running.token}", Authorization="").getheader("Set-Cookie")
    assert running.token not in running.daemon.output


def test_logging_in(locked, page):
    page.goto(locked.url)
    page.get_by_label("Token").fill("wröng")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not the token")
    page.get_by_label("Token").fill(f"{TOKEN} ")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Watching")).to_be_visible()
    (cookie,) = page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Strict")
    assert TOKEN not in cookie["value"] + locked.daemon.output


def test_nonsense_on_the_port_is_not_logged(running):
    with socket.create_connection(("127.0.0.1", running.port), timeout=60) as client:
        client.sendall(b"\x16\x03\x01 not HTTP\r\n\r\n")
        assert b" 400 " in client.recv(100)
    running.api("catalogue")
    assert "Error handling" not in running.daemon.output
