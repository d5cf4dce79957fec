from appliance.recognition.recognizer import Recognizer, gestures_in
from appliance.recordings.file import Label
from appliance.training.data.datasets import Take
from appliance.training.fit.cuts import live_cuts
from tests.support.movement import one_after_another


def test_a_cut_ends_where_the_detector_decides_and_bears_the_true_label(shipped):
    track, labels = one_after_another(["wave", "type", "punch"], 1)
    wave, *_, punch = labels
    idle = Label("kick", wave.end + 2, wave.end + 2.1)
    take = Take("", track, [Label("clap", wave.start, wave.end), idle, punch])
    decided = [event.t for event in gestures_in(Recognizer(shipped).push([track])[0])]
    cuts = [(name, clip.track.t[-1]) for name, clip in live_cuts(shipped, [take])]
    assert cuts == [*zip(["clap", "punch"], decided, strict=True)]
