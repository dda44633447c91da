"""Invented gestures for teaching, performed by a simulated person."""

import numpy as np

from actspot.core.options import PipelineOptions
from actspot.core.records import Frame
from actspot.model.takes import Take
from actspot.pipeline.loop import Pipeline
from actspot.recognition.taught.grids import reader_of
from actspot.recognition.taught.postures import STANDING
from actspot.simulation.geometry import sample, smoothstep
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.mkv.recorder import Recorder
from actspot.teaching.draft import ModelDraft
from actspot.teaching.takes import make_take
from actspot.teaching.taught_actions import figure
from support.performers import COLOR, INTRINSICS, KnownPoses, depth_of, model

DEPTH = StreamInfo(INTRINSICS.width, INTRINSICS.height, 15)
DOWN, UP, OUT, AHEAD = (0.05, -0.57, 0), (0.12, 0.55, 0.05), (0.57, 0, 0), (0, -0.05, 0.55)
CHEST, HIGH_OUT, LOW_OUT = (-0.25, -0.1, 0.3), (0.4, 0.38, 0.1), (0.42, -0.36, 0.1)
# Where the left and the right hand go in turn, as (outwards, up, forwards) from the shoulder. A number is a pause.
GESTURES = {
    "zigzag": [(DOWN, CHEST), (DOWN, HIGH_OUT), (DOWN, (-0.2, 0.35, 0.25)), (DOWN, OUT)],
    "wings": [(OUT, OUT), (LOW_OUT, LOW_OUT), (HIGH_OUT, HIGH_OUT), (OUT, OUT)],
    "left_lasso": [(OUT, DOWN), (UP, DOWN), (CHEST, DOWN), (OUT, DOWN)],
    "hands_up": [(OUT, OUT), (UP, UP), 1.5, (OUT, OUT)],
    "t_pose": [(OUT, OUT), 1.5],
    "long_t_pose": [(OUT, OUT), 7],
    "scratch": [(DOWN, CHEST), (DOWN, (-0.1, 0.25, 0.1)), 0.3, (DOWN, CHEST)],
    "stretch": [(AHEAD, AHEAD), (UP, UP), (OUT, OUT)],
    "nothing": [2],
}


def posture(left=DOWN, right=DOWN):
    pose = STANDING.copy()
    for elbow, hand, side in ((3, left, 1), (4, right, -1)):
        reach = np.linalg.norm(hand)
        bend = np.sqrt(max(0.29**2 - (reach / 2) ** 2, 0)) * np.array([0.6, -0.8, 0])
        pose[elbow], pose[elbow + 2] = (np.array(hand) / 2 + bend) * (side, 1, 1), np.array(hand) * (side, 1, 1)
    return pose


def doing(*names, seed=0, speed=1.0, rest=1.2):
    """Joints at 15 Hz, a little different for each seed."""
    rng, poses = np.random.default_rng(seed), [posture()] * round(15 * max(rest, 0.6))
    for name in names:
        for step in [*GESTURES[name], (DOWN, DOWN), rest]:
            if isinstance(step, tuple):
                hands = [hand if hand is DOWN else np.add(hand, rng.normal(0, 0.02, 3)) for hand in step]
                ticks = round(7 / speed * rng.uniform(0.9, 1.1))
                poses += list(
                    sample(np.stack([poses[-1], posture(*hands)]), smoothstep(np.arange(1, ticks + 1) / ticks))
                )
            else:
                poses += poses[-1:] * round(step * 15)
    return figure(np.array(poses))


def frames(*people, depth=True, color=False):
    for tick in range(len(people[0])):
        now = [joints[tick] for joints in people if tick < len(joints)]
        load_depth = (lambda now=now, seed=tick: depth_of(now, seed)) if depth else None
        yield Frame(tick / 15, load_depth, (lambda now=now: now) if color else None, INTRINSICS)


def watch(taught, *people, streams=("pose",), joints_seen=13, options=None):
    """The pipeline's analyses, and its closing messages."""
    depth, color = "depth" in streams, "pose" in streams
    info = SourceInfo("simulated", "mkv", False, None, DEPTH if depth else None, COLOR if color else None)
    with Pipeline(
        info, taught, options or PipelineOptions(), poses=KnownPoses(joints_seen) if color else None
    ) as pipeline:
        return [pipeline.process(frame) for frame in frames(*people, depth=depth, color=color)], pipeline.finish()


def events(taught, *people, **keywords):
    results, closing = watch(taught, *people, **keywords)
    messages = [message for result in results for message in result.messages] + list(closing)
    assert sorted(m.event.id for m in messages if m.kind == "detected") == sorted(
        m.event.id for m in messages if m.kind == "ended"
    )
    return [message.event for message in messages if message.kind == "ended"]


def actions(taught, *people, **keywords):
    return [event.action for event in events(taught, *people, **keywords)]


def take_of(*people, **keywords) -> Take:
    results, _ = watch(model(), *people, **keywords)
    return make_take([(each.frame.time, each.people) for each in results], reader_of(model()))


def draft_of(*names, takes=3, base=None, **keywords):
    draft = ModelDraft(base=base)
    for name in names:
        draft = draft.with_takes(name, [take_of(doing(name, seed=seed), **keywords) for seed in range(takes)])
    return draft


def write_recording(path, joints):
    path.parent.mkdir(parents=True, exist_ok=True)
    with Recorder(path, SourceInfo(str(path), "mkv", False, len(joints) / 15, DEPTH, None)) as recorder:
        for frame in frames(joints):
            recorder.write(frame)
    return path
