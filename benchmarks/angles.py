"""The error of the knee's range of motion, against the Vicon joints of UI-PRMD's test subjects (the even ones).

python benchmarks/angles.py MODEL [--depth-clips N]

MODEL is one that was trained with `--protocol odd`, since the shipped one has learnt from these people too.
Needs ACTSPOT_DATA. The side view is the Vicon joints as a camera 3 m away sees them, so it shows the error of measuring
in a plane, and none of a pose estimator's. Depth is a simulated figure on those joints, through the whole pipeline.
"""

import argparse
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.options import PipelineOptions
from actspot.core.records import Event, Frame
from actspot.core.skeleton import ANKLES, HIPS, KNEES
from actspot.kinematics.repetitions import Repetition, measure_repetitions
from actspot.model.file import load_model
from actspot.model.kinds import Model
from actspot.pipeline.loop import Pipeline
from actspot.simulation.demo_room import INTRINSICS, DemoRoom
from actspot.simulation.geometry import Y, rotation
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.study.analysis import AnalysedRecording, AnalysisCollector, analyse
from actspot.study.review import RecordingReview

EXERCISES = ("deep_squat", "sit_to_stand", "inline_lunge", "hurdle_step")
RATE, LEAD = 30, 1.0  # of the clips; seconds of standing still before each, for the tracker
MOVING = 30  # degrees; a knee that moves less is the standing leg's


def true_ranges(joints: Floats) -> Floats:
    thigh, shin = joints[:, KNEES] - joints[:, HIPS], joints[:, ANKLES] - joints[:, KNEES]
    return np.ptp(np.degrees(np.arctan2(np.linalg.norm(np.cross(thigh, shin), axis=2), (thigh * shin).sum(2))), axis=0)


def posed(joints: Floats, yaw: float) -> Floats:
    """In the middle of the room, turned by `yaw` degrees from facing the camera, and with the lead-in."""
    across = (joints[:, HIPS[0]] - joints[:, HIPS[1]]).mean(0)
    centred = joints - joints[:, HIPS].mean((0, 1)) * (1, 0, 1)
    turned = centred @ rotation(Y, yaw + np.degrees(np.arctan2(across[2], across[0]))).T
    return np.concatenate([np.repeat(turned[:1], round(LEAD * RATE), 0), turned], dtype=np.float32)


def from_picture(joints: Floats, model: Model) -> AnalysedRecording:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "clip.npz"), time=np.arange(len(joints)) / RATE, joints=joints)
        return analyse(str(path), lambda: model, PipelineOptions(), RecordingReview())


def from_depth(joints: Floats, room: DemoRoom, model: Model) -> AnalysedRecording:
    info = SourceInfo("simulated", "demo", False, len(joints) / RATE, StreamInfo(640, 480, TICK_RATE), None)
    collector = AnalysisCollector(info, model, PipelineOptions(), RecordingReview())
    with Pipeline(info, model, PipelineOptions()) as pipeline:
        for index in range(0, len(joints), RATE // TICK_RATE):
            frame = Frame(index / RATE, partial(room.image, [joints[index]], index), intrinsics=INTRINSICS)
            collector.add(pipeline.process(frame))
    return collector.finish()


def whole_clip(analysed: AnalysedRecording) -> Repetition:
    end = float(analysed.tracks.arrays["time"][-1])
    event = Event(1, "", min(analysed.review.people, default=1), "clip", LEAD, end, end, 1.0)
    return measure_repetitions([event], analysed.angles, joint="knee")[0]


def errors(repetition: Repetition, truth: Floats) -> Iterator[float]:
    for measured, true in zip((repetition.left, repetition.right), truth, strict=True):
        if true >= MOVING:
            yield np.nan if measured is None else measured - true


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--depth-clips", type=int, default=2, help="for each subject and exercise (default 2)")
    parser.add_argument("model", type=Path)
    args = parser.parse_args()
    depth_clips, room, model = args.depth_clips, DemoRoom(), load_model(args.model)
    results = defaultdict(list)
    for subject in sorted(Path(os.environ["ACTSPOT_DATA"], "motion", "UI-PRMD").glob("subject*[02468]")):
        for exercise in EXERCISES:
            for number, path in enumerate(sorted(subject.glob(f"{exercise}*.npz"))):
                joints = np.load(path)["joints"].astype(np.float32)
                views = {f"picture, turned {yaw}": from_picture(posed(joints, yaw), model) for yaw in (90, 70)}
                if number < depth_clips:
                    views |= {f"depth, turned {yaw}": from_depth(posed(joints, yaw), room, model) for yaw in (0, 45)}
                for view, analysed in views.items():
                    found = list(errors(whole_clip(analysed), true_ranges(joints)))
                    results[view, "all"] += found
                    results[view, exercise] += found
                    detected = [each for each in analysed.repetitions("knee") if each.event.action == "squat"]
                    if exercise == "deep_squat" and len(detected) == 1:
                        results[view, "squat, as detected"] += errors(detected[0], true_ranges(joints))
    print("| View | Exercise | Knees | Measured | Mean absolute error | Bias | 90th percentile |\n|" + "---|" * 7)
    for (view, exercise), values in sorted(results.items()):
        known = np.array(values)[np.isfinite(values)]
        figures = (
            (np.abs(known).mean(), known.mean(), np.percentile(np.abs(known), 90)) if len(known) else (np.nan,) * 3
        )
        print(f"| {view} | {exercise} | {len(values)} | {len(known)} |", *(f"{each:.1f} |" for each in figures))


if __name__ == "__main__":
    main()
