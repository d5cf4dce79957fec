"""The [web] table of config.toml."""

import ipaddress
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from appliance.core.settings import Settings


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.casefold() == "localhost"


class WebSettings(Settings):
    enabled: bool = True
    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8470  # 0 takes any free port
    certificate: Path | None = None
    key: Path | None = None
    token_file: Path | None = None  # default: one that the daemon makes, in the state folder
    hostnames: tuple[str, ...] = ()  # names it may be opened by, besides this machine's own

    @model_validator(mode="after")
    def _closed_to_strangers(self) -> Self:
        if (self.certificate is None) != (self.key is None):
            raise ValueError("HTTPS needs both certificate and key; set both or neither")
        if not is_loopback(self.host) and self.certificate is None:
            raise ValueError(
                f'host "{self.host}" opens the page to the network, which needs HTTPS; set '
                "certificate and key (`scripts/install --open-page` makes them), or use "
                'host = "127.0.0.1"'
            )
        return self
