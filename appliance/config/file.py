"""config.toml as typed, frozen objects. Every mistake in it is reported at once."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import Field, TypeAdapter, ValidationError

from appliance.cameras import settings as cameras
from appliance.cameras.settings import CameraSettings
from appliance.config.errors import ConfigError, explained, listed
from appliance.config.models import open_model
from appliance.config.web import WebSettings
from appliance.core.errors import ApplianceError
from appliance.core.names import suggestion
from appliance.core.resources import BUNDLED, SHIPPED_MODEL
from appliance.core.settings import Name, Settings
from appliance.devices import settings as control
from appliance.devices.settings import Problem
from appliance.mqtt.settings import MqttSettings
from appliance.mqtt.topics import Topics
from appliance.recognition.detector import DEFAULT_SENSITIVITY
from appliance.recognition.model import Model
from appliance.recognition.pipeline import Pipeline
from appliance.rules.checks import RuleChecker
from appliance.rules.settings import RoomSettings, RuleSettings, Scene, ZoneSettings

MAX_BYTES = 1024 * 1024  # a thousand rules take 100 kB
INSTALLED = Path("/etc/gesture-appliance/config.toml")
INSTALLED_STATE = Path("/var/lib/gesture-appliance")
SAMPLE = BUNDLED / "config.toml"
_PATH_KEYS = {"model", "state_dir", "file", "password_file", "ca_file"}
_PATH_KEYS |= {"certificate", "key", "token_file"}


Sensitivity = Annotated[float, Field(ge=0, le=1)]


class GestureSettings(Settings):
    sensitivity: Sensitivity


class Config(RoomSettings):
    """Its paths are absolute."""

    version: Annotated[int, Field(ge=1, le=1)] = 1  # of this file's format
    name: Name
    state_dir: Path | None = None
    model: Path = SHIPPED_MODEL
    sensitivity: Sensitivity = DEFAULT_SENSITIVITY
    gestures: dict[Name, GestureSettings] = Field(default_factory=dict)
    keep_features: bool = False  # of a trial's events, to teach the model that they were none
    mqtt: MqttSettings | None = None
    web: WebSettings = WebSettings()
    cameras: dict[Name, CameraSettings] = Field(default_factory=dict)

    @property
    def state_folder(self) -> Path:
        if self.state_dir:
            return self.state_dir
        if folders := os.environ.get("STATE_DIRECTORY"):
            return Path(folders.split(":")[0])
        return platformdirs.user_state_path("gesture-appliance", appauthor=False) / self.name

    def sensitivities(self, model: Model) -> dict[str, float]:
        """For each of its gestures."""
        return {name: self.gestures.get(name, self).sensitivity for name in model.gestures}

    def tune(self, pipeline: Pipeline) -> None:
        """Give it this room's sensitivities and origin."""
        own = {name: gesture.sensitivity for name, gesture in self.gestures.items()}
        pipeline.recognizer.tune(self.sensitivity, own)
        pipeline.fusion.first_camera = next(iter(self.cameras), None)


@dataclass(frozen=True, slots=True, eq=False)
class Loaded:
    config: Config
    model: Model


def default_path() -> Path:
    """The installed service's config, unless there is none."""
    return INSTALLED if INSTALLED.parent.is_dir() else Path("config.toml")


def load(path: Path) -> Loaded:
    """The config and its model. Raises one ApplianceError that lists every mistake."""
    return parse(_read(path), path)


def parse(text: str, path: Path) -> Loaded:
    """As `load` would if the file at `path` held this text."""
    data = _tables(text, path)
    model, problems = None, list[Problem]()
    if isinstance(model_path := data.get("model", SHIPPED_MODEL), Path) and _is_file(model_path):
        try:
            model = open_model(model_path)
        except (ApplianceError, OSError) as error:
            problems.append((("model",), str(error)))
    config = _validated(data, path, model, problems)
    return Loaded(config, model or open_model(config.model))


def load_without_model(path: Path) -> Config:
    """For commands that only use the cameras: the rules' gestures go unchecked."""
    return _validated(_tables(_read(path), path), path, None, [])


def named_files(path: Path) -> Iterator[tuple[tuple[str, ...], Path]]:
    """Each key of a config that names a file, and that file."""
    for where, table in _tables_with_paths(_tables(_read(path), path)):
        for key in sorted(_PATH_KEYS & table.keys() - {"state_dir"}):
            yield (*where, key), table[key]


def state_folder_of(text: str, path: Path) -> Path:
    """Whatever else is wrong with the config."""
    data = _tables(text, path)
    keys: dict[str, Any] = {key: data[key] for key in ("name", "state_dir") if key in data}
    return _validated(keys, path, None, []).state_folder


