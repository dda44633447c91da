"""Tiny data sets of invented gestures."""

import numpy as np
from scipy.io import savemat

from actspot.training.catalogue import catalogue_of
from actspot.training.motion import Clip, Span
from actspot.training.samples import ClipSet, Sample
from support.pupils import doing

GESTURES = ("zigzag", "wings", "left_lasso")
_AS_MSR = [1, 2, 0, 7, 7, 8, 8, 3, 4, 5, 6, 5, 6, 9, 10, 11, 12, 11, 12, 0]  # the nearest of our joints to each of its


def jittered(joints, seed=0):
    """As any estimator's are. The direction of a step that is exactly zero would be a feature."""
    return joints + np.random.default_rng(seed).normal(0, 0.004, joints.shape).astype(np.float32)


def clip_set(names=GESTURES, subjects=4, takes=3, cyclic=()):
    samples = []
    for name in names:
        for number in range(subjects * takes):
            joints = np.repeat(jittered(doing(name, seed=number, rest=0.4)[5:], number), 2, 0)
            subject = 1 + number // takes
            clip = Clip(joints, (Span(name, 0.2, len(joints) / 30 - 0.3, 1),), "made up", f"{name} {number}", subject)
            samples.append(Sample(clip.name, name, subject, clip=clip))
    return ClipSet("made up", catalogue_of(names, cyclic), tuple(samples))


def bar_frames(action):
    """A bar that slides to the right along the top, the middle or the bottom of a still body."""
    frames = np.zeros((4, 60, 80), np.uint16)
    frames[:, 2:58, 5:15] = 500
    for number, frame in enumerate(frames):
        frame[2 + 18 * action : 20 + 18 * action, 15 + 12 * number : 27 + 12 * number] = 490
    return frames


def write_msr(folder, subjects=4, takes=2):
    """The first three actions, laid out as MSR Action3D."""
    folder.mkdir()
    for action, name in enumerate(GESTURES):
        for number in range(subjects * takes):
            stem = f"a{action + 1:02}_s{1 + number // takes:02}_e{1 + number % takes:02}"
            joints = doing(name, seed=number, rest=0.4)[:, _AS_MSR] * (-1, 1, -1) + (0, -1, 2.8)
            np.savetxt(folder / f"{stem}_skeleton3D.txt", np.pad(joints.reshape(-1, 3), ((0, 0), (0, 1))), "%.4f")
            savemat(folder / f"{stem}_sdepth.mat", {"depth": bar_frames(action).transpose(1, 2, 0)})
    return folder
