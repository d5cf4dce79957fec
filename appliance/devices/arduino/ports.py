"""Finding and opening a board's serial port."""

import errno
import glob
import termios
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import serial
from serial.tools.list_ports import comports
from serial.tools.list_ports_common import ListPortInfo

from appliance.core.errors import ApplianceError
from appliance.devices.arduino.link import DEAF_S, NO_ANSWER, RESEND_S, wrong_version
from appliance.devices.arduino.protocol import BAUD, VERSION, Line, LineReader

Lister = Callable[[], Iterable[ListPortInfo]]


def usb_ports(lister: Lister = comports) -> dict[str, tuple[object, ...]]:
    """What is plugged in at each device name. Clones have no serial number, only a socket."""
    try:
        ports = [port for port in lister() if port.vid is not None]
    except TypeError:  # pyserial's way of saying that a device left while it was being listed
        return {}
    return {
        port.device: (port.vid, port.pid, port.serial_number or port.location) for port in ports
    }


class PortFinder:
    """Follows a board that is named like /dev/ttyACM0 when the kernel gives it another name."""

    def __init__(self, pattern: str, lister: Lister = comports) -> None:
        self.pattern = pattern
        self._lister = lister
        self._identity: tuple[object, ...] | None = None

    def find(self) -> str:
        if self._identity:
            for device, identity in usb_ports(self._lister).items():
                if identity == self._identity:
                    return device
            raise ApplianceError(
                f"the board that was {self.pattern} is unplugged; "
                "plug it into the same socket, or restart the service if you replaced it"
            )
        matches = sorted(glob.glob(self.pattern))  # noqa: PTH207 (the pattern is absolute)
        if len(matches) > 1:
            raise ApplianceError(f"{self.pattern} matches {', '.join(matches)}; name one of them")
        if not matches:
            others = [*map(str, Path("/dev/serial/by-id").glob("*"))] or usb_ports(self._lister)
            remedy = f", or set port to one of: {', '.join(others)}" if others else ""
            raise ApplianceError(f"there is no {self.pattern}; plug the board in{remedy}")
        return matches[0]

    def remember(self, device: str) -> None:
        if not Path(device).is_symlink():  # udev keeps its links on the right board
            self._identity = usb_ports(self._lister).get(device, self._identity)


def open_port(device: str) -> serial.Serial:
    """Open it without blocking, and lock it against other daemons."""
    try:
        port = serial.Serial(device, BAUD, timeout=0, exclusive=True)
        # With DTR left up at closing, the next opening does not reset the board and its lights.
        modes = termios.tcgetattr(port)
        modes[2] &= ~termios.HUPCL
        termios.tcsetattr(port, termios.TCSANOW, modes)
    except (OSError, termios.error) as error:
        code = getattr(error, "errno", None)
        if code in (errno.EAGAIN, errno.EBUSY):
            raise ApplianceError(
                f"{device} is in use by another program; stop that one first "
                "(the service: `sudo systemctl stop gesture-appliance`)"
            ) from None
        if code in (errno.EACCES, errno.EPERM):
            raise ApplianceError(
                f"no permission to open {device}; "
                "run `sudo usermod -aG dialout $USER`, then log in again"
            ) from None
        raise ApplianceError(
            f"{device} does not open as a serial port ({error}); check the name and the cable"
        ) from None
    return port


def check_firmware(port: serial.Serial, patience: float = DEAF_S) -> None:
    """Greet the board, which changes no pin. Raises ApplianceError unless it answers as ours."""
    reader = LineReader()
    for _ in range(round(patience / RESEND_S)):
        try:
            port.write(Line(0, "hello").encode())
            time.sleep(RESEND_S)
            replies = reader.feed(port.read(1024))
        except serial.SerialException:
            break
        for reply in replies:
            if reply.word == "hello" and reply.numbers:
                if reply.numbers[0] == VERSION:
                    return
                raise ApplianceError(wrong_version(reply.numbers[0]))
    raise ApplianceError(NO_ANSWER)
