import numpy as np

from appliance.recognition.detector import Criteria, Detector

LOW, UP = -3.0, 0.8


def detections(*columns, thresholds=None, patience=0, held=None, heights=(), other=None):
    """(window, verdict, gesture) for one column of margins a gesture, and then rest."""
    length = max(map(len, columns)) + 20
    rows = np.array([[*column, *[LOW] * (length - len(column))] for column in columns]).T.tolist()
    heights = [*heights, *[-1] * (length - len(heights))]
    detector = Detector(Criteria(thresholds or [0] * len(columns), [patience] * len(columns), held))
    return [
        (round(found.t * 15), found.kind.name, found.gesture, *found.rivals)
        for window, row in enumerate(rows)
        for found in detector.step(window / 15, row, [other or heights[window], heights[window]])
    ]


def test_a_gesture_fires_once_and_again_only_after_a_pause():
    margins = [-1, 1.5, 1, -0.3, 1, -1, 1, *[-1] * 15, 1, 1]
    assert detections(margins) == [(1, "FIRED", 0), (22, "FIRED", 0)]


def test_a_weak_movement_is_a_near_miss_at_its_best_moment_and_then_a_candidate():
    assert detections([-1, -0.4, -0.2, -0.1, -0.3]) == [(3, "MISSED", 0), (13, "CANDIDATE", 0)]


def test_a_candidate_names_the_gestures_that_fit_better():
    found = detections([-0.3] * 3, [-0.2] * 3, [-2] * 3)
    assert found[1:] == [(11, "CANDIDATE", 1), (11, "CANDIDATE", 0, 1)]


def test_the_runner_up_of_a_gesture_is_a_candidate_too():
    assert detections([0.5] * 3, [-0.1] * 3) == [(1, "FIRED", 0), (1, "CANDIDATE", 1, 0)]


def test_a_rival_that_overtakes_in_time_is_the_only_event():
    swipe, circle = [0.1, 0.1, -0.2, -1], [-1, -0.2, 0.8, 1, 1]
    assert detections(swipe, circle, patience=2) == [(4, "FIRED", 1)]


def test_the_way_back_from_a_gesture_is_no_near_miss_and_no_candidate():
    assert detections([1] * 4, [LOW] * 10 + [-0.1] * 4) == [(1, "FIRED", 0)]


def test_a_gesture_made_less_sensitive_does_not_pass_to_its_runner_up():
    found = detections([0.5] * 4, [0.2] * 4, thresholds=[0.7, 0])
    assert "FIRED" not in [verdict for _, verdict, *_ in found]


def test_a_raised_hand_fires_once_and_is_released_and_its_lowering_is_no_candidate():
    raised, lowering = [1] * 10 + [LOW] * 20 + [1] * 10, [LOW] * 40 + [-0.1] * 8
    found = detections(raised, lowering, held=0, heights=[UP] * 43)
    assert found == [(1, "FIRED", 0), (43, "RELEASED", 0)]


def test_soon_after_a_raised_hand_only_a_close_miss_is_a_candidate():
    def candidates(margin):
        found = detections([1] * 4, [LOW] * 25 + [margin] * 4, held=0, heights=[UP] * 10 + [0] * 30)
        return [it for it in found if it[1] == "CANDIDATE"]

    assert (candidates(-0.3), candidates(-0.1)) == ([], [(36, "CANDIDATE", 1)])


def test_a_near_miss_of_a_raised_hand_fires_once_the_hand_has_stayed_stretched_up():
    def fired(height):
        found = detections([-0.4] * 20, held=0, heights=[-1] + [height] * 20, other=-1)
        return [it for it in found if it[1] == "FIRED"]

    assert (fired(0.5), fired(0.9)) == ([], [(7, "FIRED", 0)])


def test_with_the_hand_just_lowered_a_weak_gesture_is_its_lowering():
    found = detections([1] * 4, [LOW] * 20 + [0.2] * 4, held=0, heights=[UP] * 10)
    assert found == [(1, "FIRED", 0), (10, "RELEASED", 0)]


def test_a_gesture_may_follow_at_once_from_a_raised_hand():
    found = detections([1] * 4, [LOW] * 4 + [1] * 4, held=0, heights=[UP] * 10)
    assert found == [(1, "FIRED", 0), (5, "FIRED", 1), (10, "RELEASED", 0)]


def test_hands_that_stay_overhead_make_no_second_gesture_until_they_have_come_down():
    first, second = [1] * 4, [LOW] * 30 + [1] * 4 + [LOW] * 20 + [1] * 4
    found = detections(first, second, patience=1, heights=[UP] * 32)
    assert found == [(2, "FIRED", 0), (56, "FIRED", 1)]
    # Users' own gestures have no patience, and may follow each other with the hands still up.
    found = detections(first, second, heights=[UP] * 32)
    assert found == [(1, "FIRED", 0), (31, "FIRED", 1), (55, "FIRED", 1)]


def test_a_weak_movement_before_a_gap_is_no_candidate_after_it():
    detector = Detector(Criteria([0], [0]))
    steps = [(0, -0.1), (0.07, -0.1), (3, LOW)]
    found = [it for t, margin in steps for it in detector.step(t, [margin], [-1, -1])]
    assert [it.kind.name for it in found] == ["MISSED"]
