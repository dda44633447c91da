"""Each recipe's model: that it matches its trainer's library, and that it runs in the pipeline."""

from dataclasses import replace
from functools import partial

import numpy as np
import onnx
import pytest
import torch

from actspot.core.errors import ActspotError
from actspot.features.motion_image import SIDE, motion_image
from actspot.model.file import encode_model, load_model
from actspot.model.takes import KeypointTrack
from actspot.recognition.papers.classifier import ClipClassifier
from actspot.teaching.draft import ModelDraft
from actspot.training.papers import cnn, svm_fusion
from actspot.training.papers.joint_dynamics import train_centred, train_joint_dynamics
from actspot.training.samples import Sample, TrainingRun
from support import pupils
from support.made_up_sets import GESTURES, bar_frames, clip_set, jittered


def through_a_file(model, folder):
    (path := folder / "model.actspot").write_bytes(encode_model(model))
    return load_model(path)


@pytest.fixture(scope="module")
def joint_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("joints")
    return through_a_file(train_joint_dynamics(clip_set(cyclic=("wings",)), TrainingRun(folder)).model, folder)


@pytest.fixture(scope="module")
def depth_trained(tmp_path_factory):
    """A few steps of the network."""
    clips = clip_set(subjects=1, takes=1)
    samples = tuple(replace(each, frames=partial(bar_frames, i)) for i, each in enumerate(clips.samples))
    return cnn.train_edmm_cnn(
        replace(clips, samples=samples), TrainingRun(tmp_path_factory.mktemp("depth"), effort=0.15)
    )


@pytest.mark.parametrize(("train", "names"), [(train_joint_dynamics, GESTURES[:2]), (train_centred, GESTURES)])
def test_the_joint_graph_matches_scikit_learn(train, names, tmp_path):
    trained = train(clip_set(names, subjects=2), TrainingRun(tmp_path))
    clip_classifier, strangers = (
        ClipClassifier(trained.model),
        [each for each in clip_set(names, 3).samples if each.subject == 3],
    )
    expected = trained.score(strangers)["fused"]
    assert [names[row.argmax()] for row in expected] == [each.action for each in strangers]
    for sample, row in zip(strangers, expected, strict=True):
        joints = sample.clip.joints[::2]
        assert np.allclose(
            clip_classifier.of_movement(KeypointTrack(joints, np.ones(joints.shape[:2], bool)), []), row, atol=1e-4
        )


def test_the_svms_are_scikit_learns_one_against_all():
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    (features, new), labels = np.random.default_rng(0).normal(3, 2, (2, 40, 6)), np.arange(40) % 4
    plain = make_pipeline(StandardScaler(), OneVsRestClassifier(SVC())).fit(features, labels)
    assert np.allclose(svm_fusion.Svm(features, labels, 4).scores(new), plain.decision_function(new), atol=1e-3)


def test_the_fusion_learns_from_scores_of_subjects_whom_the_svms_did_not_see():
    """Here each subject has a code of their own for the actions, which only a leak could exploit."""
    subjects, labels = np.repeat(np.arange(4), 30), np.arange(120) % 3
    features = np.eye(12)[subjects * 3 + labels]
    teaching = svm_fusion.TrainingLabels(labels, subjects, 3)
    assert teaching.accuracy(svm_fusion.Svm(features, labels, 3).scores(features)) == 1
    assert teaching.accuracy(svm_fusion.SvmFusion([features] * 2, teaching, 0, 5).out_of_fold[0]) < 0.4


