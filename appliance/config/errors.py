"""Pydantic's findings, reworded as a key of config.toml, a cause and a remedy."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from appliance.core.errors import ApplianceError
from appliance.core.names import NAME_PATTERN, NAME_RULE, suggestion
from appliance.devices.settings import Problem

Key = tuple[str | int, ...]
MAX_LISTED = 100
_TAGS = ("type", "source")  # the keys that choose a table's kind
_WANTED = {
    "bool": "write true or false",
    "int": "write a whole number",
    "float": "write a number, with a point for decimals",
    "finite": "write a number",
    "string": "write text, in quotes",
    "path": "write a path, in quotes",
    "tuple": "write a list, in [brackets]",
}
_BOUNDS = {"ge": "{:g} or more", "le": "{:g} or less", "gt": "more than {:g}", "lt": "under {:g}"}


class ConfigError(ApplianceError):
    """Trying again cannot help until someone has edited the file."""


def listed(path: Path, problems: Iterable[Problem]) -> ConfigError:
    lines = [f"  {_written(key)}: {text}" for key, text in problems]
    count = f"{len(lines)} mistake{'s' * (len(lines) > 1)}"
    return ConfigError("\n".join([f"{path} has {count}:", *lines[:MAX_LISTED]]))


def explained(error: ValidationError, root: type[BaseModel]) -> Iterator[Problem]:
    found = [(details, *_located(details["loc"], root)) for details in error.errors()]
    unknown = [
        (key, _unknown(str(key[-1]), tables[0], root))
        for details, key, tables in found
        if details["type"] == "extra_forbidden"
    ]
    yield from unknown
    for details, key, _ in found:
        if details["type"] == "union_tag_not_found" or details["type"] == "union_tag_invalid":
            yield _bad_kind(details, key, _located((*details["loc"], ""), root)[1])
        elif details["type"] == "missing" and isinstance(details["loc"][-1], int):
            yield key, "the list is too short; see its form in the docs"
        elif details["type"] == "missing":
            # A misspelt key is one mistake, not two.
            if not any(at[:-1] == key[:-1] and f'"{key[-1]}"?' in text for at, text in unknown):
                yield key, f"it is missing; add {key[-1]} = ..."
        elif details["type"] != "extra_forbidden":
            yield key, _bad_value(details, key)


def _located(loc: Key, root: type[BaseModel]) -> tuple[Key, list[type[BaseModel]]]:
    """The key as the user wrote it, and the kinds of table that its last part may stand in."""
    key: list[str | int] = []
    tables, inner, in_collection = [root], [root], False
    for part in loc:
        tables = inner
        if in_collection:
            in_collection = False
        elif len(tables) > 1 and (kind := [table for table in tables if _tag(table)[1] == part]):
            inner = kind
            continue
        elif field := tables and tables[0].model_fields.get(str(part)):
            inner = list(_tables_in(field.annotation))
            in_collection = getattr(field.annotation, "__origin__", None) in (dict, tuple)
        elif not tables or part == "[key]":
            continue
        key.append(part)
    return tuple(key), tables


def _tables_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if arguments := get_args(annotation):
        for argument in arguments:
            yield from _tables_in(argument)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation


def _tag(table: type[BaseModel]) -> tuple[str, str]:
    key = next(key for key in _TAGS if key in table.model_fields)
    return key, get_args(table.model_fields[key].annotation)[0]


def _unknown(word: str, table: type[BaseModel], root: type[BaseModel]) -> str:
    if word == "sensitivity":
        return "it does not belong here; put it in [gestures.NAME], or above the first [table]"
    if word in root.model_fields and word.removesuffix("s") not in table.model_fields:
        return "it does not belong in this table; move it up, above the first [table]"
    return f"unknown key; {suggestion(word, table.model_fields)}"


def _bad_kind(details: ErrorDetails, key: Key, tables: list[type[BaseModel]]) -> Problem:
    tag, kinds = _tag(tables[0])[0], [_tag(table)[1] for table in tables]
    if (given := details["input"].get(tag) if isinstance(details["input"], dict) else None) is None:
        return (*key, tag), f"it is missing; add {tag} = one of: {', '.join(kinds)}"
    return (*key, tag), f'there is no {tag} "{given}"; {suggestion(str(given), kinds)}'


def _bad_value(details: ErrorDetails, key: Key) -> str:
    kind, context, given = details["type"], details.get("ctx", {}), details["input"]
    if kind == "value_error":
        return str(context["error"])
    if key == ("version",):
        return f"format {given} is unknown; upgrade the appliance"
    if kind == "tuple_type" and len(key) == 1:
        return f"it is not a list of tables; begin each with [[{key[-1]}]]"
    if kind in ("dict_type", "model_type", "model_attributes_type"):
        return f"it is not a table; write {_table_form(key)}"
    if key[0] == "scenes" and isinstance(given, dict) and given:
        return 'a scene holds its commands directly; write lamp = "on"'
    if kind.endswith("too_short"):
        return "it is empty; fill it in"
    shown = "the value" if key[-1] == "url" else f"{given!r:.60}"  # a URL may hold a password
    if NAME_PATTERN in context.get("pattern", ""):
        return f"{shown} is not a name; {NAME_RULE}"
    if bound := next((name for name in _BOUNDS if name in context), None):
        return f"{shown} is out of range; write {_BOUNDS[bound].format(context[bound])}"
    return f"{shown} does not fit; {_WANTED.get(kind.split('_')[0], details['msg'].lower())}"


def _table_form(key: Key) -> str:
    if key[0] == "rules":
        forms = {"do": 'do = { lamp = "toggle" }', "only_if": 'only_if = { projector = "on" }'}
        return forms.get(str(key[-1]), "[[rules]] above its keys")
    named = key[0] in ("cameras", "boards", "devices", "zones", "scenes", "gestures")
    return f"[{key[0]}{'.NAME' * named}] above its keys"


def _written(key: Key) -> str:
    """devices.lamp.pin, or rules[1].when: people count rules from one."""
    parts = (
        f"[{part + 1}]"
        if isinstance(part, int)
        else f".{part}"
        if re.fullmatch(NAME_PATTERN, part)
        else f".{part!r}"
        for part in key
    )
    return "".join(parts).lstrip(".")
