"""The Kinects on a Linux machine's USB, read from sysfs, which needs no permission."""

import ctypes
from dataclasses import dataclass
from pathlib import Path

_MICROSOFT = 0x045E
_CAMERA_PRODUCTS = (0x02AE, 0x02BF)  # Xbox 360 (models 1414 and 1473), Kinect for Windows
_AUDIO_PRODUCTS = (0x02AD, 0x02BE, 0x02BB, 0x02C3)
USB_DEVICES = Path("/sys/bus/usb/devices")


@dataclass(frozen=True, slots=True)
class UsbKinect:
    serial: str | None  # as libfreenect reports it
    port: str  # such as "1-2.3": the same for as long as the plug is in the same socket
    controller: str  # such as "0000:00:14.0"
    bus: int
    address: int

    @property
    def node(self) -> Path:
        """The file that the daemon's user must be able to read and write."""
        return Path(f"/dev/bus/usb/{self.bus:03}/{self.address:03}")

    @property
    def setting(self) -> str:
        """The line of config.toml that chooses this Kinect."""
        return f'serial = "{self.serial}"' if self.serial else f'usb_port = "{self.port}"'


def list_kinects(devices: Path = USB_DEVICES) -> list[UsbKinect]:
    kinects = []
    for link in sorted(devices.glob("*-*")):
        camera = link.resolve()
        if not _is_product(camera, _CAMERA_PRODUCTS):
            continue
        # Later models' cameras have a serial of zeros; their microphones have a real one.
        audio = [other for other in camera.parent.iterdir() if _is_product(other, _AUDIO_PRODUCTS)]
        serials = (_attribute(device, "serial") for device in [camera, *audio])
        bus, address = (int(_attribute(camera, name) or 0) for name in ("busnum", "devnum"))
        controller = (devices / f"usb{bus}").resolve().parent.name
        serial = next((serial for serial in serials if serial.strip("0")), None)
        kinects.append(UsbKinect(serial, camera.name, controller, bus, address))
    return kinects


def libusb_index(kinect: UsbKinect) -> int | None:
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
    cameras = {(other.bus, other.address) for other in list_kinects()}
    order = [place for place in listed if place in cameras]
    place = kinect.bus, kinect.address
    return order.index(place) if place in order else None


def _is_product(device: Path, products: tuple[int, ...]) -> bool:
    vendor, product = (int(_attribute(device, key) or "0", 16) for key in ("idVendor", "idProduct"))
    return vendor == _MICROSOFT and product in products


def _attribute(device: Path, name: str) -> str:
    try:
        return (device / name).read_text(encoding="utf-8", errors="replace").strip()
    except OSError:  # it has no such attribute, or has just been unplugged
        return ""
