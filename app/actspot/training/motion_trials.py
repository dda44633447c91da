"""Measures a model on the sets of real motion, as a level camera 3 m away would see them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.skeleton import HIPS, SHOULDERS
from actspot.model.kinds import TrainedModel
from actspot.recognition.detector import Detection, Ended, KeypointSequence, Observation
from actspot.recognition.neural.detector import ThresholdDetector
from actspot.recognition.neural.networks import Networks
from actspot.recognition.neural.scorer import Scorer
from actspot.training.datasets.motion_sets import LabelRule, MotionFile, label_rule
from actspot.training.motion import RATE

_HELD_BEFORE, _HELD_AFTER = 15, 30  # frames for which the first and last poses stay, since many clips are cut close
_DISTANCE = 3.0  # metres
_LEAST_OVERLAP = 0.3
_GESTURES = ("swipe_left", "swipe_right", "swipe_up", "swipe_down", "circle_clockwise", "circle_counterclockwise")
_CONTINUOUS = {"MSRC-12": "false_a_minute_in_other_gestures", "CAD-60": "false_a_minute_in_daily_life"}
_CONTINUOUS["ReActIdle"] = _CONTINUOUS["CAD-60"]
_CHILDREN = range(11, 21)  # Kinder-Gator's subjects
_CONFIDENCE_BINS = 10


# From (ticks, 13, 3) joints in the image plane and their visibility: the events, and each tick's posture.
Recogniser = Callable[[Floats, NDArray[np.bool_]], tuple[Sequence[Detection], Sequence[str | None]]]


@dataclass
class MotionResults:
    """Sums over clips. `walk` is never counted as false."""

    sums: dict[str, Floats] = field(default_factory=lambda: defaultdict(lambda: np.zeros(2, np.float32)))
    verdicts: list[tuple[float, bool]] = field(default_factory=list)  # each event's confidence, and if it was right
    mistakes: Counter[str] = field(default_factory=Counter)

    def figures(self) -> dict[str, object]:
        ratios = {name: round(float(part / whole), 3) for name, (part, whole) in sorted(self.sums.items()) if whole}
        return ratios | {
            "calibration_error": round(calibration_error(self.verdicts), 3),
            "of": {name: round(float(whole)) for name, (_, whole) in sorted(self.sums.items())},
            "mistakes": dict(self.mistakes.most_common(30)),
        }

    def add_clip(self, file: MotionFile, rule: LabelRule, events: Sequence[Detection], seconds: float) -> None:
        named = [event for event in events if event.action.name in rule.right]
        wrong = [event for event in events if event.action.name not in (*rule.right, *rule.tolerated, "walk")]
        self.verdicts += [(event.confidence, event.action.name in rule.right) for event in named + wrong]
        if file.source in _CONTINUOUS:
            self.sums[_CONTINUOUS[file.source]] += (len(wrong), seconds / 60)
            self.mistakes.update(f"{file.label}: {event.action.name}" for event in wrong)
            return
        right = not wrong and bool(named or not rule.right)
        self.sums["known_clips_named" if rule.right else "unknown_clips_silent"] += (right, 1)
        if file.source == "Kinder-Gator":
            self.sums["children_right" if file.subject in _CHILDREN else "adults_right"] += (right, 1)
        if not right:
            self.mistakes[f"{file.label}: {wrong[0].action.name if wrong else 'nothing'}"] += 1

    def add_timed(self, labels: Sequence[tuple[str, float, float]], events: Sequence[Detection]) -> None:
        unusable = [label for label in labels if label[0] == "invalid"]
        events = [
            e for e in events if e.action.name != "walk" and not any(_overlap(e, *each[1:]) > 0 for each in unusable)
        ]
        truth = [label for label in labels if label[0] in _GESTURES]
        hits = np.array(
            [
                [e.action.name == name and _overlap(e, *times) >= _LEAST_OVERLAP for e in events]
                for name, *times in truth
            ],
            bool,
        ).reshape(len(truth), len(events))
        found, right = [bool(row.any()) for row in hits], [bool(column.any()) for column in hits.T]
        self.sums["webcam_gesture_f1"] += (2 * sum(found), len(truth) + len(events))
        self.verdicts += [(event.confidence, hit) for event, hit in zip(events, right, strict=True)]
        self.mistakes.update(f"{label[0]} missed" for label, hit in zip(truth, found, strict=True) if not hit)
        self.mistakes.update(f"false {e.action.name}" for e, hit in zip(events, right, strict=True) if not hit)


def recogniser_of(model: TrainedModel, sensitivity: float = 0.5) -> Recogniser:
    networks = Networks(model)

    def recognise(joints: Floats, visible: NDArray[np.bool_]) -> tuple[list[Detection], list[str | None]]:
        detector, transitions, postures = ThresholdDetector(model, Scorer(networks)), [], []
        times = (np.arange(len(joints)) / TICK_RATE).tolist()
        for tick in detector.push(Observation(times, pose=KeypointSequence(joints, visible)), sensitivity):
            transitions += tick
            postures.append(detector.posture)
        return [each.detection for each in transitions + detector.finish() if isinstance(each, Ended)], postures

    return recognise


def motion_trials(files: Iterable[MotionFile], recognise: Recogniser) -> MotionResults:
    results = MotionResults()
    for file in files:
        rule = label_rule(file.source, file.label)
        if file.label and not (rule and rule.scored):
            continue
        joints, visible = file.read()
        events, postures = recognise(*_filmed(joints, visible))
        lead = _HELD_BEFORE / RATE
        if not rule:
            results.add_timed([(name, start + lead, end + lead) for name, start, end in file.events()], events)
            continue
        results.add_clip(file, rule, events, len(joints) / RATE)
        if rule.posture:
            results.sums[f"posture_{rule.posture}"] += (postures.count(rule.posture), len(postures))
    return results


def calibration_error(verdicts: Sequence[tuple[float, bool]]) -> float:
    """The expected calibration error: the mean gap between confidence and precision, over equal bins of confidence."""
    confidence, right = np.array(verdicts, float).reshape(-1, 2).T
    bins = np.minimum(confidence * _CONFIDENCE_BINS, _CONFIDENCE_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / max(len(verdicts), 1))


def _filmed(joints: Floats, visible: NDArray[np.bool_]) -> tuple[Floats, NDArray[np.bool_]]:
    frames = np.clip(np.arange(-_HELD_BEFORE, len(joints) + _HELD_AFTER, RATE // TICK_RATE), 0, len(joints) - 1)
    joints = joints[frames]
    if joints.shape[2] == 3:
        joints = joints - (*joints[:, SHOULDERS + HIPS, :2].mean((0, 1)), joints[:, HIPS[0], 2].max() + _DISTANCE)
        joints = joints[..., :2] * (1, -1) / -joints[..., 2:]
    return np.insert(joints * (1, -1), 2, 0, axis=2).astype(np.float32), visible[frames]


def _overlap(event: Detection, start: float, end: float) -> float:
    return (min(event.end, end) - max(event.start, start)) / (max(event.end, end) - min(event.start, start))
