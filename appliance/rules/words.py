"""Decisions as people and programs are told them."""

from appliance.rules.outcomes import Decision, Outcome, Verdict

_WORDS = {
    Verdict.SENT: "waiting for {0}",
    Verdict.DONE: "{0} {1}",
    Verdict.WOULD: "would have: {0} {1}",
    Verdict.FAILED: "{0} failed: {1}",
    Verdict.OFFLINE: "{1} offline",
    Verdict.CANNOT: "{0} has no command {1}",
    Verdict.ARMED: "armed {0}",
    Verdict.NOT_ARMED: "not armed",
    Verdict.COOLING_DOWN: "cooling down",
    Verdict.ELSEWHERE: "not in {0}",
    Verdict.UNPLACED: "place unknown",
    Verdict.MAYBE_IGNORED: "perhaps in an ignored zone",
    Verdict.OUT_OF_HOURS: "out of hours",
    Verdict.UNMET: "{0} is not {1}",
    Verdict.TOO_CLOSE: "{0} and {1} are too close to tell apart",
    Verdict.PAUSED: "paused",
    Verdict.TEACHING: "teaching",
    Verdict.NO_RULE: "no rule",
}


def in_words(outcome: Outcome) -> str:
    return _WORDS[outcome.verdict].format(outcome.subject, outcome.detail)


def all_in_words(decision: Decision) -> list[str]:
    return list(dict.fromkeys(map(in_words, decision.outcomes)))


def message(decision: Decision) -> dict[str, object]:
    """The object on the `outcome` topic, in the event log, and from `replay --config --json`."""
    gesture = decision.gesture
    return {
        **(gesture.message() if gesture else {"t": round(decision.t, 3), "zone": decision.zone}),
        "cause": decision.cause.value,
        "result": decision.result.value,
        "outcomes": all_in_words(decision),
        "commands": [
            {"device": command.device, "command": str(command.action)}
            for command in decision.commands
        ],
    }
