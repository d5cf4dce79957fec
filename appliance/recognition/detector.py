"""From one person's stream of SVM margins to one decision for each movement."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

DEFAULT_SENSITIVITY = 0.5
_DEFAULT_THRESHOLD = 0.1
_THRESHOLD_RANGE = 1.4  # from sensitivity 0 to 1
# Margins, as how far under a gesture's threshold they are.
_LEADS = 0.2  # keeps the lead
ARMED = 0.45  # counts for someone who is armed for it
_GOES_ON = 0.5  # keeps a gesture going, or is a near miss
_RUNNER_UP = 0.7  # further than this under the best, a gesture is no candidate
# Seconds.
_REPEAT_AFTER = 0.7  # after a gesture stops, before it counts again
_OTHER_AFTER = 0.35  # and before another does: lowering the arm is no second gesture
_AFTERMATH = 1.0  # and before a weaker movement is anything but the way back to rest
_LOWERING = 0.5  # the same, after a raised hand starts to come down
_LOWERED_LATELY = 1.9  # and while that is still in the window, so that a candidate must be closer
_STAYS = 0.45  # for which a hand is stretched up before that counts
_BEST_AFTER = 0.65  # a weak movement that gets no better for this long is over
# Arm lengths.
_SINKS, _DROPS = 0.1, 0.3  # a raised hand is then no longer held up, and has come down
_STRETCHED, _OVERHEAD, _LOWERED = 0.7, 0.4, -0.3


def threshold(sensitivity: float) -> float:
    return _DEFAULT_THRESHOLD + _THRESHOLD_RANGE * (DEFAULT_SENSITIVITY - sensitivity)


class DetectionKind(Enum):
    FIRED = auto()
    CANDIDATE = auto()
    MISSED = auto()
    RELEASED = auto()


@dataclass(frozen=True, slots=True)
class Detection:
    kind: DetectionKind
    t: float
    gesture: int
    margin: float
    rivals: tuple[int, ...] = ()


@dataclass(slots=True)
class Criteria:
    """What everyone's detectors share."""

    thresholds: list[float]  # for each gesture
    patience: list[int]  # windows for which each must keep the lead once it is over its threshold
    held: int | None = None  # the raised hand, which lasts until it comes down


@dataclass(slots=True)
class _Attempt:
    """A movement that has passed no threshold yet."""

    peaks: list[float]
    best_at: float


@dataclass(slots=True)
class _Lead:
    """A gesture that has passed its threshold, while its rivals may still overtake it."""

    gesture: int
    margin: float
    height: float  # of the higher hand, at the start
    windows: int = 0


