"""The real firmware on a simulated Uno, behind a pseudo-terminal."""

import atexit
import functools
import itertools
import os
import select
import shutil
import signal
import subprocess
import tempfile
import threading
import tty
from contextlib import suppress
from io import FileIO
from pathlib import Path

from appliance.devices.arduino.firmware import compile_sketch


@functools.cache
def built():
    """The simulator and the firmware's image, compiled once a run."""
    folder = Path(tempfile.mkdtemp(prefix="firmware-"))
    atexit.register(shutil.rmtree, folder)
    image = compile_sketch(folder)
    source = Path(__file__).with_suffix(".c")
    subprocess.run(["gcc", "-O2", source, "-lsimavr", "-o", folder / "simavr"], check=True)
    return folder / "simavr", image


class Arduino:
    """`to_board` and `to_host` may be replaced by functions that damage the bytes on their way."""

    def __init__(self, folder, name="arduino", image=None, bootloader=None):
        self.port = folder / name
        self.to_board = self.to_host = bytes
        self._log = folder / f"{name}.pins"
        self._log.touch()
        self._images = (image or built()[1], self._log, *([bootloader] if bootloader else []))
        self._process = None

    def __enter__(self):
        self.plug()
        return self

    def __exit__(self, *_):
        self.unplug()

    def plug(self):
        """Each plugging starts the board afresh, on a new terminal."""
        ours, theirs = os.openpty()
        tty.setraw(theirs)
        os.set_blocking(ours, False)
        self._process = subprocess.Popen(
            [built()[0], *self._images], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        self._cable = threading.Thread(target=self._carry, args=(ours, theirs), daemon=True)
        self._cable.start()
        self.device = os.ttyname(theirs)
        self.port.symlink_to(self.device)

    def unplug(self):
        if self._process:
            self.port.unlink()
            self._process.kill()
            self._cable.join()
            self._process.__exit__(None, None, None)
            self._process = None
            with self._log.open("a") as log:
                log.write("\n" + "".join(f"0 {pin} -1\n" for pin in range(20)))

    def reset(self):
        self._process.send_signal(signal.SIGUSR1)

    def edges(self, pin):
        """(microseconds, level) of each change; the level is None while the pin is not driven."""
        *lines, _unfinished = self._log.read_text().split("\n")
        rows = (line.split() for line in lines if f" {pin} " in line and line[-1].isdigit())
        edges, last = [], None
        for at, _, text in rows:
            if (level := None if text == "-1" else int(text)) != last:
                edges.append((float(at), last := level))
        return edges

    def level(self, pin):
        edges = self.edges(pin)
        return edges[-1][1] if edges else None

    def pulses(self, pin):
        """The length of each whole high pulse, in microseconds."""
        pairs = itertools.pairwise(self.edges(pin))
        return [end - start for (start, high), (end, low) in pairs if (high, low) == (1, 0)]

    def angles(self, pin):
        return [(width - 544) * 180 / (2400 - 544) for width in self.pulses(pin)]

    def duty(self, pin):
        """The share of the last PWM period for which the pin was high."""
        edges = self.edges(pin)[-3:]
        if len(edges) < 3 or edges[2][0] - edges[0][0] > 2500:
            return self.level(pin)
        (start, level), (middle, _), (end, _) = edges
        return (middle - start if level else end - middle) / (end - start)

    def _carry(self, ours, theirs):
        board = self._process
        with FileIO(ours, "r+") as host, FileIO(theirs), suppress(BrokenPipeError):
            while True:
                # The damaging functions are called when there is nothing, too: they may delay.
                ready = select.select([host, board.stdout], [], [], 0.02)[0]
                answer = board.stdout.read(1024) if board.stdout in ready else None
                if answer == b"":
                    return
                host.write(self.to_host(answer or b""))
                board.stdin.write(self.to_board(host.read(1024) or b""))
