"""The importer, the label map and the figures, on made-up files."""

import numpy as np
import pytest

pytest.importorskip("scipy", reason="needs the train extra")

from actspot.core.skeleton import HEAD, WRISTS
from actspot.model.file import load_model
from actspot.recognition.detector import Detection
from actspot.recognition.taught.postures import STANDING
from actspot.training.catalogue import BUILT_IN
from actspot.training.datasets import motion_sets
from actspot.training.datasets.importer.__main__ import main, write_set
from actspot.training.datasets.importer.formats import read_bvh
from actspot.training.datasets.importer.sets import SourceClip
from actspot.training.datasets.motion_sets import label_rule, motion_clips, motion_files
from actspot.training.motion_trials import calibration_error, motion_trials

BVH = """HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Arm
  {
    OFFSET 1 0 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 2 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.02
0 5 0 0 0 0 0 0 0
0 5 0 90 0 0 90 0 0
"""


def standing(name, label, events=(), seconds=3, subject=1):
    return SourceClip(
        name, subject, label, np.arange(30 * seconds) / 30, np.tile(STANDING, (30 * seconds, 1, 1)), events
    )


def test_bvh_rotations_add_up_along_a_limb(tmp_path):
    (tmp_path / "arm.bvh").write_text(BVH)
    rate, joints = read_bvh(tmp_path / "arm.bvh", "Arm Arm_end")
    assert rate == pytest.approx(50)
    assert np.allclose(joints, [[(1, 5, 0), (3, 5, 0)], [(0, 6, 0), (-2, 6, 0)]])


def test_an_imported_set_is_read_back_in_metres(tmp_path):
    source = tmp_path / "Mabdou11+Activity-Recognition-skeleton-datasets/kard_realworld"
    source.mkdir(parents=True)
    np.savetxt(source / "a13_s04_e02_realworld.txt", np.tile(np.arange(45).reshape(15, 3) + 1000, (40, 1)))
    main([str(tmp_path), str(tmp_path / "motion"), "--sets", "KARD"])
    (file,) = motion_files(tmp_path, "KARD")
    assert (file.subject, file.label) == (4, "hand_clap")
    assert np.allclose(file.read()[0][:, HEAD], (1, 1.001, -1.002))


def test_a_missing_clone_is_named_with_its_commit(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main([str(tmp_path), str(tmp_path / "motion"), "--sets", "MSRC-12"])
    assert "Clone corazza/pose there, at commit d480ab327de8" in capsys.readouterr().err


def test_the_label_map_names_only_built_in_actions_and_its_first_match_wins():
    named = {name for row in motion_sets._rules() for name in f"{row['right']} {row['tolerated']}".split()}
    assert named <= {*BUILT_IN.names, "*"}
    assert label_rule("Kinder-Gator", "wave_your_hand").right == ("wave",)
    assert label_rule("Kinder-Gator", "swim").right == ()


def test_sets_for_testing_never_reach_training(data_folder):
    assert {clip.source for clip in motion_clips(data_folder)} == set(motion_sets.TRAINING_SETS)
    assert not set(motion_sets.TRAINING_SETS) & {"MSRC-12", "HDM05"}


def test_labels_that_mark_no_movement_are_not_learnt(tmp_path, monkeypatch):
    monkeypatch.setattr(motion_sets, "TRAINING_SETS", ("slide-gestures",))
    still, moving = (standing(name, "", (("swipe_up", 1, 2),)) for name in ("still", "moving"))
    moving.joints[30:60, WRISTS[1], 1] += np.linspace(0, 0.8, 30)
    write_set(tmp_path / "motion/slide-gestures", [still, moving])
    assert [(clip.name, clip.action) for clip in motion_clips(tmp_path)] == [("moving", "swipe_up")]


def test_a_clip_is_right_if_it_is_named_and_nothing_false_is(tmp_path):
    answers = {"a": ["clap", "walk"], "b": ["clap", "wave"], "c": [], "d": ["wave"], "e": []}
    labels = ["hand_clap"] * 3 + ["drink"] * 2
    write_set(tmp_path / "motion/KARD", map(standing, answers, labels))
    actions, remaining = {action.name: action for action in load_model().actions}, iter(answers.values())

    def recognise(joints, visible):
        return [Detection(actions[name], 1, 2, 2, 0.9, ()) for name in next(remaining)], ["standing", None]

    figures = motion_trials(motion_files(tmp_path, "KARD"), recognise).figures()
    assert (figures["known_clips_named"], figures["unknown_clips_silent"]) == (0.333, 0.5)
    assert (figures["posture_standing"], figures["calibration_error"]) == (0.5, 0.4)


def test_calibration_errors_of_opposite_sign_do_not_cancel():
    assert calibration_error([(0.95, False), (0.05, True)]) == pytest.approx(0.95)
