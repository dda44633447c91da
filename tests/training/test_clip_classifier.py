from dataclasses import replace
from functools import partial

import numpy as np
import pytest

pytest.importorskip("onnx", reason="needs the train extra")

from actspot.features.motion_pyramid import FEATURES, motion_pyramid
from actspot.model.file import encode_model, load_model
from actspot.recognition.papers.classifier import ClipClassifier
from actspot.training.clip_classifier import train_clip_classifier
from actspot.training.datasets import kinect_set
from actspot.training.protocols import folds_of
from actspot.training.ridge import fit_ridge
from actspot.training.samples import Sample, TrainingRun
from support import pupils
from support.made_up_sets import GESTURES, clip_set, jittered
from support.performers import FIGURE


def silhouettes(joints):
    return [np.float32(spheres * (1, 1, 1, 0.02)) for spheres in FIGURE.spheres(joints)]


@pytest.fixture(scope="module")
def clips():
    clips = clip_set(subjects=3, takes=1)
    return replace(clips, samples=[replace(s, silhouettes=partial(silhouettes, s.track.joints)) for s in clips.samples])


@pytest.fixture(scope="module")
def trained(clips, tmp_path_factory):
    training = replace(clips, samples=[sample for sample in clips.samples if sample.subject < 3])
    return train_clip_classifier(training, TrainingRun(tmp_path_factory.mktemp("run")))


def test_ridge_is_scikit_learns():
    rng = np.random.default_rng(0)
    features, wanted = rng.normal(2, 1, (10, 30)), rng.normal(size=(10, 3))
    theirs = pytest.importorskip("sklearn.linear_model").Ridge(0.3 * features.var(0).sum()).fit(features, wanted)
    ours = fit_ridge(features, wanted, 0.3)
    assert np.allclose(ours.weights, theirs.coef_.T, atol=1e-5)
    assert np.allclose(ours.offsets, theirs.intercept_, atol=1e-5)


def test_the_pyramid_sees_the_order_of_a_motion_but_not_its_place():
    forwards = silhouettes(pupils.doing("zigzag"))
    same, elsewhere = motion_pyramid(forwards), motion_pyramid([each + np.float32((1, 0, -2, 0)) for each in forwards])
    assert same.shape == (FEATURES,)
    assert np.linalg.norm(same - elsewhere) < 0.1 < 0.8 < np.linalg.norm(same - motion_pyramid(forwards[::-1]))
    assert not motion_pyramid([forwards[0], forwards[0][:0]]).any()
    assert np.isfinite(motion_pyramid(forwards[:1] * 3)).all()


def test_each_branch_names_a_strangers_clips_and_a_missing_stream_is_passed_over(clips, trained):
    strangers = [sample for sample in clips.samples if sample.subject == 3]
    scores = trained.score([*strangers, replace(strangers[1], clip=None), Sample("nobody", "wings", 3)])
    assert list(scores) == ["fused", "depth", "3D joints", "2D joints"]
    assert all(rows[:3].argmax(1).tolist() == [0, 1, 2] for rows in scores.values())
    assert np.allclose(scores["fused"][3], scores["depth"][1])
    assert np.isnan(scores["fused"][4]).all()


def test_the_saved_model_gives_the_scores_that_were_evaluated(clips, trained, tmp_path):
    (path := tmp_path / "model.actspot").write_bytes(encode_model(trained.model))
    classifier, sample, level = ClipClassifier(load_model(path)), clips.samples[2], clips.level
    assert classifier.model.stream_order == ("depth", "pose")
    track = sample.track._replace(joints=sample.track.joints @ level)
    upright = [np.column_stack([points[:, :3] @ level, points[:, 3]]) for points in sample.silhouettes()]
    for branch, seen in (("fused", upright), ("2D joints", [])):
        odds = np.exp(12 * trained.score([sample])[branch][0])
        assert np.allclose(np.log(classifier.of_movement(track, seen)), np.log(odds / odds.sum()), atol=0.2)


def test_it_names_each_movement_in_a_stream_of_poses(trained):
    assert pupils.actions(trained.model, jittered(pupils.doing(*GESTURES, seed=99))) == list(GESTURES)


def test_it_names_utkinects_clips(data_folder, tmp_path):
    clips = kinect_set(data_folder / "UTKinect")
    (fold,) = folds_of("development", clips)
    scores = train_clip_classifier(fold.training(clips), TrainingRun(tmp_path)).score(tested := fold.tested(clips))
    assert (
        np.mean([clips.catalogue.names[i] == s.action for i, s in zip(scores["fused"].argmax(1), tested, strict=True)])
        > 0.85
    )
