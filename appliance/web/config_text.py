"""Changes to the text of config.toml that leave its comments and layout as they are."""

import secrets
from collections.abc import Callable

import tomlkit
from tomlkit.items import AoT

from appliance.control.settings import RuleSettings


def with_rule(text: str, rule: RuleSettings) -> str:
    document = tomlkit.parse(text)
    rules = document.setdefault("rules", tomlkit.aot())
    keys = rule.model_dump(exclude_defaults=True)
    do = tomlkit.inline_table()
    do.update(keys.pop("do"))
    table = tomlkit.table() if isinstance(rules, AoT) else tomlkit.inline_table()
    table.update({**keys, "do": do})
    if not isinstance(rules, AoT):
        rules.append(table)
        return document.as_string()
    # At the very end, so as not to part a comment from the table below it.
    return f"{text.rstrip()}\n\n[[rules]]\n{table.as_string()}"


def without_rules(text: str, unwanted: Callable[[int, RuleSettings], bool]) -> str:
    document = tomlkit.parse(text)
    rules, marker = document.get("rules", []), secrets.token_hex()
    for index, rule in reversed(list(enumerate(rules))):
        if not unwanted(index, RuleSettings.model_validate(rule.unwrap())):
            continue
        if isinstance(rules, AoT):
            # To tomlkit the comments below a table are part of it, so only its own lines go.
            rule.clear()
            rule.comment(marker)
        else:
            del rules[index]
    lines = document.as_string().splitlines(keepends=True)
    return "".join(line for line in lines if marker not in line)


def with_model(text: str, path: str | None) -> str:
    document = tomlkit.parse(text)
    if path is None:
        document.pop("model", None)
    elif "model" in document:
        document["model"] = path
    else:
        return f"{tomlkit.dumps({'model': path})}\n{text}"
    return document.as_string().lstrip("\n")


def model_in(text: str) -> str | None:
    path = tomlkit.parse(text).get("model")
    return None if path is None else str(path)
