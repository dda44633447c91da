import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from actspot.recognition.neural.networks import edmm_runner  # noqa: E402
from actspot.simulation.figure import BodyShape, Figure  # noqa: E402
from actspot.training.datasets import DepthClip  # noqa: E402
from actspot.training.export import edmm_graph  # noqa: E402
from actspot.training.hog_ridge import fit_hog_ridge  # noqa: E402
from actspot.training.networks import EdmmNetwork  # noqa: E402
from actspot.training.synthesis.virtual_sensor import as_measured, unaltered  # noqa: E402
from support.made_up_sets import GESTURES, clip_set  # noqa: E402


def recording(clip):
    spheres = Figure(BodyShape()).spheres(clip.joints)
    directions = np.random.default_rng(0).normal(size=(12, 1, 1, 3)).astype(np.float32)
    points = spheres[..., :3] + spheres[..., 3:] * directions / np.linalg.norm(directions, axis=-1, keepdims=True)
    return DepthClip(clip, list(np.concatenate(points, 1)))


def test_it_names_a_strangers_actions_alone_and_runs_as_it_was_fitted():
    clips = clip_set(subjects=3, takes=1)
    known = [recording(sample.clip) for sample in clips.samples if sample.subject < 3]
    readout = fit_hog_ridge(known, clips.catalogue, np.random.default_rng(0))
    read = edmm_runner(edmm_graph(EdmmNetwork(len(GESTURES)), readout))
    for sample in (sample for sample in clips.samples if sample.subject == 3):
        frames = np.arange(0, len(sample.clip.joints), 2)
        shots = as_measured(unaltered(recording(sample.clip), frames, np.eye(3, dtype=np.float32)))
        maps = np.array([shot.maps for shot in shots])
        logits = np.array([read(each).logits for each in maps])
        assert GESTURES[logits.mean(0)[1:].argmax()] == sample.action
        np.testing.assert_allclose(logits, readout(torch.from_numpy(maps)).detach(), atol=1e-4)
