"""The keys that the kinds of device on the broker share."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from appliance.core.names import suggestion
from appliance.devices.device import Entity, KindSettings, Neighbours, Problem, Text
from appliance.devices.remote.presets import PRESETS


def _topic(topic: str) -> str:
    if not topic.isprintable() or not 0 < len(topic) <= 1000 or {"+", "#"} & set(topic):
        raise ValueError("not a single MQTT topic; give the whole topic, without + or #")
    return topic


Topic = Annotated[str, AfterValidator(_topic)]
# One key of a JSON report, or several to try in turn.
ReportKeys = Annotated[
    tuple[Annotated[str, Field(min_length=1)], ...],
    BeforeValidator(lambda keys: keys if isinstance(keys, list | tuple) else [keys]),
]


class RemoteSettings(KindSettings):
    preset: str | None = None
    id: Text | None = None  # its name there
    channel: Text | None = None
    base_topic: Topic | None = None
    topic: Topic

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, table: Any) -> Any:
        """What the table says itself stands."""
        if not isinstance(table, dict):
            return table
        table = {key: value for key, value in table.items() if value is not None}
        if "preset" not in table:
            if {"id", "channel", "base_topic"} & table.keys():
                raise ValueError("id, channel and base_topic are for a preset; add preset = ...")
            return table
        name, kind = str(table["preset"]).casefold(), table.get("type")
        if name not in PRESETS:
            raise ValueError(f"there is no preset {name!r:.60}; {suggestion(name, PRESETS)}")
        if "id" not in table:
            raise ValueError(f"the preset needs the name that it has in {name}; add id = ...")
        if (keys := PRESETS[name](_topic(str(table["id"])), table).get(str(kind))) is None:
            raise ValueError(f"{name} has no preset for a {kind}; remove it, and give topic")
        if "base_topic" in table and name != "zigbee2mqtt":
            raise ValueError("base_topic is only for zigbee2mqtt; give the topics themselves")
        # Tasmota's relay 0 is all of them.
        first = {"tasmota": 1, "shelly": 0}.get(name)
        channel = str(table.get("channel", first))
        if first is not None and not (channel.isdecimal() and int(channel) >= first):
            raise ValueError(f"{channel!r:.60} is no channel of {name}; give {first} or more")
        if kind == "number" and isinstance(table.get("state_key"), list):
            raise ValueError("the preset sets the field that it reads; give one state_key")
        return keys | table | {"preset": name}

    @property
    def command_topics(self) -> set[str]:
        return {self.topic}

    def problems(self, name: str, others: Neighbours) -> Iterator[Problem]:
        if not others.has_broker:
            yield ("type",), "this type of device needs a broker; add an [mqtt] table"
        for other, it in others.devices.items():
            unguarded = it and it.abilities.moves and not self.abilities.moves
            if unguarded and isinstance(it, RemoteSettings) and self._reaches(it):
                key = "id" if self.preset else "topic"
                yield (key,), f'it would drive "{other}", which moves, unguarded; name another'

    def _reaches(self, other: "RemoteSettings") -> bool:
        # A button or a number may be one of a cover's settings.
        return (
            bool(self.preset)
            and "on" in self.abilities.words
            and all(
                getattr(self, key) == getattr(other, key) for key in ("preset", "id", "channel")
            )
        )


class CommandedSettings(RemoteSettings):
    # Each preset's devices have their own way into Home Assistant, and would show twice.
    home_assistant: bool | None = None

    @abstractmethod
    def _entities(self, topic: Callable[[str], str]) -> dict[str, Entity]: ...

    def entities(self, topic: Callable[[str], str]) -> dict[str, Entity]:
        wanted = not self.preset if self.home_assistant is None else self.home_assistant
        return self._entities(topic) if wanted else {}


class ReportingSettings(CommandedSettings):
    state_topic: Topic | None = None
    availability_topic: Topic | None = None
    query_topic: Topic | None = None  # where it is asked to report
    query: Text = ""

    @property
    def heard_topics(self) -> set[str]:
        return {topic for topic in (self.state_topic, self.availability_topic) if topic}


def lacks_place(key: str, payload: str | None, *places: str) -> Iterator[Problem]:
    if payload is not None and not any(place in payload for place in places):
        yield (key,), f"the payload has no place for the number; put {' or '.join(places)} there"
