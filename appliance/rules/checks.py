"""Mistakes in rules that no one table shows."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from appliance.core.errors import ApplianceError
from appliance.core.names import POINT, PRESENCE, VACANCY, suggestion
from appliance.devices.settings import DeviceSettings, Problem
from appliance.rules.conditions import STATES
from appliance.rules.settings import TARGET, RuleSettings, ZoneSettings


@dataclass(frozen=True, slots=True)
class RuleChecker:
    """None stands for what has errors of its own."""

    devices: Mapping[str, DeviceSettings | None]
    zones: Mapping[str, ZoneSettings | None]
    scenes: Mapping[str, Mapping[str, str] | None]
    gestures: Collection[str] | None
    has_broker: bool

    def problems(self, rules: Sequence[RuleSettings | None]) -> Iterator[Problem]:
        for name, zone in self.zones.items():
            if zone:
                yield from _under(("zones", name), self._zone(zone))
        for name, scene in self.scenes.items():
            yield from _under(("scenes", name), self._commands(scene or {}))
        for index, rule in enumerate(rules):
            if rule:
                for check in self._names, self._keys, self._effects, self._pointing:
                    yield from _under(("rules", index), check(rule))

    def _zone(self, zone: ZoneSettings) -> Iterator[Problem]:
        if zone.occupancy_topic and not self.has_broker:
            yield ("occupancy_topic",), "a sensor's topic needs a broker; add an [mqtt] table"
        if zone.occupancy_topic and zone.ignore:
            yield ("occupancy_topic",), "an ignored zone is never occupied; remove one of the two"
        if zone.occupancy_key and not zone.occupancy_topic:
            yield ("occupancy_key",), "there is no sensor to read; add occupancy_topic"

    def _names(self, rule: RuleSettings) -> Iterator[Problem]:
        if self.gestures is not None:
            for key, word, known in (
                ("when", rule.when, [*self.gestures, POINT, PRESENCE, VACANCY]),
                ("armed_by", rule.armed_by, [*self.gestures, POINT]),
            ):
                if word and word not in known:
                    yield (key,), f'the model has no gesture "{word}"; {suggestion(word, known)}'
        for key, word, named in ("zone", rule.zone, self.zones), ("scene", rule.scene, self.scenes):
            if word and word not in named:
                yield (key,), _unknown(key, word, named)
        if (zone := self.zones.get(rule.zone or "")) and zone.ignore:
            yield ("zone",), f'"{rule.zone}" is ignored, so this never fires; choose another zone'
        for name, state in rule.only_if.items():
            if name not in self.devices:
                yield ("only_if", name), _unknown("device", name, self.devices)
            elif (device := self.devices[name]) and not device.abilities.has_state:
                yield ("only_if", name), "it has no state, so this never holds; name another device"
            elif state.strip().casefold() not in STATES:
                yield ("only_if", name), f'"{state}" is not a state; {suggestion(state, STATES)}'

    def _keys(self, rule: RuleSettings) -> Iterator[Problem]:
        on_gesture = rule.when not in (PRESENCE, VACANCY)
        if not rule.do and not rule.scene:
            yield ("do",), "it is missing; add do = ..., or scene = ..."
        if rule.armed_by and not on_gesture:
            yield ("armed_by",), f"a rule on {rule.when} cannot be armed; remove armed_by"
        if "armed_for" in rule.model_fields_set and not rule.armed_by:
            yield ("armed_for",), "nothing arms this rule; add armed_by, or remove armed_for"
        if "empty_for" in rule.model_fields_set and on_gesture:
            yield ("empty_for",), "this is for rules on presence or vacancy; remove it"

    def _effects(self, rule: RuleSettings) -> Iterator[Problem]:
        yield from _under(("do",), self._commands(rule.do))
        for name in rule.commands(self.scenes):
            device = self.devices.get(name)
            if rule.when == PRESENCE and device and device.abilities.moves:
                key = ("do", name) if name in rule.do else ("scene",)
                yield key, "nothing moves unasked while someone is in view; use a gesture"

    def _pointing(self, rule: RuleSettings) -> Iterator[Problem]:
        if POINT not in (rule.when, rule.armed_by):
            if TARGET in rule.do:
                yield ("do", TARGET), f'nothing is pointed at; set when or armed_by to "{POINT}"'
            return
        if POINT in (self.gestures or ()):  # it was taught before the name had a meaning
            if TARGET in rule.do:
                yield (
                    ("do", TARGET),
                    f'the model has a gesture "{POINT}" of its own; forget it first',
                )
            return
        placed = [device for device in self.devices.values() if not device or device.at]
        if not placed:
            key = "when" if rule.when == POINT else "armed_by"
            yield (key,), "no device has a place to point at; give one at = [x, y, height]"
        elif TARGET in rule.do:
            refusals = [device and _refusal(device, rule.do[TARGET]) for device in placed]
            if all(refusals):
                yield ("do", TARGET), f"no device with a place takes this: {refusals[0]}"

    def _commands(self, commands: Mapping[str, str]) -> Iterator[Problem]:
        for name, text in commands.items():
            if name not in self.devices and name != TARGET:
                yield (name,), _unknown("device", name, self.devices)
            elif (device := self.devices.get(name)) and (refusal := _refusal(device, text)):
                yield (name,), refusal


def _refusal(device: DeviceSettings, text: str) -> str | None:
    try:
        device.abilities.parse(text)
    except ApplianceError as error:
        return str(error)
    return None


def _unknown(kind: str, name: str, known: Collection[str]) -> str:
    return f'there is no {kind} "{name}"; {suggestion(name, known)}'


def _under(key: tuple[str | int, ...], problems: Iterator[Problem]) -> Iterator[Problem]:
    return (((*key, *inner), text) for inner, text in problems)
