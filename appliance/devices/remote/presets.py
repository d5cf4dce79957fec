"""The keys that a preset fills in, for each type of device. docs/devices.md names the sources."""

import json
from collections.abc import Callable, Mapping
from typing import Any

Keys = dict[str, Any]
_COLOURS = {"listening": "0000FF", "done": "00FF00", "failed": "FF0000"}


def _json(key: str, value: str) -> str:
    """An object of one key, whose value is given as JSON or as a {place} for a number."""
    return f"{{{json.dumps(key)}: {value}}}"


def zigbee2mqtt(name: str, table: Mapping[str, Any]) -> dict[str, Keys]:
    base = f"{table.get('base_topic') or 'zigbee2mqtt'}/{name}"
    end = f"_{table['channel']}" if "channel" in table else ""
    state, level, position, colour = (
        key + end for key in ("state", "brightness", "position", "color_temp")
    )
    on, off = (_json(state, f'"{word}"') for word in ("ON", "OFF"))
    told = {"topic": f"{base}/set"}
    heard = told | {"state_topic": base, "availability_topic": f"{base}/availability"}
    asked = heard | {"query_topic": f"{base}/get"}
    switch = asked | {"on": on, "off": off, "state_key": state, "query": _json(state, '""')}
    value = str(table.get("state_key"))
    coloured = {
        sign: json.dumps({state: "ON", f"color{end}": {"hex": f"#{rgb}"}, "transition": 0})
        for sign, rgb in _COLOURS.items()
    }
    return {
        "switch": switch,
        "mqtt": switch
        | {"dim": f"{on[:-1]}, {_json(level, '{level}')[1:]}", "dim_scale": 254}
        | {"level_key": level, "color_temp": _json(colour, "{mired}"), "color_temp_key": colour},
        # Many covers cannot be asked, and the position that is echoed at once is only the target.
        "cover": heard
        | {word: _json(state, f'"{word.upper()}"') for word in ("open", "close", "stop")}
        | {"position": _json(position, "{position}"), "position_key": position},
        "number": asked | {"payload": _json(value, "{value}"), "query": _json(value, '""')},
        "button": told,
        "mqtt_status": told | coloured | {"off": json.dumps({state: "OFF", "transition": 0})},
    }


def tasmota(name: str, table: Mapping[str, Any]) -> dict[str, Keys]:
    command, n = f"cmnd/{name}/", table.get("channel", 1)
    heard = {"state_topic": f"stat/{name}/RESULT", "availability_topic": f"tele/{name}/LWT"}
    power, shutter = f"{command}POWER{n}", f"{command}ShutterPosition{n}"
    value = f"{command}{table.get('state_key')}"
    # A device with one relay leaves the number out of its answers.
    switch = heard | {"topic": power, "state_key": [f"POWER{n}", "POWER"]}
    return {
        "switch": switch | {"query_topic": power},
        "mqtt": switch
        | {"dim_topic": f"{command}Dimmer", "dim": "{level}", "level_key": "Dimmer"}
        | {"color_temp_topic": f"{command}CT", "color_temp": "{mired}", "color_temp_key": "CT"}
        | {"query_topic": f"{command}State"},
        "cover": heard
        | {"topic": shutter, "open": "UP", "close": "DOWN", "position": "{position}"}
        | {"position_key": f"Shutter{n}.Position", "motion_key": f"Shutter{n}.Direction"}
        | {"query_topic": shutter},
        "number": heard | {"topic": value, "query_topic": value},
        "button": {"topic": f"{command}Backlog"},
        "mqtt_status": {"topic": power, "show_topic": f"{command}Color", **_COLOURS},
    }


def shelly(name: str, table: Mapping[str, Any]) -> dict[str, Keys]:
    """The second generation and later."""

    def component(kind: str) -> Keys:
        part = f"{kind}:{table.get('channel', 0)}"
        command = f"{name}/command/{part}"
        heard = {"state_topic": f"{name}/status/{part}", "availability_topic": f"{name}/online"}
        return heard | {"topic": command, "query_topic": command, "query": "status_update"}

    return {
        "switch": component("switch") | {"on": "on", "off": "off", "state_key": "output"},
        "mqtt": component("light")
        | {"on": "set,true", "off": "set,false", "dim": "set,true,{level}"}
        | {"state_key": "output", "level_key": "brightness"},
        "cover": component("cover")
        | {word: word for word in ("open", "close", "stop")}
        | {"position": "pos,{position}", "position_key": "current_pos", "motion_key": "state"},
        "button": {"topic": f"{name}/rpc"},
        "mqtt_status": {"topic": component("switch")["topic"], "off": "off"}
        | dict.fromkeys(_COLOURS, "on"),
    }


PRESETS: dict[str, Callable[[str, Mapping[str, Any]], dict[str, Keys]]] = {
    preset.__name__: preset for preset in (zigbee2mqtt, tasmota, shelly)
}
