"""The part of scripts/install that writes config.toml. What is there already is kept."""

import os
import secrets
import socket
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import tomlkit
from tomlkit.exceptions import TOMLKitError

from appliance.cameras.usb import UsbKinect, list_kinects, list_realsenses
from appliance.config import file as config
from appliance.config.web import WebSettings
from appliance.core.errors import ApplianceError
from appliance.core.storage import replacing

_CAMERA_NAMES = ("front", "left", "right")
_CERTIFICATE_DAYS = 825  # Apple's devices accept none that lasts longer


def first_config(
    kinects: Sequence[UsbKinect], wanted: Iterable[str] = (), realsense: bool = False
) -> tomlkit.TOMLDocument:
    """The sample, with the cameras that are plugged in. A lone one needs no serial number."""
    text = config.SAMPLE.read_text(encoding="utf-8")
    for key in wanted:  # so that it is set in the place where the sample shows it
        text = text.replace(f"\n# {key} =", f"\n{key} =")
    document = tomlkit.parse(text)
    cameras = _table(document, "cameras")
    for name in _CAMERA_NAMES[max(len(kinects), 1) :]:
        del cameras[name]
    for index, kinect in enumerate(kinects or [None]):
        name = _CAMERA_NAMES[index] if index < len(_CAMERA_NAMES) else f"camera{index + 1}"
        camera = cameras.setdefault(name, {"source": "kinect"})
        camera.pop("serial", None)
        if kinect and len(kinects) > 1:
            camera.update(tomlkit.parse(kinect.setting).unwrap())
    if realsense:
        name = "realsense" if kinects else _CAMERA_NAMES[0]
        cameras.setdefault(name, {})["source"] = "realsense"
    return document


def set_broker(document: tomlkit.TOMLDocument, address: str, login: dict[str, object]) -> None:
    """The old broker's login goes, so that it is never sent to the new one."""
    host, _, port = address.rpartition(":")
    if not port.isdecimal() or (":" in host and not host.startswith("[")):
        host, port = address, ""
    table = _table(document, "mqtt")
    for key, value in {"host": host.strip("[]"), "port": port and int(port), **login}.items():
        if value:
            table[key] = value
        else:
            table.pop(key, None)


def open_page(document: tomlkit.TOMLDocument, folder: Path) -> None:
    table = _table(document, "web")
    table["host"] = "0.0.0.0"
    token = folder / table.setdefault("token_file", "page-token")
    certificate = folder / table.setdefault("certificate", "page-certificate.pem")
    key = folder / table.setdefault("key", "page-key.pem")
    if not token.exists():
        with replacing(token) as file:
            file.write(f"{secrets.token_hex(16)}\n".encode())
    host = socket.gethostname()
    if not certificate.exists():
        request = (
            f"openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 "
            f"-days {_CERTIFICATE_DAYS} -subj /CN=gesture-appliance "
            f"-addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth "
            f"-addext subjectAltName=DNS:{host},DNS:{host}.local,DNS:localhost"
        ).split()
        subprocess.run(
            [*request, "-keyout", key, "-out", certificate], check=True, capture_output=True
        )
    port = table.get("port", WebSettings().port)
    click.echo(f"The page is at https://{host}:{port}/ and its token is in {token}")


def _table(document: tomlkit.TOMLDocument, key: str) -> tomlkit.items.Table:
    table: tomlkit.items.Table = document.setdefault(key, tomlkit.table())
    return table


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--name")
@click.option("--broker")
@click.option("--username")
@click.option("--password-file")
@click.option("--ca-file")
@click.option("--tls", is_flag=True)
@click.option("--open-page", "page", is_flag=True)
def main(path: Path, name: str | None, broker: str | None, page: bool, **login: object) -> None:
    os.umask(0o077)
    try:
        if path.exists():
            document = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
        else:
            wanted = [key for key in login if login[key]]
            document = first_config(list_kinects(), wanted, bool(list_realsenses()))
        if name:
            document["name"] = name
        if broker:
            set_broker(document, broker, login)
        if page:
            open_page(document, path.parent)
        text = tomlkit.dumps(document)
        config.parse(text, path)
    except (TOMLKitError, UnicodeError) as error:
        raise click.ClickException(f"{path} is not valid TOML ({error}); mend it") from None
    except ApplianceError as error:
        raise click.ClickException(str(error)) from None
    with replacing(path) as file:
        file.write(text.encode())


if __name__ == "__main__":
    main()
