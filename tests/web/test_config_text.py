import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.config.file import SAMPLE
from appliance.rules.settings import RuleSettings
from appliance.web.config_text import reverted, with_rule, with_value, without_rules

CLAP = RuleSettings(when="clap", armed_by="wave", do={"lamp": "on"})
LAYOUTS = {
    "sample": SAMPLE.read_text(),
    "no rules": 'name = "a"  # the room',
    "inline": '# mine\nname = "a"\nrules = [\n  { when = "kick", do = { lamp = "on" } },\n]\n',
    "scattered": """\
# The top
name = "a"

# First
[[rules]]
when = "kick"
do.lamp = "on"

# About the lamp
[devices.lamp]
pin = 5  # yellow wire
on = '''
[[rules]]
'''

[[ rules ]]
when = "throw"
[rules.do]
lamp = "off"

# About the board
[boards.desk]
port = "x"
""",
}


def comments(text):
    return [line for line in text.splitlines() if line.startswith("#")]


def rules(text):
    return [RuleSettings(**rule) for rule in tomllib.loads(text).get("rules", [])]


def rest(text):
    return tomllib.loads(text) | {"rules": None}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_a_new_rule_changes_no_other_line(text):
    edited = with_rule(text, CLAP)
    assert rules(edited) == [*rules(text), CLAP]
    assert rest(edited) == rest(text)
    assert set(text.splitlines()) <= set(edited.splitlines())


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_removing_any_rule_keeps_the_comments_around_it(text):
    text = with_rule(text, CLAP)
    for index in range(len(rules(text))):
        edited = without_rules(text, lambda i, _, index=index: i == index)
        assert rules(edited) == rules(text)[:index] + rules(text)[index + 1 :]
        assert rest(edited) == rest(text)
        assert comments(edited) == comments(text)


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_naming_a_model_and_taking_it_back_restores_the_text(text):
    named = with_value(with_value(text, ("model",), "/a.joblib"), ("model",), 'C:\\b "c".joblib')
    assert tomllib.loads(named)["model"] == 'C:\\b "c".joblib'
    assert with_value(named, ("model",), None) == text


ZONES = {
    "none": "",
    "header": "# Mine\n[zones.a]  # door\npolygon = [1]\n\n# Next\n[zones.b]\npolygon = [2]\n",
    "keys": "# Mine\n[zones]\na = { polygon = [1] }\nb.polygon = [2]\n",
    "dotted": "# Mine\nzones.a.polygon = [1]\nzones.b.polygon = [2]\n",
    "inline": "# Mine\nzones = { a = { polygon = [1] }, b = { polygon = [2] } }\n",
}


@pytest.mark.parametrize("zones", ZONES.values(), ids=ZONES)
@pytest.mark.parametrize(
    ("key", "value"),
    [
        (("zones", "a", "polygon"), [[0, 1.5]]),
        (("zones", "a", "ignore"), True),
        (("zones", "a"), None),
        (("zones", "c", "polygon"), [3]),
        (("zones", "c"), {"polygon": [3], "ignore": True}),
    ],
)
def test_a_value_is_written_however_its_table_is_laid_out_and_can_be_taken_back(zones, key, value):
    text = f'name = "a"\n{zones}\n# The page\n[web]\nport = 1  # low\n'
    edited = with_value(text, key, value)
    found = tomllib.loads(edited).get("zones", {})
    assert (found[key[1]][key[2]] if key[2:] else found.get(key[1])) == value
    assert found.get("b") == tomllib.loads(text).get("zones", {}).get("b")
    assert comments(edited) == comments(text)
    assert "# The page\n[web]\nport = 1  # low\n" in edited
    back = tomllib.loads(reverted(f"mode = 1\n{edited}", text, edited))
    assert back == tomllib.loads(text) | {"mode": 1}


@pytest.mark.parametrize("text", [LAYOUTS["inline"], LAYOUTS["scattered"], LAYOUTS["sample"]])
def test_a_key_of_any_one_rule_is_set_in_place(text):
    for index, rule in enumerate(before := rules(text)):
        edited = with_value(text, ("rules", index, "armed_by"), "clap")
        armed = rule.model_copy(update={"armed_by": "clap"})
        assert rules(edited) == [*before[:index], armed, *before[index + 1 :]]
        assert comments(edited) == comments(text)


def test_a_change_that_was_overwritten_by_hand_is_not_taken_back():
    assert reverted('model = "mine"\n', "", 'model = "taught"\n') is None
    assert reverted("", "", with_rule("", CLAP)) is None


@given(st.text())
def test_an_action_stays_one_string(action):
    rule = RuleSettings(when="clap", do={"lamp": action})
    assert rules(with_rule("", rule)) == [rule]
