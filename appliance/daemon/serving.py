"""The daemon as a process: signals, systemd, the page, and giving up rather than going deaf."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from appliance.config.web import WebSettings
from appliance.core.errors import ApplianceError
from appliance.daemon.loop import Daemon
from appliance.daemon.signals import STOP, Signal
from appliance.daemon.systemd import Systemd
from appliance.daemon.tuning import tune_the_interpreter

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
        log.info("the page is at %s", opening.result())
    except ApplianceError as error:
        log.error("there is no page: %s", error)


class _Page:
    """Opens the page, and again when [web] changes, without holding up frames."""

    def __init__(self, opened: Callable[[Future[str]], None]) -> None:
        self._opened = opened
        self._settings: WebSettings | None = None
        self._worker = ThreadPoolExecutor(1, "page")
        self._open = ExitStack()

    def follow(self, daemon: Daemon) -> None:
        if (settings := daemon.config.web) is not self._settings:
            if settings != self._settings:
                self._worker.submit(self._open.close)
                if settings.enabled:
                    self._worker.submit(self._start, daemon).add_done_callback(self._opened)
            self._settings = settings

    def close(self) -> None:
        self._worker.submit(self._open.close)
        self._worker.shutdown()

    def _start(self, daemon: Daemon) -> str:
        from appliance.web.server import Page

        page = Page(daemon)
        address = page.start()
        self._open.callback(page.stop)
        tune_the_interpreter()
        return address
