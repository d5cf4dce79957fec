from appliance.core.events import Gesture, NearMiss
from appliance.core.room import Room
from appliance.core.skeleton import Track
from appliance.rules.outcomes import Cause, Decision, Outcome, Verdict
from appliance.simulation.figure import perform
from appliance.web.history import AFTER, BEFORE, MAX_ENTRIES, History


def decision(name, t):
    return Decision(t, Cause.GESTURE, [Outcome(Verdict.SENT, "lamp")], Gesture(t, name, 0.9, 1))


def test_a_replay_is_that_persons_seconds_before_and_after():
    history, walk, other = History(), perform("walk")[0], perform("phone")[0]
    other = Track(2, other.t, other.joints, other.state)
    for row in range(200):
        history.saw([walk[row : row + 1], other[row : row + 1]], [Room(walk.t[row])])
        if row == 135:
            history.decided(decision("jog", 4.5))
    (entry,) = history.entries()
    assert (entry.replay.joints == walk.between(4.5 - BEFORE, 4.5 + AFTER).joints).all()


def test_an_entry_follows_its_devices_answer():
    history, punch = History(), decision("punch", 0)
    history.decided(punch)
    stamp = history.stamp()
    punch.outcomes[0] = Outcome(Verdict.FAILED, "lamp", "no answer")
    assert history.stamp() != stamp
    assert history.entries()[0].outcomes[0].verdict is Verdict.FAILED


def test_it_is_bounded_and_near_misses_do_not_crowd_out_gestures():
    history = History()
    history.decided(decision("punch", 0))
    for t in range(10 * MAX_ENTRIES):
        history.add(NearMiss(t, "wave", 0.4, 1, "right arm hidden"))
    entries = history.entries()
    assert len(entries) == MAX_ENTRIES + 1
    assert entries[0].event.t == 10 * MAX_ENTRIES - 1
    assert entries[-1].event.gesture == "punch"
