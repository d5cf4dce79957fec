"""Changes to the text of config.toml that leave its comments and layout as they are.

tomlkit is given one table at a time: of a whole file, it would gather scattered [[rules]] in one
place and so part them from their comments.
"""

import tomllib
from collections.abc import Callable
from contextlib import suppress

import tomlkit

from appliance.devices.settings import RuleSettings


def with_rule(text: str, rule: RuleSettings) -> str:
    top, *tables = _tables(text)
    document = tomlkit.parse(top)
    keys = rule.model_dump(exclude_defaults=True)
    do = tomlkit.inline_table()
    do.update(keys.pop("do"))
    table = tomlkit.inline_table() if "rules" in document else tomlkit.table()
    table.update({**keys, "do": do})
    if (inline := document.get("rules")) is None:
        return f"{text.rstrip()}\n\n[[rules]]\n{table.as_string()}"
    inline.append(table)
    return document.as_string() + "".join(tables)


def without_rules(text: str, unwanted: Callable[[int, RuleSettings], bool]) -> str:
    rules = map(RuleSettings.model_validate, tomllib.loads(text).get("rules", []))
    leaving = [index for index, rule in enumerate(rules) if unwanted(index, rule)]
    top, *tables = _tables(text)
    document = tomlkit.parse(top)
    if (inline := document.get("rules")) is not None:
        for index in reversed(leaving):
            del inline[index]
    kept, index = [document.as_string()], -1
    for table in tables:
        part = tomllib.loads(table).get("rules")
        index += isinstance(part, list)  # [rules.do] belongs to the [[rules]] before it
        kept.append(_comments(table) if part is not None and index in leaving else table)
    return "".join(kept).rstrip() + "\n"


def with_model(text: str, path: str | None) -> str:
    top, *tables = _tables(text)
    document = tomlkit.parse(top)
    if path is None:
        document.pop("model", None)
    elif "model" in document:
        document["model"] = path
    else:
        return f"{tomlkit.dumps({'model': path})}\n{text}"
    return document.as_string().lstrip("\n") + "".join(tables)


def model_in(text: str) -> str | None:
    path: str | None = tomllib.loads(text).get("model")
    return path


def _tables(text: str) -> list[str]:
    """The text cut before each table's header. The first piece holds the top-level keys."""
    pieces = [""]
    for line in text.splitlines(keepends=True):
        if line.lstrip().startswith("["):
            with suppress(tomllib.TOMLDecodeError):  # then it is inside a string or an array
                tomllib.loads(pieces[-1])
                pieces.append("")
        pieces[-1] += line
    return pieces


def _comments(table: str) -> str:
    lines = table.splitlines(keepends=True)
    return "".join(line for line in lines if line.lstrip()[:1] in ("#", "")).lstrip("\n")
