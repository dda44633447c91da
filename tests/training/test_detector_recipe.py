from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the train extra")

from actspot.recognition.neural.networks import edmm_runner
from actspot.recognition.taught.grids import maps_of
from actspot.training.datasets.recordings import actions_of
from actspot.training.detector_recipe import train_detector
from actspot.training.samples import Sample, TrainingRun
from support.made_up_sets import GESTURES, clip_set
from support.pupils import actions, doing, take_of


def named(scores):
    return [GESTURES[index] for index in scores.argmax(1)]


def test_skeleton_clips_give_a_model_that_names_a_strangers(tmp_path):
    clips = clip_set()
    trained = train_detector(
        replace(clips, samples=[s for s in clips.samples if s.subject < 4]), TrainingRun(tmp_path, 0, 0.03)
    )
    tested = [sample for sample in clips.samples if sample.subject == 4]
    scores = trained.score([*tested, Sample("untracked", "wings", 4)])
    assert (list(scores), trained.model.streams) == (["pose"], ("pose",))
    assert named(scores["pose"][:-1]) == [sample.action for sample in tested]
    assert np.isnan(scores["pose"][-1]).all()


def test_recordings_give_a_model_that_runs_on_depth_and_on_poses(tmp_path):
    samples = [
        Sample(name, name, seed, take=take_of(doing(name, seed=seed), streams=("depth", "pose")))
        for seed in range(2)
        for name in GESTURES
    ]
    training = replace(clip_set(), samples=samples[:3], actions=actions_of(samples[:3]))
    trained = train_detector(training, TrainingRun(tmp_path, 0, 0.08))
    scores = trained.score(samples[3:])
    assert named(scores["fused"]) == named(scores["depth"]) == named(scores["pose"]) == list(GESTURES)
    read = edmm_runner(trained.model.graphs["edmm"])  # the motion maps alone name them too
    evidence = [np.mean([read(maps).logits[1:] for maps in maps_of(each.take.grids)], 0) for each in samples[3:]]
    assert named(np.array(evidence)) == list(GESTURES)
    for stream in ("depth", "pose"):
        assert actions(trained.model, doing("wings", "zigzag", seed=5), streams=(stream,)) == ["wings", "zigzag"]
