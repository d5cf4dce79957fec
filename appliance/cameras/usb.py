"""The cameras on a Linux machine's USB, read from sysfs, which needs no permission."""

import ctypes
import os
from dataclasses import dataclass
from pathlib import Path

USB_DEVICES = Path("/sys/bus/usb/devices")
VIDEO_DEVICES = Path("/sys/class/video4linux")
KINECTS_A_BUS = 2  # each depth stream reserves 38 of the 100 µs that USB 2 allows a microframe
MORE_BUSES = (
    "move one to a USB controller of its own (a PCIe or M.2 USB card, or a Thunderbolt dock; a "
    "hub adds none), or to a second computer that runs `appliance bridge`"
)

_MICROSOFT = "045e"
_XBOX_CAMERA, _WINDOWS_CAMERA = "02ae", "02bf"
_AUDIO_PRODUCTS = ("02ad", "02be", "02bb", "02c3")
_FIRST_RELEASE = "010b"  # libfreenect takes every other release for a model 1473


@dataclass(frozen=True, slots=True)
class UsbDevice:
    port: str  # such as "1-2.3": the same for as long as the plug is in the same socket
    bus: int
    address: int

    @property
    def node(self) -> Path:
        return Path(f"/dev/bus/usb/{self.bus:03}/{self.address:03}")

    def lock(self) -> str | None:
        """Cause and remedy, if this user may not open it."""
        if os.access(self.node, os.R_OK | os.W_OK):
            return None
        return f"no permission for {self.node}; install the udev rules, and join the group plugdev"


@dataclass(frozen=True, slots=True)
class UsbKinect(UsbDevice):
    serial: str | None  # of a later model, None while its microphones are off the bus
    model: int

    @property
    def setting(self) -> str:
        """The line of config.toml that chooses this Kinect."""
        return f'serial = "{self.serial}"' if self.serial else f'usb_port = "{self.port}"'

    @property
    def weakness(self) -> str | None:
        if self.model == 1414:
            return None
        return (
            f"a model {self.model} can drop out by itself; if it does, load its audio firmware "
            '(docs/cameras.md, "Later models")'
        )


def list_kinects(devices: Path = USB_DEVICES) -> list[UsbKinect]:
    kinects = []
    for camera in filter(_is_kinect, _plugged(devices)):
        # Later models' cameras have a serial of zeros; their microphones have a real one.
        audio = [other for other in camera.parent.iterdir() if _is_product(other, _AUDIO_PRODUCTS)]
        serials = (_attribute(device, "serial").upper() for device in [camera, *audio])
        serial = next((serial for serial in serials if serial.strip("0")), None)
        model = 1414 if _attribute(camera, "bcdDevice") == _FIRST_RELEASE else 1473
        model = 1517 if _is_product(camera, (_WINDOWS_CAMERA,)) else model
        kinects.append(UsbKinect(*_place(camera), serial, model))
    return kinects


def list_realsenses(devices: Path = USB_DEVICES) -> list[UsbDevice]:
    return [UsbDevice(*_place(device)) for device in _plugged(devices) if _is_realsense(device)]


def first_webcam(devices: Path = VIDEO_DEVICES) -> str | None:
    """Depth cameras have /dev/video files too, and a webcam has a second one for metadata."""
    for node in sorted(devices.glob("video*"), key=lambda node: (len(node.name), node.name)):
        device = (node / "device").resolve().parent
        if _attribute(node, "index") == "0" and not (_is_kinect(device) or _is_realsense(device)):
            return f"/dev/{node.name}"
    return None


def libusb_index(kinect: UsbKinect, plugged: list[UsbKinect]) -> int | None:
    """Its place among the Kinect cameras in libusb's list, by which libfreenect opens one."""
    usb = ctypes.CDLL("libusb-1.0.so.0")
    context, devices = ctypes.c_void_p(), ctypes.POINTER(ctypes.c_void_p)()
    if usb.libusb_init(ctypes.byref(context)):
        return None
    count = usb.libusb_get_device_list(context, ctypes.byref(devices))
    listed = [
        (usb.libusb_get_bus_number(device) & 0xFF, usb.libusb_get_device_address(device) & 0xFF)
        for device in (ctypes.c_void_p(devices[i]) for i in range(count))
    ]
    usb.libusb_free_device_list(devices, 1)
    usb.libusb_exit(context)
    cameras = {(other.bus, other.address) for other in plugged}
    order = [place for place in listed if place in cameras]
    place = kinect.bus, kinect.address
    return order.index(place) if place in order else None


def _plugged(devices: Path) -> list[Path]:
    return [link.resolve() for link in sorted(devices.glob("*-*"))]


def _place(device: Path) -> tuple[str, int, int]:
    bus, address = (int(_attribute(device, name) or 0) for name in ("busnum", "devnum"))
    return device.name, bus, address


def _is_kinect(device: Path) -> bool:
    return _is_product(device, (_XBOX_CAMERA, _WINDOWS_CAMERA))


def _is_realsense(device: Path) -> bool:
    return "RealSense" in _attribute(device, "product")


def _is_product(device: Path, products: tuple[str, ...]) -> bool:
    vendor, product = _attribute(device, "idVendor"), _attribute(device, "idProduct")
    return vendor == _MICROSOFT and product in products


def _attribute(device: Path, name: str) -> str:
    try:
        return (device / name).read_text(encoding="utf-8", errors="replace").strip()
    except OSError:  # it has no such attribute, or has just been unplugged
        return ""
