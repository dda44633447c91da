"""Features and events stay as they were recorded. The models here were saved by earlier versions.

After a change that is meant to alter events, such as a new built-in model, delete that case's .json file and run this
again to record it. A change to the features needs a new feature version instead: users' models depend on them.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import actspot
from actspot.features.body_grid import BodyGrid
from actspot.features.joint_dynamics import dynamics, structure
from actspot.features.joints import JointFeatures
from actspot.features.motion_image import motion_image, refilmed
from actspot.model.file import load_model
from actspot.simulation.demo_room import routine
from support import pupils
from support.performers import FIGURE

HERE = Path(__file__).parent


def jittered(joints):
    return joints + np.random.default_rng(0).normal(0, 0.004, joints.shape).astype(np.float32)


def feature_vectors():
    joints = jittered(pupils.doing("zigzag", rest=0.2))
    visible = np.arange(13) < np.linspace(13, 7, len(joints))[:, None]
    surfaces = [np.float32(FIGURE.spheres(each) * (1, 1, 1, 0.01) - (0, 1.2, 2.8, 0)) for each in joints]
    grid = BodyGrid()
    return {
        "joints_3d": JointFeatures(spatial=True, version=1).push(joints, visible)[::5],
        "joints_2d": JointFeatures(spatial=False, version=1).push(joints * np.float32([200, 200, 0]), visible)[::5],
        "body_grid": [grid.push(points) for points in surfaces][30],
        "structure": structure(joints[..., :2], 16),
        "dynamics": dynamics(joints[..., :2], 20),
        "paper_edmm": motion_image(refilmed(surfaces), enhanced=True, version=1),
    }


def test_feature_vectors():
    with np.load(HERE / "features.npz") as recorded:
        for name, values in feature_vectors().items():
            assert np.ptp(recorded[name]) > 0, name
            # Processors round differently, which moves a few points to the next cell or bin.
            assert np.isclose(values, recorded[name], atol=1e-3).mean() > 0.998, name


def stored(kind):
    return load_model(HERE / f"{kind}_format_1.actspot")


def built_in(*names):
    actions = {action.name: action for action in stored("trained").actions}
    return routine([actions[name] for name in names], 1.6)


def trained(*streams):
    return pupils.events(stored("trained"), built_in("swipe_left", "wave", "squat"), streams=streams)


def taught():
    return pupils.events(stored("taught"), pupils.doing("zigzag", "scratch", "t_pose", seed=9))


def extended():
    """The taught actions beside trained ones, one of which they replace."""
    draft = replace(pupils.ModelDraft.extending(stored("taught")), base=stored("trained"))
    draft = draft.with_takes("clap", [pupils.take_of(pupils.doing("wings", seed=seed)) for seed in range(3)])
    joints = np.concatenate([pupils.doing("wings", "zigzag", seed=9), built_in("clap", "squat", "two_hand_wave")])
    return pupils.events(draft.model("extended"), joints)


def paper():
    return pupils.events(stored("paper"), jittered(pupils.doing("left_lasso", "zigzag", "wings", "wings", seed=99)))


def paper_cnn():
    """Saved in format 2, for the first version of the motion image. Its graph is a small stand-in for the network."""
    model = load_model(HERE / "paper_cnn_features_1.actspot")
    return pupils.events(model, pupils.doing("left_lasso", "wings", rest=0.8), streams=("depth",))


CASES = {
    "demo": lambda: list(actspot.detect("demo")),
    "trained_depth": lambda: trained("depth"),
    "trained_pose": lambda: trained("pose"),
    "trained_both": lambda: trained("depth", "pose"),
    "taught": taught,
    "extended": extended,
    "paper": paper,
    "paper_cnn": paper_cnn,
}


@pytest.mark.parametrize("case", CASES)
def test_events(case):
    rows = [
        [e.person, e.action, "+".join(e.streams), *(round(x, 4) for x in (e.start, e.end, e.detected_at, e.confidence))]
        for e in CASES[case]()
    ]
    path = HERE / f"{case}.json"
    if not path.exists():
        path.write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n")
        pytest.fail(f"Recorded {path.name}. Check it, and commit it.")
    recorded = json.loads(path.read_text())
    assert recorded
    assert rows == [pytest.approx(row, abs=0.01) for row in recorded]
