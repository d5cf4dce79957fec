"""Changes to the text of config.toml that leave its comments and layout as they are.

tomlkit is given one table at a time: of a whole file, it would gather scattered [[rules]] in one
place and so part them from their comments.
"""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import tomlkit

from appliance.core.errors import ApplianceError
from appliance.rules.settings import RuleSettings

Key = tuple[str | int, ...]  # such as ("zones", "desk", "polygon")

_CLOSING_COMMENTS = re.compile(r"^(?:[ \t]*(?:#.*)?\n)*\Z", re.MULTILINE)


def rules_in(text: str) -> list[RuleSettings]:
    return [RuleSettings.model_validate(rule) for rule in tomllib.loads(text).get("rules", [])]


def with_rule(text: str, rule: RuleSettings) -> str:
    top, *tables = _pieces(text)
    document = tomlkit.parse(top)
    keys = rule.model_dump(exclude_defaults=True)
    keys["do"] = keys.pop("do", None)  # it reads best last
    table = tomlkit.inline_table() if "rules" in document else tomlkit.table()
    table.update({key: _item(value) for key, value in keys.items() if value is not None})
    if (inline := document.get("rules")) is None:
        return f"{text.rstrip()}\n\n[[rules]]\n{table.as_string()}"
    inline.append(table)
    return document.as_string() + "".join(tables)


def without_rules(text: str, unwanted: Callable[[int, RuleSettings], bool]) -> str:
    if not (leaving := {i for i, rule in enumerate(rules_in(text)) if unwanted(i, rule)}):
        return text
    top, *tables = _pieces(text)
    document = tomlkit.parse(top)
    if (inline := document.get("rules")) is not None:
        for index in sorted(leaving, reverse=True):
            del inline[index]
    kept, index = [document.as_string()], -1
    for table in tables:
        part = tomllib.loads(table).get("rules")
        index += isinstance(part, list)  # [rules.do] belongs to the [[rules]] before it
        kept.append(_comments(table) if part is not None and index in leaving else table)
    return re.sub(r"\n+\Z", "\n", "".join(kept))


def with_value(text: str, key: Key, value: Any) -> str:
    """None removes the key, and a dict is a whole table.

    TOML has several ways to write one table. So edits are tried, least disruptive first, until one
    reads back as wanted.
    """
    wanted = tomllib.loads(text)
    table: Any = wanted
    for step in key[:-1]:
        table = table[step] if isinstance(step, int) else table.setdefault(step, {})
    table[key[-1]] = value
    for edited in _edits(text, key, value):
        with suppress(tomllib.TOMLDecodeError):
            if _plain(tomllib.loads(edited)) == _plain(wanted):
                return edited
    raise ApplianceError(f"the page cannot find where to write {_dotted(key)}; edit config.toml")


def reverted(text: str, before: str, after: str) -> str | None:
    """`text` less the change from `before` to `after`, or None if that was since overwritten."""
    if text == after:
        return before
    now, old, new = (tomllib.loads(each) | {"rules": None} for each in (text, before, after))
    for key in _differences(old, new):
        if _at(now, key) != _at(new, key):
            return None
        text = with_value(text, key, _at(old, key))
    rules, old_rules, new_rules = (
        {_identity(rule): rule for rule in rules_in(each)} for each in (text, before, after)
    )
    added, removed = new_rules.keys() - old_rules, [it for it in old_rules if it not in new_rules]
    if added - rules.keys() or rules.keys() & removed:
        return None
    text = without_rules(text, lambda _, rule: _identity(rule) in added)
    for identity in removed:
        text = with_rule(text, old_rules[identity])
    return text


def _identity(rule: RuleSettings) -> str:
    return json.dumps(rule.model_dump(), sort_keys=True)


def _edits(text: str, key: Key, value: Any) -> Iterator[str]:
    yield text
    pieces, whole = _pieces(text), _at(tomllib.loads(text), key[:-1])
    if value is None:  # a table with a header of its own
        yield "".join(_comments(it) if _is_under(it, key) else it for it in pieces)
    elif isinstance(value, dict):
        yield _with_table(text, key, value)
    elif len(key) == 1 and key[0] not in whole:
        yield f"{tomlkit.dumps({str(key[0]): value})}\n{text}"
    # In a piece of its own, every [[rules]] is the first.
    for parent in {key[:-1], tuple(0 if isinstance(step, int) else step for step in key[:-1])}:
        for index, piece in enumerate(pieces):
            part = _at(tomllib.loads(piece), parent)
            if part is not None and (_is_part(part, whole) if parent else index == 0):
                edited = _assigned(piece, (*parent, key[-1]), value)
                yield "".join([*pieces[:index], edited, *pieces[index + 1 :]]).lstrip("\n")
    if value is not None:
        yield _with_table(text, key[:-1], {key[-1]: value})
        yield _assigned(text, key, value)


def _assigned(text: str, key: Key, value: Any) -> str:
    document = tomlkit.parse(text)
    table: Any = document
    for step in key[:-1]:
        if isinstance(step, str) and step not in table:
            table[step] = tomlkit.inline_table()
        table = table[step]
    if value is None:
        table.pop(key[-1], None)
    else:
        table[key[-1]] = _item(value)
    return document.as_string()


def _with_table(text: str, key: Key, values: dict[Any, Any]) -> str:
    lines = tomlkit.dumps({name: _item(value) for name, value in values.items()})
    return f"{text.rstrip()}\n\n[{_dotted(key)}]\n{lines}"


def _item(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update(value)
    return table


def _differences(old: Any, new: Any, key: Key = ()) -> Iterator[Key]:
    for name in {**old, **new}:
        sides = old.get(name), new.get(name)
        tables = [isinstance(side, dict) for side in sides]
        if all(tables) or (any(tables) and not key):
            yield from _differences(sides[0] or {}, sides[1] or {}, (*key, name))
        elif sides[0] != sides[1]:
            yield (*key, name)


def _at(data: Any, key: Key) -> Any:
    try:
        for step in key:
            data = data[step]
    except (LookupError, TypeError):
        return None
    return data


def _plain(data: Any) -> Any:
    """With lists for tuples, and without what is missing or empty."""
    if isinstance(data, dict):
        items = ((name, _plain(value)) for name, value in data.items())
        return {name: value for name, value in items if value not in (None, {})}
    return list(map(_plain, data)) if isinstance(data, list | tuple) else data


def _is_part(part: dict[str, Any], whole: dict[str, Any]) -> bool:
    return all(isinstance(it, dict) or whole.get(name) == it for name, it in part.items())


def _is_under(piece: str, key: Key) -> bool:
    return piece.lstrip().startswith("[") and isinstance(_at(tomllib.loads(piece), key), dict)


def _dotted(key: Key) -> str:
    return ".".join(map(str, key))  # names need no quotes


def _pieces(text: str) -> list[str]:
    """The top-level keys, and then each table, with the comments between them set apart."""
    tables = [""]
    for line in text.splitlines(keepends=True):
        if line.lstrip().startswith("["):
            with suppress(tomllib.TOMLDecodeError):  # then it is inside a string or an array
                tomllib.loads(tables[-1])
                tables.append("")
        tables[-1] += line
    cuts = (found.start() if (found := _CLOSING_COMMENTS.search(it)) else len(it) for it in tables)
    return [half for it, cut in zip(tables, cuts, strict=True) for half in (it[:cut], it[cut:])]


def _comments(table: str) -> str:
    return "".join(line for line in table.splitlines(keepends=True) if line.lstrip()[:1] == "#")
