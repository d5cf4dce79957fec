"""Who may use the page: not strangers on the network, and not other sites in the same browser."""

import hmac
import ipaddress
import socket
import ssl
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from appliance.config.file import Config
from appliance.config.web import WebSettings, is_loopback
from appliance.core.errors import ApplianceError
from appliance.web.access import own_token

STATIC = Path(__file__).with_name("static")
HEALTH = "/health"
_COOKIE_SECONDS = 365 * 86400
_BEFORE_LOGIN = (HEALTH, "/api/login", "/static/login.js", "/static/style.css", "/static/icon.svg")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, config: Config) -> None:
        settings = config.web
        self.tls = _tls(settings)
        self._token = own_token(config)
        self._session = hmac.new(self._token.encode(), b"web page", "sha256").hexdigest()
        self._cookie = f"appliance-{config.name}"  # cookies ignore ports, as of two tunnels
        self._certificate = settings.certificate and settings.certificate.read_bytes()
        self._settings = settings
        machine = socket.gethostname()
        names = (settings.host, machine, f"{machine}.local", *settings.hostnames)
        self._names = {name.casefold() for name in names}

    @property
    def terms(self) -> object:
        """Equal for two guards that serve in the same place and admit the same people."""
        return self._settings, self._token, self._certificate

    def install(self, app: web.Application) -> None:
        app.middlewares.append(self._check)
        app.on_response_prepare.append(_add_headers)

    def admit(self, token: str, response: web.StreamResponse) -> web.StreamResponse:
        """Trade the token for a cookie that scripts cannot read and other sites cannot send."""
        if not _same(token.strip(), self._token):
            raise ApplianceError("that is not the token; `appliance page` prints a link with it")
        response.set_cookie(
            self._cookie,
            self._session,
            max_age=_COOKIE_SECONDS,
            secure=self.tls is not None,
            httponly=True,
            samesite="Strict",
        )
        return response

    def dismiss(self, response: web.StreamResponse) -> web.StreamResponse:
        response.del_cookie(self._cookie)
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
        if request.path == "/" and _same(request.query.get("token", ""), self._token):
            return self.admit(self._token, await handler(request))
        if self.knows(request) or request.path in _BEFORE_LOGIN:
            return await handler(request)
        if request.path == "/":
            return web.FileResponse(STATIC / "login.html", status=401)
        raise web.HTTPUnauthorized(text="The token is needed; reload the page and enter it.")

    def _is_ours(self, host: str) -> bool:
        """False for a stranger's name that has been pointed at this machine."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return is_loopback(name) or name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False

    def knows(self, request: web.Request) -> bool:
        cookie, header = request.cookies.get(self._cookie, ""), request.headers.get("Authorization")
        return _same(cookie, self._session) or _same(header or "", f"Bearer {self._token}")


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
