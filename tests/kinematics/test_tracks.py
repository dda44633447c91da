import numpy as np
import pytest

from actspot.core.records import Body, Frame, FrameResult
from actspot.kinematics.angles import person_angles
from actspot.kinematics.tracks import PoseTracks, TrackRecorder
from actspot.sources.base import SourceInfo, StreamInfo
from support.motion import squats
from support.stand_ins import person

DEPTH = SourceInfo("a.oni", "oni", False, 2.0, StreamInfo(320, 240, 15), None)


def test_people_in_depth_come_back_from_the_file_and_are_measured_in_space(tmp_path):
    recorder, (times, joints), pose = TrackRecorder(DEPTH, ["wave"]), squats(count=1, yaw=0), person().pose
    for index, time in enumerate(times.tolist()):
        seen = person(7, pose=None, depth_pose=pose, distance=2.5, body=Body(depth=(joints[index], pose.visible)))
        recorder.add(FrameResult(Frame(time), (person(2, pose=None), seen)[index % 2 :], (), True))
    (tmp_path / "poses.npz").write_bytes(recorder.tracks().encode())
    tracks = PoseTracks.read(tmp_path / "poses.npz")
    assert [[each.id for each in tracks.people(index)] for index in (0, 1)] == [[2, 7], [7]]
    (again,) = tracks.people(1)
    assert (again.pose, again.distance, tracks.actions) == (None, 2.5, ("wave",))
    assert np.array_equal(again.depth_pose.points, pose.points)
    angles = person_angles(tracks, tracks.arrays["person"], 7)
    assert (angles.geometry, angles.at("left_knee", 1.0)) == ("space", pytest.approx(90, abs=0.5))


def test_a_damaged_file_of_poses_counts_as_none(tmp_path):
    (tmp_path / "poses.npz").write_bytes(TrackRecorder(DEPTH, []).tracks().encode()[:-40])
    assert PoseTracks.read(tmp_path / "poses.npz") is None
