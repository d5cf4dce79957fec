import pytest

from appliance.core.events import Gesture
from appliance.recordings.file import Label
from appliance.training.data import corpus
from appliance.training.score.scoring import Score, spans_between


def events(*pairs):
    return [Gesture(t, name, 1.0, 1) for t, name in pairs]


@pytest.mark.parametrize(
    ("label", "hits", "misses"),
    [(Label("wave", 2, 4), [2, 4.5], [1.99, 4.51]), (Label("wave", 3, 3), [1.5, 4], [1.49, 4.01])],
)
def test_when_an_event_is_a_hit(label, hits, misses):
    for t in hits + misses:
        score = Score()
        score.add(events((t, "wave")), [label])
        assert score.recall == (t in hits)


def test_one_hit_a_label_and_the_rest_are_errors():
    score = Score()
    labels = [Label("wave", 1, 3), Label("punch", 5, 6), Label("kick", 8, 9)]
    score.add(events((2, "wave"), (3, "wave"), (5.5, "throw"), (20, "clap")), labels)
    assert (score.recall, score.precision, score.f1) == (1 / 3, 1 / 4, 2 / 7)
    assert score.confusion == {
        ("wave", "wave"): 1,
        ("punch", "throw"): 1,
        ("kick", ""): 1,
        ("", "clap"): 1,
    }


def test_only_commands_are_false_triggers():
    score = Score()
    score.add_everyday(events((1, "bend"), (2, "jog"), (9999, "wave")), [(0, 7200)])
    assert score.false_triggers_upper_bound == pytest.approx(2.996 / 2, abs=1e-3)
    score.add_everyday(events((1, "punch")), [(0, 7200)])
    assert score.false_triggers_per_hour == 0.25


def test_everyday_time_is_what_no_label_reaches():
    labels = [Label("a", 2, 4), Label("b", 3, 5), Label("c", 9.5, 9.5)]
    assert spans_between(labels, 0, 10) == [(0, 2), (5.5, 8)]


def test_nobody_is_in_two_folds_and_everyday_movement_is_over_four_hours(data):
    takes = [take for source in corpus.SOURCES for take in corpus.load_corpus(data, source)]
    people = {(take.source, take.subject) for take in takes}
    assert len({(t.source, t.subject, corpus.fold(t)) for t in takes}) == len(people)
    assert {label.label for take in takes for label in take.labels} > set(corpus.GESTURES)
    seconds = sum(it.end - it.start for t in takes for it in t.labels if corpus.is_everyday(t, it))
    assert seconds / 3600 == pytest.approx(4.4, abs=0.05)