def test_the_network_matches_torch_and_has_the_published_layers(depth_trained, tmp_path):
    model = through_a_file(depth_trained.model, tmp_path)
    samples = [*(Sample(str(i), "", 2, partial(bar_frames, i)) for i in range(3)), Sample("no depth", "", 2)]
    *expected, unanswered = depth_trained.score(samples)["depth"]
    found = [ClipClassifier(model).probabilities(motion_image(bar_frames(i), True)) for i in range(3)]
    assert np.allclose(found, expected, atol=1e-5)
    assert np.ptp(expected, axis=0).max() > 1e-3
    assert np.isnan(unanswered).all()
    graph = onnx.load_from_string(model.graph).graph
    shapes = {each.name: tuple(each.dims) for each in graph.initializer}
    assert [shapes[node.input[1]] for node in graph.node if node.op_type == "Conv"] == [
        (16, 1, 7, 7),
        (16, 16, 5, 5),
        (32, 16, 5, 5),
        (64, 32, 5, 5),
        (128, 64, 3, 3),
    ]
    assert "BatchNormalization" not in {node.op_type for node in graph.node}
    assert cnn.RaoNetwork(3).convolutions[:2](torch.zeros(1, 1, SIDE, SIDE)).shape[-1] == 28


def test_a_depth_model_judges_a_movement_once_and_rest_never(depth_trained, monkeypatch):
    shown = []
    monkeypatch.setattr(
        ClipClassifier, "probabilities", lambda _, image, **__: shown.append(image) or np.float32([0, 1, 0])
    )
    model = replace(depth_trained.model, longest=4)
    (event,) = pupils.events(model, pupils.doing("nothing", "left_lasso", rest=0.7), streams=("depth",))
    assert (event.action, event.streams) == ("wings", ("depth",))
    assert (event.start, event.end) == pytest.approx((4, 6.2), abs=0.4)
    _, image = shown  # the first is the check of the file
    assert image[:, : SIDE // 2].sum() > 2 * image[:, SIDE // 2 :].sum()  # the left arm, as in a mirror


def test_a_depth_model_says_that_it_needs_depth(depth_trained):
    with pytest.raises(ActspotError, match="needs depth"):
        pupils.events(depth_trained.model, pupils.doing("wings"))


def test_a_joint_model_names_each_movement_in_a_stream(joint_model):
    order = ["left_lasso", "zigzag", "wings", "zigzag"]
    events = pupils.events(joint_model, jittered(pupils.doing(*order, seed=99)))
    assert [event.action for event in events] == order
    assert [event.start for event in events] == pytest.approx([1.2, 4.7, 8.3, 11.8], abs=0.5)
    assert all(1.5 < event.end - event.start < 2.8 and 0 < event.detected_at - event.end < 0.6 for event in events)


def test_a_joint_model_is_silent_at_rest_at_any_sensitivity(joint_model):
    joints = jittered(pupils.doing("nothing", "nothing"))
    assert pupils.events(joint_model, joints, options=pupils.PipelineOptions(sensitivity=1)) == []


def test_a_long_bout_is_one_event_even_if_the_recording_ends_in_it(joint_model):
    joints = np.concatenate([pupils.doing("nothing"), *[pupils.doing("wings", rest=0)[9:]] * 4])
    (event,) = pupils.events(joint_model, jittered(joints[:-5]))
    assert event.action == "wings"
    assert event.end - event.start > 8
    assert event.detected_at < event.start + 4


def test_a_movement_at_the_very_end_is_still_reported(joint_model):
    joints = jittered(pupils.doing("zigzag", rest=0))
    assert pupils.actions(joint_model, joints) == ["zigzag"]


def test_a_classifier_cannot_be_extended(joint_model):
    with pytest.raises(ActspotError, match="cannot be taught more actions"):
        ModelDraft.extending(joint_model)


def test_a_damaged_classifier_is_named(joint_model, tmp_path):
    for damage in ({"method": "other"}, {"longest": 1e9}, {"preferred": ("sound",)}):
        with pytest.raises(ActspotError, match="is damaged"):
            through_a_file(replace(joint_model, **damage), tmp_path)
    with pytest.raises(ActspotError, match="is damaged"):
        ClipClassifier(replace(joint_model, actions=joint_model.actions[:2]))