def _read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ConfigError(
            f"{path}: {error.strerror}; name a config with --config ({SAMPLE} is a sample)"
        ) from None
    except UnicodeError:
        raise ConfigError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def _tables(text: str, path: Path) -> dict[str, Any]:
    if len(text) > MAX_BYTES:
        raise ConfigError(f"{path} is over {MAX_BYTES} bytes; check that it is the config")
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ConfigError(
            f"{path} is not valid TOML: {error}; write each key once, as key = value, with text "
            "in straight quotes (single ones round a \\), decimals with a point, true or false, "
            '"@target" in quotes, '
            "and plain spaces, not the no-break ones of web pages"
        ) from None
    if path.absolute() == INSTALLED and "STATE_DIRECTORY" not in os.environ:
        data.setdefault("state_dir", INSTALLED_STATE)  # for commands run beside the service
    for _, table in _tables_with_paths(data):
        for key in _PATH_KEYS & table.keys():
            if isinstance(table[key], str) and table[key].isprintable():
                table[key] = path.absolute().parent / os.path.expanduser(table[key])  # noqa: PTH111
    return data


def _tables_with_paths(data: dict[str, Any]) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    tables = {(): data, ("mqtt",): data.get("mqtt"), ("web",): data.get("web")}
    tables |= {("cameras", name): table for name, table in _named(data, "cameras").items()}
    return ((key, table) for key, table in tables.items() if isinstance(table, dict))


def _validated(
    data: dict[str, Any], path: Path, model: Model | None, problems: list[Problem]
) -> Config:
    problems += [*_missing_files(data), *_across_tables(data, model)]
    try:
        config = Config.model_validate(data)
    except ValidationError as error:
        raise listed(path, [*explained(error, Config), *problems]) from None
    if problems:
        raise listed(path, problems)
    return config


def _missing_files(data: dict[str, Any]) -> Iterator[Problem]:
    for where, table in _tables_with_paths(data):
        for key in sorted(_PATH_KEYS & table.keys()):
            if isinstance(file := table[key], str):
                yield (*where, key), "the path holds a control character; put it in single quotes"
            elif isinstance(file, Path) and key != "state_dir" and not _is_file(file):
                yield (*where, key), f"cannot read {file}; check the path and its permissions"


def _across_tables(data: dict[str, Any], model: Model | None) -> Iterator[Problem]:
    """Checks whichever tables are sound, so that no mistake hides behind another."""
    has_broker = "mqtt" in data
    rules = data["rules"] if isinstance(data.get("rules"), list) else []
    devices = _sound(control.DeviceSettings, _named(data, "devices"))
    yield from cameras.problems(_sound(CameraSettings, _named(data, "cameras")), has_broker)
    boards = _sound(control.BoardSettings, _named(data, "boards"))
    yield from control.problems(boards, devices, has_broker)
    zones = _sound(ZoneSettings, _named(data, "zones"))
    scenes = _sound(Scene, _named(data, "scenes"))
    checker = RuleChecker(devices, zones, scenes, model.gestures if model else None, has_broker)
    yield from checker.problems(list(_sound(RuleSettings, dict(enumerate(rules))).values()))
    for name in _named(data, "gestures"):
        if model and name not in model.gestures:
            yield (
                ("gestures", name),
                f"the model has no such gesture; {suggestion(name, model.gestures)}",
            )
    own_topics = Topics(str(data.get("name")))("")
    for name, device in devices.items():
        if device and any(topic.startswith(own_topics) for topic in device.command_topics):
            yield ("devices", name, "topic"), "it would command itself; give the device's own topic"
    mqtt = _sound(MqttSettings, {"mqtt": data.get("mqtt")})["mqtt"]
    for key, read in (
        ("password_file", MqttSettings.password),
        ("ca_file", MqttSettings.tls_context),
    ):
        if mqtt and (file := getattr(mqtt, key)) and _is_file(file):
            try:
                read(mqtt)
            except ApplianceError as error:
                yield ("mqtt", key), str(error)


def _sound(kind: Any, tables: dict[Any, Any]) -> dict[Any, Any]:
    """Each table as settings, less its unknown keys; None if it has other mistakes."""
    found = dict.fromkeys(tables)
    validate = TypeAdapter(kind).validate_python if tables else None
    for name, table in tables.items():
        with suppress(ValidationError):
            found[name] = validate and validate(table, extra="ignore")
    return found


def _named(data: dict[str, Any], key: str) -> dict[str, Any]:
    return tables if isinstance(tables := data.get(key), dict) else {}


def _is_file(path: Path) -> bool:
    return os.access(path, os.R_OK) and path.is_file()