class Detector:
    def __init__(self, criteria: Criteria) -> None:
        self._criteria = criteria
        self._previous: Sequence[float] = ()
        self._current = 0
        self._last_seen = -math.inf
        self._calm_from = self._released = self._not_stretched = -math.inf
        self._aloft = False
        self._lead: _Lead | None = None
        self._attempt: _Attempt | None = None
        self._raised: tuple[int, float] | None = None  # which hand, and the highest it has been

    @property
    def expectant(self) -> bool:
        """Whether the next window may bring a decision."""
        near = min(self._criteria.thresholds) - _GOES_ON
        return bool(self._attempt or self._lead) or max(self._previous, default=-math.inf) >= near

    def step(self, t: float, row: Sequence[float], heights: Sequence[float]) -> Iterator[Detection]:
        """One window's margins, and its hands' heights over their shoulders."""
        thresholds, held = self._criteria.thresholds, self._criteria.held
        previous, self._previous = self._previous, row
        if max(heights) < _STRETCHED or min(heights) > 0:
            self._not_stretched = t
        self._aloft = self._aloft and min(heights) > _LOWERED
        if self._aloft:  # however long both hands stay up, it is the same gesture
            self._last_seen, self._calm_from = t + _OTHER_AFTER, t + _AFTERMATH
        if held is not None and self._has_come_down(heights):
            self._raised, self._attempt, self._released = None, None, t
            self._calm_from = max(self._calm_from, t + _LOWERING)
            yield Detection(DetectionKind.RELEASED, t, held, row[held])
        lead, self._lead = self._lead, None
        if self._attempt and not lead and t - self._attempt.best_at > _BEST_AFTER:
            attempt, self._attempt = self._attempt, None
            margin = max(attempt.peaks)
            yield Detection(
                DetectionKind.MISSED, attempt.best_at, attempt.peaks.index(margin), margin
            )
            if t - attempt.best_at < 2 * _BEST_AFTER:  # not if the person was lost meanwhile
                yield from self._candidates(t, attempt.peaks)
        if not previous or max(row) < min(thresholds) - _GOES_ON:
            return
        # Two windows in a row must agree, so that no single frame decides.
        steady = [(now + before) / 2 for now, before in zip(row, previous, strict=True)]
        self._weigh_heights(t, steady, heights)
        if self._goes_on(t, steady):
            return
        margin = max(steady)
        best = steady.index(margin)
        if best == held and (self._raised or t < self._calm_from):
            return
        if lead and lead.gesture == best and margin >= thresholds[best] - _LEADS:
            self._lead = _Lead(best, max(margin, lead.margin), lead.height, lead.windows + 1)
        elif margin >= thresholds[best]:
            self._lead = _Lead(best, margin, max(heights))
        patience = 0 if best == held and self._stretched(t) else self._criteria.patience[best]
        if self._lead and self._lead.windows >= patience:
            yield from self._fire(t, self._lead, steady, heights)
        elif t >= self._calm_from:
            slack = _LEADS if t - self._released < _LOWERED_LATELY else _GOES_ON
            if margin >= thresholds[best] - slack:
                self._note(t, steady)

    def _stretched(self, t: float) -> bool:
        return t - self._not_stretched > _STAYS

    def _weigh_heights(self, t: float, steady: list[float], heights: Sequence[float]) -> None:
        """Around a raised hand, where the hands are says more than the SVMs can have learned."""
        if self._criteria.held is not None and self._stretched(t):
            steady[self._criteria.held] += _GOES_ON
        if t - self._released < _LOWERED_LATELY and max(heights) < _LOWERED:
            steady[:] = [margin - _GOES_ON for margin in steady]

    def _has_come_down(self, heights: Sequence[float]) -> bool:
        if self._raised is None:
            return False
        hand, highest = self._raised
        self._raised = hand, max(highest, heights[hand])
        return heights[hand] < highest - _DROPS

    def _goes_on(self, t: float, steady: list[float]) -> bool:
        """Whether this window still belongs to the gesture that fired last."""
        since = t - self._last_seen
        floor = self._criteria.thresholds[self._current] - _GOES_ON
        if since < _REPEAT_AFTER and steady[self._current] >= floor:
            self._last_seen, self._calm_from = t, t + _AFTERMATH
            return True
        return since < _OTHER_AFTER

    def _fire(
        self, t: float, lead: _Lead, steady: list[float], heights: Sequence[float]
    ) -> Iterator[Detection]:
        self._lead = self._attempt = None
        fired = Detection(DetectionKind.FIRED, t, lead.gesture, lead.margin)
        if lead.gesture != self._criteria.held:
            yield fired
            if t >= self._calm_from:  # the person may be armed for a runner-up, and not for this
                yield from (it for it in self._candidates(t, steady) if it.rivals)
            self._current, self._last_seen, self._calm_from = lead.gesture, t, t + _AFTERMATH
            has_rivals = self._criteria.patience[lead.gesture] > 0
            self._aloft = has_rivals and min(heights) > _OVERHEAD
        elif max(heights) > lead.height - _SINKS:
            self._raised = heights.index(max(heights)), max(heights)
            yield fired

    def _note(self, t: float, steady: list[float]) -> None:
        if self._attempt is None:
            self._attempt = _Attempt(steady, t)
        elif max(steady) > max(self._attempt.peaks):
            self._attempt.best_at = t
        self._attempt.peaks = list(map(max, self._attempt.peaks, steady))

    def _candidates(self, t: float, margins: list[float]) -> Iterator[Detection]:
        thresholds, held = self._criteria.thresholds, self._criteria.held
        ranked = sorted(range(len(margins)), key=margins.__getitem__, reverse=True)
        for place, gesture in enumerate(ranked):
            least = max(thresholds[gesture] - ARMED, margins[ranked[0]] - _RUNNER_UP)
            if margins[gesture] >= least and gesture != held:
                rivals = tuple(ranked[:place])
                yield Detection(DetectionKind.CANDIDATE, t, gesture, margins[gesture], rivals)
