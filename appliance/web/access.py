"""The page's token and address, which the daemon leaves where `appliance page` finds them."""

import secrets
import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

from appliance.config.file import Config
from appliance.config.web import WebSettings
from appliance.core.errors import ApplianceError
from appliance.core.storage import replacing

MIN_TOKEN = 16  # characters: too many to guess over a network
TOKEN_FILE, PORT_FILE = "page-token", "page-port"  # in the state folder


def token_path(config: Config) -> Path:
    return config.web.token_file or config.state_folder / TOKEN_FILE


def own_token(config: Config) -> str:
    """For the daemon, which makes one if there is none."""
    path = token_path(config)
    try:
        if config.web.token_file is None and not (path.exists() and path.stat().st_size):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)
            path.write_text(f"{secrets.token_hex(16)}\n", encoding="utf-8")
    except OSError as error:
        raise ApplianceError(
            f"cannot store the page's token as {path}: {error.strerror}; free some space, or "
            "check state_dir"
        ) from None
    return _read_token(path)


def note_port(config: Config, port: int) -> None:
    if not config.web.port:
        with suppress(OSError), replacing(config.state_folder / PORT_FILE) as file:
            file.write(b"%d" % port)


def address(settings: WebSettings, port: int) -> str:
    name = socket.gethostname() if settings.host in ("0.0.0.0", "::") else settings.host
    scheme = "https" if settings.certificate else "http"
    return f"{scheme}://{f'[{name}]' if ':' in name else name}:{port}/"


def login_link(config: Config) -> str:
    if not config.web.enabled:
        raise ApplianceError("the page is switched off; remove enabled = false under [web]")
    try:
        token_path(config).stat()
        port = config.web.port or int((config.state_folder / PORT_FILE).read_bytes())
    except FileNotFoundError as error:
        raise ApplianceError(
            f"there is no {error.filename} yet; start the daemon, which makes it"
        ) from None
    except PermissionError as error:
        raise ApplianceError(
            f"this account may not read {error.filename}; run this with sudo"
        ) from None
    return f"{address(config.web, port)}?{urlencode({'token': _read_token(token_path(config))})}"


def _read_token(path: Path) -> str:
    remedy = f"write one with `openssl rand -hex 16 > {path}`, readable by the service alone"
    try:
        token = path.read_text(encoding="utf-8-sig").strip()
    except OSError as error:
        raise ApplianceError(
            f"cannot read the page's token in {path}: {error.strerror}; only the service's "
            "account and root may"
        ) from None
    except UnicodeDecodeError:
        raise ApplianceError(f"the page's token is not UTF-8 text; {remedy}") from None
    if len(token) < MIN_TOKEN or not token.isprintable():
        raise ApplianceError(
            f"the page's token must be one line of {MIN_TOKEN} characters or more; {remedy}"
        )
    return token
