import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.config.file import SAMPLE
from appliance.devices.settings import RuleSettings
from appliance.web.config_text import model_in, with_model, with_rule, without_rules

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
    named = with_model(with_model(text, "/a.joblib"), 'C:\\b "c".joblib')
    assert model_in(named) == 'C:\\b "c".joblib'
    assert with_model(named, None) == text


@given(st.text())
def test_an_action_stays_one_string(action):
    rule = RuleSettings(when="clap", do={"lamp": action})
    assert rules(with_rule("", rule)) == [rule]
