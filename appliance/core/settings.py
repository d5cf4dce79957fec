"""What every table of config.toml is built from."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

from appliance.core.names import NAME_PATTERN

Name = Annotated[str, StringConstraints(pattern=f"^{NAME_PATTERN}$")]


class Settings(BaseModel):
    """A frozen table in which an unread key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
