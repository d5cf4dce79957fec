"""Who may use the page: not strangers on the network, and not other sites in the same browser."""

import hmac
import ipaddress
import socket
import ssl
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from appliance.config.web import WebSettings, is_loopback
from appliance.core.errors import ApplianceError

STATIC = Path(__file__).with_name("static")
MIN_TOKEN = 16  # characters: too many to guess over a network
_COOKIE = "appliance"
_COOKIE_SECONDS = 365 * 86400
_BEFORE_LOGIN = ("/api/login", "/static/login.js", "/static/style.css", "/static/icon.svg")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, settings: WebSettings) -> None:
        self.tls = _tls(settings)
        self._token = _token(settings.token_file) if settings.token_file else None
        machine = socket.gethostname()
        names = (settings.host, machine, f"{machine}.local", *settings.hostnames)
        self._names = {name.casefold() for name in names}

    def install(self, app: web.Application) -> None:
        app.middlewares.append(self._check)
        app.on_response_prepare.append(_add_headers)

    def admit(self, token: str) -> web.Response:
        """Trade the token for a cookie that scripts cannot read and other sites cannot send."""
        if not self._token or not _same(token.strip(), self._token):
            raise ApplianceError("that is not the token; copy it from the file named by token_file")
        response = web.json_response({})
        response.set_cookie(
            _COOKIE,
            _session(self._token),
            max_age=_COOKIE_SECONDS,
            secure=self.tls is not None,
            httponly=True,
            samesite="Strict",
        )
        return response

    @web.middleware
    async def _check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self._is_ours(request.headers.get("Host", "")):
            raise web.HTTPForbidden(
                text="The page does not go by this name; open it by its address, or add the name "
                "to hostnames under [web] in config.toml."
            )
        if _from_another_site(request):
            raise web.HTTPForbidden(text="Other sites may not use this page; open it directly.")
        if self._knows(request) or request.path in _BEFORE_LOGIN:
            return await handler(request)
        if request.path == "/":
            return web.FileResponse(STATIC / "login.html", status=401)
        raise web.HTTPUnauthorized(text="The token is needed; reload the page and enter it.")

    def _is_ours(self, host: str) -> bool:
        """False for a stranger's name that has been pointed at this machine."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if self._token is None or is_loopback(name):
                return is_loopback(name)
            return name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False

    def _knows(self, request: web.Request) -> bool:
        return (
            self._token is None
            or _same(request.cookies.get(_COOKIE, ""), _session(self._token))
            or _same(request.headers.get("Authorization", ""), f"Bearer {self._token}")
        )


def _from_another_site(request: web.Request) -> bool:
    ours = (None, f"{request.scheme}://{request.host}", f"https://{request.host}")
    if request.headers.get("Origin") not in ours:
        return True
    # Browsers send no Origin with a plain GET. A link to the page itself is welcome.
    elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    return elsewhere and (request.method, request.path) != ("GET", "/")


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())


def _session(token: str) -> str:
    return hmac.new(token.encode(), b"web page", "sha256").hexdigest()


def _token(path: Path) -> str:
    remedy = f"write one with `openssl rand -hex 16 > {path}`, readable by the service"
    try:
        token = path.read_text(encoding="utf-8-sig").strip()
    except OSError as error:
        raise ApplianceError(f"cannot read the page's token: {error.strerror}; {remedy}") from None
    except UnicodeDecodeError:
        raise ApplianceError(f"the page's token is not UTF-8 text; {remedy}") from None
    if len(token) < MIN_TOKEN or not token.isprintable():
        raise ApplianceError(
            f"the page's token must be one line of {MIN_TOKEN} characters or more; {remedy}"
        )
    return token


def _tls(settings: WebSettings) -> ssl.SSLContext | None:
    certificate, key = settings.certificate, settings.key
    if certificate is None or key is None:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, password="")  # or OpenSSL would prompt for one
    except OSError as error:
        raise ApplianceError(
            f"cannot use {certificate} and {key} for HTTPS: {error.strerror}; they must be a "
            "matching pair in PEM form, with no passphrase, readable by the service"
        ) from None
    return context
