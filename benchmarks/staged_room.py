"""UTD-MHAD's real performers in a simulated room, seen through a real device's lens, with simulated noise.

This shares no code with the simulator that training uses, so that it can judge what was learnt there.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.io import loadmat

from actspot.core.intrinsics import KINECT_V1_FOCAL, Intrinsics
from actspot.core.records import Event, Frame
from actspot.sources.base import Source, SourceInfo, StreamInfo
from actspot.sources.kinect_calibration import KinectCalibration
from actspot.training.catalogue import UTD

FPS = 30
KINECT_MODES = {
    "NFOV_2X2BINNED": (320, 288),
    "NFOV_UNBINNED": (640, 576),
    "WFOV_2X2BINNED": (512, 512),
    "WFOV_UNBINNED": (1024, 1024),
}
_CLEARANCE, _SWAY = 1200, 20  # mm from the performer to the back wall, and of the head


@dataclass(frozen=True)
class Setup:
    """Lengths are millimetres, and angles degrees."""

    mode: str = "NFOV_UNBINNED"  # of an Azure Kinect, or "OPENNI"
    distance: float = 2700
    height: float = 1100
    pitch: float = 4
    turn: float = 0
    noise: float = 4  # standard deviation at 2.5 m
    offset: float = 0  # of the performer, to the right
    rest: int = 30  # frames before and after each clip, in which the performer stands and sways; then comes a cut


class StagedSource(Source):
    def __init__(self, data, clips, setup, seed):
        self._setup, self._seed = setup, seed
        self._clips = [loadmat(data / f"UTD-MHAD/Depth/{n}_depth.mat")["d_depth"].transpose(2, 0, 1) for n in clips]
        self._intrinsics = Intrinsics(640, 480, 2 * KINECT_V1_FOCAL, 2 * KINECT_V1_FOCAL, 320, 240)
        if setup.mode != "OPENNI":
            calibration = (data / "recordings/calibration/pyk4a_recording_attachment.json").read_bytes()
            self._intrinsics = KinectCalibration.parse(calibration).intrinsics(*KINECT_MODES[setup.mode])
        self.truth, count = [], 0
        for name, clip in zip(clips, self._clips, strict=True):
            action = UTD.actions[int(name[1:].split("_")[0]) - 1].name
            self.truth.append(
                Event(0, name, 1, action, (count + setup.rest) / FPS, (count + setup.rest + len(clip)) / FPS, 0, 1)
            )
            count += len(clip) + 2 * setup.rest
        depth = StreamInfo(self._intrinsics.width, self._intrinsics.height, FPS, count)
        self.info = SourceInfo("staged", "mkv", False, count / FPS, depth, None)

    def frames(self, start=0.0):
        setup, intrinsics, rng = self._setup, self._intrinsics, np.random.default_rng(self._seed)
        pitch, turn = (cv2.Rodrigues(np.radians(a))[0] for a in ([setup.pitch, 0.0, 0.0], [0.0, setup.turn, 0.0]))
        room = _empty_room(intrinsics.rays() @ pitch, setup.height, setup.distance + _CLEARANCE)
        count = 0
        for clip in self._clips:
            bodies = [_body_points(frame) for frame in clip]
            first = bodies[0]
            feet = np.array([np.median(first[:, 0]), np.percentile(first[:, 1], 99.8), np.median(first[:, 2])])
            bodies = [(body - feet) @ turn.T + [setup.offset, setup.height, setup.distance] for body in bodies]
            for points in [bodies[0]] * setup.rest + bodies + [bodies[-1]] * setup.rest:
                lean = np.sin(count / FPS * np.array([1.3, 0, 0.9])) * _SWAY / 1700  # about the feet
                body = _draw((points + (setup.height - points[:, 1:2]) * lean) @ pitch.T, intrinsics)
                depth = _sense(np.minimum(room, body), setup.noise, rng)
                yield Frame(count / FPS, lambda depth=depth: depth, intrinsics=intrinsics)
                count += 1

    def close(self):
        self._clips = []


def _body_points(depth):
    """Un-mirrored points (x right, y down, z away), dense enough to leave no holes."""
    left, top, width, height = cv2.boundingRect((depth > 0).astype(np.uint8))
    dense = depth[top : top + height, left : left + width].repeat(3, 0).repeat(3, 1)
    v, u = np.nonzero(dense)
    z = dense[v, u].astype(float)
    return np.stack([(160 - left - u / 3) * z / KINECT_V1_FOCAL, (top + v / 3 - 120) * z / KINECT_V1_FOCAL, z], -1)


def _draw(points, intrinsics):
    body = np.full((intrinsics.height, intrinsics.width), 1e5, np.float32)
    u, v = intrinsics.project(points).round().astype(int).T
    seen = (u >= 0) & (u < intrinsics.width) & (v >= 0) & (v < intrinsics.height)
    np.minimum.at(body, (v[seen], u[seen]), points[seen, 2].astype(np.float32))
    return cv2.morphologyEx(body, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))  # fills gaps between depth steps


def _empty_room(rays, floor, wall):
    """A floor, a back wall, side walls and a cupboard's front."""
    with np.errstate(divide="ignore", invalid="ignore"):
        hits = [floor / rays[..., 1], wall / rays[..., 2], 2400 / np.abs(rays[..., 0])]
        reach = (wall - 600) / rays[..., 2]
        x, y = rays[..., 0] * reach, rays[..., 1] * reach
        hits.append(np.where((x > -1900) & (x < -900) & (y > floor - 1300), reach, np.inf))
    return np.min([np.where(hit > 0, hit, np.inf) for hit in hits], 0)


def _sense(depth, noise, rng):
    """Noise that grows with range, and drop-outs at edges and at random."""
    depth = np.where(depth < 7000, depth, 0).astype(np.float32)
    edge = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 150
    lost = rng.random(depth.shape, np.float32) < np.where(edge, 0.35, 0.002)
    noisy = depth + rng.standard_normal(depth.shape, np.float32) * noise * (depth / 2500) ** 2
    return np.where(lost, 0, noisy).round().astype(np.uint16)
