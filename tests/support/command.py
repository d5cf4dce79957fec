"""`appliance ...` as a process of its own, as users run it."""

import os
import signal
import subprocess
import sys
import threading

from tests.support.waiting import wait_for

NO_PAGE = "[web]\nenabled = false\n"


class Command:
    """`with Command("run", "--config", path) as daemon`. Its output gathers in `output`."""

    def __init__(self, *arguments, env=None, program=("-m", "appliance")):
        self.output = ""
        self.process = subprocess.Popen(
            [sys.executable, *program, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | (env or {}),
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.stop()
        if failure:
            print(self.output)

    def expect(self, text, times=1):
        """Wait until it has printed this."""

        def printed():
            ended = not self._reader.is_alive()
            assert self.output.count(text) >= times or not ended, f"no {text!r} in:\n{self.output}"
            return self.output.count(text) >= times

        wait_for(printed, explain=lambda: f"no {text!r} in:\n{self.output}")

    def wait(self):
        """Its exit status, once it has ended."""
        status = self.process.wait(60)
        self._reader.join(10)
        return status

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            return self.wait()
        finally:
            self.process.kill()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.output += line


def write_config(folder, tables, name="office"):
    """A config of these tables, without a page unless they have one."""
    folder.mkdir(exist_ok=True)
    config = folder / "config.toml"
    page = "" if "[web]" in tables else NO_PAGE
    config.write_text(f'name = "{name}"\nstate_dir = "state"\n{tables}\n{page}')
    return config


def run_daemon(folder, tables, name="office", **options):
    return Command("run", "--config", write_config(folder, tables, name), **options)
