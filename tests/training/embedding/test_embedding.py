"""Training the motion embedding, on invented gestures."""

import numpy as np

from actspot.model.takes import KeypointTrack
from actspot.recognition.taught.embedding import MotionEmbedding
from actspot.recognition.taught.postures import postures
from actspot.training.embedding.__main__ import train
from actspot.training.embedding.pairs import Movement, PairSampler, evenly_paced
from support.pupils import doing


def movement(name, subject, label):
    joints = doing(name, seed=subject, rest=0)
    return Movement(evenly_paced(postures(KeypointTrack(joints, np.ones(joints.shape[:2], bool)))), label, subject)


def test_a_short_training_gives_a_graph_that_puts_a_pair_together():
    movements = [movement(name, subject, name) for name in ("zigzag", "wings", "stretch") for subject in range(5)]
    movements += [movement("scratch", subject, "") for subject in range(101)]
    embedding = MotionEmbedding(train(movements, 96, 30, np.random.default_rng(0)))
    for everyday in (embedding.everyday_movements, embedding.everyday_postures):
        assert np.allclose(np.linalg.norm(everyday, axis=1), 1, atol=0.01)
    windows = PairSampler(movements, np.random.default_rng(1)).draw(8).windows.astype(np.float32)
    first, second = (embedding.of_windows(np.concatenate(windows[:, :, side])) for side in (0, 1))
    assert ((first @ second.T).argmax(1) == np.arange(32)).mean() > 0.4  # chance is 0.03
