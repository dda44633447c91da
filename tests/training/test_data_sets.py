import shutil

import numpy as np
import pytest

pytest.importorskip("scipy", reason="needs the train extra")

from actspot.core.errors import ActspotError
from actspot.core.skeleton import WRISTS
from actspot.training.datasets import kinect_set
from support.made_up_sets import bar_frames, write_msr


@pytest.mark.parametrize(
    ("name", "clips", "actions", "subjects"),
    [("UTD-MHAD", 861, 27, 8), ("MSR-Action3D", 557, 20, 10), ("UTKinect", 199, 10, 10), ("PRECOG", 353, 8, 12)],
)
def test_each_set_is_read_whole(data_folder, name, clips, actions, subjects):
    found = kinect_set(data_folder / name)
    assert (found.name, len(found.samples), len(found.catalogue.names)) == (name, clips, actions)
    assert {sample.action for sample in found.samples} == set(found.catalogue.names)
    assert len({sample.subject for sample in found.samples}) == subjects
    assert all(sample.points.shape[1:] == (20, 2) for sample in found.samples)


@pytest.mark.parametrize("name", ["UTD-MHAD", "MSR-Action3D"])
def test_recorded_depth_is_unmirrored_and_fits_its_skeleton(data_folder, name):
    sample = next(sample for sample in kinect_set(data_folder / name).samples if sample.action == "wave")
    left, right = sample.clip.joints[:, WRISTS].transpose(1, 0, 2)
    assert right[0, 0] < left[0, 0]
    assert np.ptp(right[:, 1]) > np.ptp(left[:, 1])
    gaps = [np.linalg.norm(points - at, axis=1).min() for points, at in zip(sample.surfaces(), right, strict=False)]
    assert np.mean(gaps) < 0.06


def test_msrs_two_kinds_of_skeleton_agree(data_folder, tmp_path):
    shutil.copy(next((data_folder / "MSR-Action3D").glob("*/a01_s01_e01_skeleton.txt")), tmp_path)
    (on_screen,), in_metres = kinect_set(tmp_path).samples, kinect_set(data_folder / "MSR-Action3D").samples[0]
    assert np.abs(on_screen.clip.joints - in_metres.clip.joints).max() < 0.02


def test_msrs_points_are_the_screen_files_own(data_folder):
    path = next((data_folder / "MSR-Action3D").glob("*/a01_s01_e01_skeleton.txt"))
    assert np.array_equal(
        kinect_set(data_folder / "MSR-Action3D").samples[0].points.reshape(-1, 2), np.loadtxt(path)[:, :2]
    )


def test_msrs_own_depth_files_are_read_and_a_cut_one_is_named(tmp_path):
    frames, path = bar_frames(1), tmp_path / "a02_s03_e01_sdepth.bin"
    path.write_bytes(np.r_[4, 80, 60, frames.ravel()].astype("<i4").tobytes())
    (sample,) = kinect_set(tmp_path).samples
    assert (sample.action, sample.subject, sample.clip) == ("horizontal_wave", 3, None)
    assert np.array_equal(sample.frames(), frames)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ActspotError, match=r"a02_s03_e01_sdepth\.bin is damaged"):
        sample.frames()


def test_a_missing_file_is_named(tmp_path):
    (write_msr(tmp_path / "msr") / "a02_s03_e01_skeleton3D.txt").unlink()
    with pytest.raises(ActspotError, match="no skeleton file for a02_s03_e01"):
        kinect_set(tmp_path / "msr")
