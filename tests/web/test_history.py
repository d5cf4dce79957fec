from appliance.core.events import Gesture, NearMiss
from appliance.core.skeleton import Track
from appliance.simulation.figure import perform
from appliance.web.history import MAX_ENTRIES, REPLAY_SECONDS, History


def test_a_replay_is_that_persons_last_seconds():
    history, walk, other = History(), perform("walk")[0], perform("phone")[0]
    other = Track(2, other.t, other.joints, other.state)
    for row in range(200):
        history.saw([walk[row : row + 1], other[row : row + 1]])
    history.add(Gesture(6.0, "jog", 0.9, 1), ["no rule"])
    (entry,) = history.entries()
    assert (entry.replay.joints == walk.between(6 - REPLAY_SECONDS, 6).joints).all()
    assert entry.outcomes == ("no rule",)


def test_it_is_bounded_and_near_misses_do_not_crowd_out_gestures():
    history = History()
    history.add(Gesture(0, "punch", 0.9, 1), ["lamp on"])
    for t in range(10 * MAX_ENTRIES):
        history.add(NearMiss(t, "wave", 0.4, 1, "right arm hidden"))
    entries = history.entries()
    assert len(entries) == MAX_ENTRIES + 1
    assert (entries[0].id, entries[0].outcomes) == (history.latest, ("right arm hidden",))
    assert entries[-1].event.gesture == "punch"
