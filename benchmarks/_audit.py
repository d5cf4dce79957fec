"""Sets what devices received against what the daemon decided."""

from collections import Counter
from collections.abc import Sequence

from appliance.devices.actions import STOP
from appliance.rules.outcomes import Outcome, Verdict


def discrepancies(outcomes: Sequence[Outcome], received: Sequence[bool], now: bool) -> Counter[str]:
    """Of one device: `received` and `now` are True for on or open.

    A command that was reported as failed may have arrived or not.
    """
    found: Counter[str] = Counter()
    sent = [it for it in outcomes if it.command and it.command.action != STOP]
    waiting = list(received)
    for outcome in sent:
        if waiting and waiting[0] == _raises(outcome):
            waiting.pop(0)
        elif outcome.verdict is Verdict.DONE and outcome.command.action == "toggle":
            found["lost"] += 1  # any other may have found the device as it was wanted
        found["lost"] += outcome.verdict is Verdict.SENT
    if sent and sent[-1].verdict is Verdict.DONE and _raises(sent[-1]) != now:
        found["lost"] += 1
    for state in waiting:
        found["doubled" if state in map(_raises, sent) else "unasked"] += 1
    found["commands"] += len(received)
    found["failed"] += sum(it.verdict is Verdict.FAILED for it in sent)
    return found


def _raises(outcome: Outcome) -> bool:
    return outcome.detail in ("on", "open")
