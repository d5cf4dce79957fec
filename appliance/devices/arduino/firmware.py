"""Compiling the sketch and loading it onto a board, with Debian's Arduino packages."""

import shutil
import subprocess
from pathlib import Path

from appliance.core.errors import ApplianceError
from appliance.core.resources import BUNDLED

SKETCH = BUNDLED / "firmware" / "gesture_appliance" / "gesture_appliance.ino"
HARDWARE = Path("/usr/share/arduino/hardware")
BOOTLOADER_BAUDS = (115_200, 57_600)  # the second is that of older Nanos and most clones
_PACKAGES = "gcc-avr avr-libc arduino-core-avr arduino-builder avrdude"


def compile_sketch(folder: Path) -> Path:
    """Build in `folder` and return the .hex file. An Uno and a Nano run the same one."""
    if not (
        HARDWARE.is_dir() and all(map(shutil.which, ("arduino-builder", "avr-g++", "avrdude")))
    ):
        raise ApplianceError(f"the Arduino tools are missing; run `sudo apt install {_PACKAGES}`")
    # Debian's compiler lacks a definition that its Arduino core relies on.
    preference = "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"
    options = ["-compile", "-tools", "/usr/bin", "-fqbn", "arduino:avr:uno"]
    options += ["-hardware", str(HARDWARE), "-hardware", "/usr/share/arduino-builder"]
    built = _run("arduino-builder", *options, "-prefs", preference, "-build-path", folder, SKETCH)
    if built.returncode:
        raise ApplianceError(f"the firmware did not compile; reinstall {_PACKAGES}\n{built.stdout}")
    return folder / f"{SKETCH.name}.hex"


def upload(image: Path, device: str) -> None:
    attempts = []
    for baud in BOOTLOADER_BAUDS:
        options = f"-q -p atmega328p -c arduino -b {baud} -D -x attempts=3".split()
        loaded = _run("avrdude", *options, "-P", device, "-U", f"flash:w:{image}:i")
        if not loaded.returncode:
            return
        attempts.append(f"at {baud} baud:\n{loaded.stdout.strip()}")
    remedy = "check the port, and that nothing is wired to pins 0 and 1"
    raise ApplianceError(
        "\n".join([f"no Uno or Nano took the firmware at {device}; {remedy}", *attempts])
    )


def _run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
