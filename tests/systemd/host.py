"""Boots the guest that scripts/check-systemd has built, with a board on its USB."""

import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.simavr import Arduino

LAMP = 5
# The simulated board takes much of a core, so it stands still while the guest installs.
BOARD_CUES = {b"--- Install": signal.SIGSTOP, b"--- Reload": signal.SIGCONT}
BOARD_CUES[b"--- Upgrade"] = signal.SIGSTOP


def main(work):
    with tempfile.TemporaryDirectory() as folder, Arduino(Path(folder)) as board:
        # No USB device is accepted at boot, so that the guest can plug the board in later.
        kernel_line = "root=/dev/vda rw console=ttyS0 panic=-1 quiet usbcore.authorized_default=0"
        kernel_line += " systemd.wants=check.service systemd.mask=serial-getty@ttyS0.service"
        command = [
            # The guest's clock counts instructions, so a slow host trips none of its time-outs.
            *("qemu-system-x86_64", "-accel", "tcg", "-icount", "shift=0"),
            *("-cpu", "Nehalem", "-m", "1536", "-nic", "none", "-no-reboot"),
            *("-display", "none", "-serial", "stdio"),
            *("-kernel", work / "guest/vmlinuz", "-initrd", work / "guest/initrd.img"),
            *("-append", kernel_line),
            *("-drive", f"file={work / 'disk'},format=raw,if=virtio,cache=unsafe"),
            *("-chardev", f"serial,id=board,path={board.device}"),
            *("-device", "qemu-xhci", "-device", "usb-serial,chardev=board"),
        ]
        passed = False
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as guest:
            for line in guest.stdout:
                print(line.decode(errors="replace").rstrip(), flush=True)
                passed |= b"The guest's checks passed" in line
                for cue, pause_or_resume in BOARD_CUES.items():
                    if cue in line:
                        board._process.send_signal(pause_or_resume)
        lit = any(level for _, level in board.edges(LAMP))
    print("ok   " if lit else "FAIL ", "the lamp's pin went high in the simulated Arduino")
    return 0 if passed and lit else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
