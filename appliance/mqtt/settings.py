"""The [mqtt] table of config.toml."""

import os
import ssl
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from appliance.core.errors import ApplianceError
from appliance.core.settings import Name, Settings

CREDENTIAL = "mqtt-password"  # the name in the unit's LoadCredential=


class MqttSettings(Settings):
    host: Annotated[str, Field(min_length=1, max_length=253)] = "localhost"
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    username: Annotated[str, Field(min_length=1, max_length=1000)] | None = None
    password_file: Path | None = None
    tls: bool = False
    ca_file: Path | None = None
    discovery: bool = True
    discovery_prefix: Name = "homeassistant"

    @model_validator(mode="before")
    @classmethod
    def _no_password_in_the_open(cls, table: object) -> object:
        if isinstance(table, dict) and "password" in table:
            raise ValueError(
                "a password does not belong in this file, which others may read; "
                "put it in a file of its own and set password_file"
            )
        return table

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if "/" in self.host or "@" in self.host or self.host.count(":") == 1:
            raise ValueError("host is a bare name or address; set port, tls and username apart")
        if self.password_file and not self.username:
            raise ValueError("password_file needs a username; set both or neither")
        if self.ca_file and not self.tls:
            raise ValueError("ca_file is of no use without TLS; set tls = true")
        return self

    @property
    def address(self) -> tuple[str, int]:
        return self.host, self.port or (8883 if self.tls else 1883)

    def password(self) -> str | None:
        """From password_file, else from systemd's credential."""
        path = self.password_file
        if path is None and (folder := os.environ.get("CREDENTIALS_DIRECTORY")):
            path = next(Path(folder).glob(CREDENTIAL), None)
        if path is None:
            return None
        try:
            return path.read_text(encoding="utf-8-sig").rstrip("\r\n")
        except OSError as error:
            raise ApplianceError(f"{path}: {error.strerror}; check mqtt.password_file") from None
        except UnicodeError:
            raise ApplianceError(f"{path} is not UTF-8 text; save it as UTF-8") from None

    def tls_context(self) -> ssl.SSLContext | None:
        """Always checks the broker's certificate and name."""
        try:
            return ssl.create_default_context(cafile=self.ca_file) if self.tls else None
        except OSError as error:
            raise ApplianceError(
                f"{self.ca_file}: {error.strerror}; set mqtt.ca_file to a PEM certificate"
            ) from None
