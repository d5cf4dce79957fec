"""The daemon as a process: signals, systemd, the page, and giving up rather than going deaf."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from appliance.config.file import Config
from appliance.core.errors import ApplianceError
from appliance.daemon.loop import Daemon
from appliance.daemon.signals import STOP, Signal
from appliance.daemon.systemd import Systemd
from appliance.daemon.tuning import tune_the_interpreter

if TYPE_CHECKING:
    from appliance.web.server import Page

log = logging.getLogger(__name__)


def serve(config_path: Path, page_opened: Callable[[Future[str]], None] | None = None) -> None:
    """Run until told to stop. Raises if any thread dies, so that systemd starts us afresh."""
    stop, reload = Signal(*STOP), Signal("SIGHUP")
    systemd = Systemd()
    deaths: list[threading.ExceptHookArgs] = []
    threading.excepthook = deaths.append
    with ExitStack() as running:
        page = _Page(page_opened or _log_page)
        running.callback(page.close)
        daemon = running.enter_context(Daemon(config_path))
        running.callback(systemd.stopping)
        tune_the_interpreter()
        systemd.ready("running")
        log.info('"%s" is running, with %s', daemon.config.name, daemon.config_path)
        reloading: Future[None] | None = None
        while not stop.came():
            daemon.step()
            if deaths or not daemon.alive():
                for death in deaths:
                    log.error("a thread died", exc_info=death.exc_value)
                raise ApplianceError("a part of the appliance has died; start it again")
            systemd.progressed()
            page.follow(daemon)
            if reloading is None and reload.came():
                systemd.reloading()
                reloading = daemon.reload()
            elif reloading and reloading.done():
                try:
                    reloading.result()
                    systemd.ready("running")
                except ApplianceError:
                    systemd.ready("running; the last reload was refused, and the log says why")
                reloading = None
        log.info("stopping")


def _log_page(opening: Future[str]) -> None:
    try:
        log.info(
            "the page is at %s (`appliance page` prints a link that logs in)", opening.result()
        )
    except Exception as error:
        log.error("there is no page: %s", error, exc_info=not isinstance(error, ApplianceError))


class _Page:
    """Opens the page without holding up frames, and again when a reload changes its settings, its
    token or its certificate."""

    def __init__(self, opened: Callable[[Future[str]], None]) -> None:
        self._opened = opened
        self._config: Config | None = None
        self._worker = ThreadPoolExecutor(1, "page")
        self._page: Page | None = None

    def follow(self, daemon: Daemon) -> None:
        if daemon.config is not self._config:
            self._config = daemon.config
            self._worker.submit(self._renew if daemon.config.web.enabled else self._stop, daemon)

    def close(self) -> None:
        self._worker.submit(self._stop)
        self._worker.shutdown()

    def _stop(self, *_: object) -> None:
        if page := self._page:
            self._page = None
            page.stop()

    def _renew(self, daemon: Daemon) -> None:
        from appliance.web.guard import Guard
        from appliance.web.server import Page

        opening = Future[str]()
        try:
            guard = Guard(daemon.config)
            if self._page and self._page.guard.terms == guard.terms:
                return
            self._stop()
            page = Page(daemon, guard)
            opening.set_result(page.start())
            self._page = page
            tune_the_interpreter()
        except Exception as error:
            self._stop()  # the old token may be one that was withdrawn
            opening.set_exception(error)
        self._opened(opening)
