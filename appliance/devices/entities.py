"""The Home Assistant entities that several kinds of device appear as."""

from collections.abc import Callable

from appliance.devices.actions import FULL, Abilities
from appliance.devices.device import Entity

ON_OFF = {"payload_on": "on", "payload_off": "off"}
# A state that is not known is cleared from the broker. Home Assistant's word for it is None.
OR_UNKNOWN = "{{ value or 'None' }}"


def commanded(platform: str, topic: Callable[[str], str]) -> Entity:
    template = "state_value_template" if platform == "light" else "value_template"
    topics = {"command_topic": topic("set"), "state_topic": topic("state")}
    return {"platform": platform, template: OR_UNKNOWN, **topics}


def light(topic: Callable[[str], str], abilities: Abilities) -> Entity:
    entity = commanded("light", topic) | ON_OFF
    if not abilities.no_levels:
        entity["brightness_state_topic"] = topic("level")
        entity["brightness_command_topic"] = topic("set")
        entity["brightness_scale"] = FULL
    return entity


def cover(topic: Callable[[str], str], abilities: Abilities) -> Entity:
    entity = commanded("cover", topic)
    if not abilities.no_levels:
        entity |= {"position_topic": topic("level"), "set_position_topic": topic("set")}
    return entity
