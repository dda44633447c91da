import numpy as np
import pytest

from actspot.kinematics.angles import joint_angles
from actspot.kinematics.repetitions import measure_repetitions
from support.events import event
from support.motion import in_pixels, squats


def angles(flat=True, **arguments):
    time, joints = squats(**arguments)
    return joint_angles(time, in_pixels(joints) if flat else joints, np.ones(joints.shape[:2], bool))


def measured(found, end=6.0, status="added", **arguments):
    return measure_repetitions([event(action="squat", start=0, end=end, status=status)], lambda _: found, **arguments)


@pytest.mark.parametrize(
    ("flat", "yaw", "geometry"), [(True, 90, "picture"), (False, 0, "space"), (False, 50, "space")]
)
def test_each_repetition_has_its_timing_ranges_and_symmetry(flat, yaw, geometry):
    repetitions = measured(angles(flat, yaw=yaw, left=100, right=80))
    assert [each.start for each in repetitions] == pytest.approx([0, 2, 4], abs=0.07)
    for each in repetitions:
        assert (each.joint, each.geometry) == ("knee", geometry)
        assert (each.left, each.right, each.symmetry) == pytest.approx((100, 80, 80), abs=2.5)
        assert (each.duration, each.seconds_out, each.seconds_back) == pytest.approx((2, 1, 1), abs=0.1)
        assert each.tempo == pytest.approx(30, abs=1.5)
        assert each.ranges["left_hip"] == pytest.approx(50, abs=2.5)


@pytest.mark.parametrize("yaw", [0, 45, 180])
def test_a_picture_gives_no_knee_angle_unless_it_is_from_the_side(yaw):
    found = angles(yaw=yaw)
    assert all(np.isnan(found.degrees[name]).all() for name in ("left_knee", "right_hip", "trunk"))
    assert found.at("left_elbow", 1.0) == pytest.approx(0, abs=1)
    (whole,) = measured(found, joint="knee")
    assert (whole.left, whole.symmetry, whole.duration) == (None, None, 6)


def test_a_knee_that_depth_places_too_near_the_legs_line_still_has_its_bend():
    time, joints = squats(yaw=0, period=4.0, count=1)
    joints[..., 9:11, 2] *= 0.6
    assert joint_angles(time, joints, np.ones(joints.shape[:2], bool)).at("left_knee", 2) == pytest.approx(90, abs=2)


def test_an_arm_that_points_at_the_camera_has_no_angle():
    time, joints = squats(yaw=0)
    joints[:, 3] = joints[:, 1] + (0.03, -0.03, 0.29)
    found = joint_angles(time, in_pixels(joints), np.ones(joints.shape[:2], bool))
    assert (found.at("left_shoulder", 1), found.at("right_shoulder", 1)) == (None, pytest.approx(0, abs=1))


def test_one_frames_slip_is_no_motion_and_a_hidden_joint_has_no_range():
    time, joints = squats(count=1, left=60)
    visible = np.ones(joints.shape[:2], bool)
    joints[3, 11] = joints[3, 7]
    visible[5:20, 12] = False
    (only,) = measured(joint_angles(time, joints, visible), end=2)
    assert (only.left, only.right, only.symmetry) == (pytest.approx(60, abs=2), None, None)


def test_a_detected_event_is_one_repetition_unless_its_action_is_cyclic():
    assert len(measured(angles(), status="detected")) == 1
    assert len(measured(angles(), status="accepted", cyclic=["squat"])) == 3


def test_a_bout_that_cannot_be_cut_up_has_no_tempo():
    assert [each.tempo for each in measured(angles(yaw=0), cyclic=["squat"])] == [None]


def test_an_unfinished_last_repetition_is_left_off():
    assert [round(each.end) for each in measured(angles(), end=5)] == [2, 4]


def test_slow_motion_is_timed_as_in_life():
    assert measured(angles(), speed=0.25)[0].duration == pytest.approx(0.5, abs=0.03)


def test_someone_who_was_never_seen_gets_timing_alone():
    nobody = joint_angles(np.zeros(0), np.zeros((0, 13, 2), np.float32), np.zeros((0, 13), bool))
    (only,) = measured(nobody)
    assert (only.duration, only.joint, only.left, nobody.at("trunk", 1)) == (6, None, None, None)
