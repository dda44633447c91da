"""One prediction of a detector's two branches, against edmm-cnn and against a MediaPipe frame.

    python benchmarks/branches.py VIDEO [MODEL]

VIDEO shows one person. All run on one thread, in turns, and are timed by the processor time that they take.
edmm-cnn is its network alone, at stride 2. Its weights do not change its speed, so it is not trained.
"""

import argparse
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np

import actspot
from actspot.features.body_grid import BodyGrid
from actspot.features.motion_image import SIDE
from actspot.model.file import load_model
from actspot.recognition.detector import KeypointSequence
from actspot.recognition.neural.networks import Networks
from actspot.recognition.neural.scorer import Scorer
from actspot.recognition.onnx_session import open_session
from actspot.tracking.depth.tracker import SilhouetteTracker
from actspot.tracking.pose.backend import pose_backend
from actspot.tracking.pose.roi import Roi, find_pose
from actspot.training.papers.cnn import PUBLISHED_WIDTHS, RaoNetwork, network_graph

TICKS, ROUNDS = 20, 7


def demo_silhouettes(networks):
    tracker = SilhouetteTracker(networks.person_score)
    with actspot.open("demo") as source:
        for frame in islice(source, 0, None, 2):
            yield from (found.points for found in tracker.update(frame.depth, frame.intrinsics, frame.up, 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("video")
    parser.add_argument("model", type=Path, nargs="?")
    args = parser.parse_args()
    with actspot.open(args.video) as source:
        images = [frame.color for frame in islice(source, TICKS)]
    networks, backend = Networks(load_model(args.model)), pose_backend()
    silhouettes = list(islice(demo_silhouettes(networks), 30, 30 + TICKS))
    landmarker = backend.new_estimator(tracking=True)
    poses = [find_pose(landmarker, image, Roi.covering(image)) for image in images]
    if len(poses) < TICKS or not all(poses):
        parser.error(f"someone must be in view for the first {TICKS} frames")
    grid, depth_scorer, pose_scorer = BodyGrid(), Scorer(networks), Scorer(networks)
    cnn = open_session(network_graph(RaoNetwork(27, PUBLISHED_WIDTHS)))
    narrow = open_session(network_graph(RaoNetwork(27)))
    motion = np.random.default_rng(0).uniform(0, 255, (1, SIDE, SIDE)).astype(np.float32)

    def depth_branch(tick):
        """From a silhouette's points to probabilities."""
        body = networks.run_edmm(grid.push(silhouettes[tick]))
        depth_scorer.push(
            KeypointSequence((grid.centre + body.joints)[None], body.visible[None], body.logits[None]), None
        )

    def pose_branch(tick):
        joints = np.zeros((1, 13, 3), np.float32)
        joints[0, :, :2] = poses[tick].pixels * (1, -1)
        pose_scorer.push(None, KeypointSequence(joints, poses[tick].visible[None]))

    jobs = {
        "depth branch with its features": depth_branch,
        "edmm-cnn, at the published widths": lambda tick: cnn.run(None, {"features": motion}),
        "pose branch with its features": pose_branch,
        "MediaPipe, following one person": lambda tick: find_pose(landmarker, images[tick], Roi.covering(images[tick])),
        "edmm-cnn, as we train it": lambda tick: narrow.run(None, {"features": motion}),
    }
    times = defaultdict(list)
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            began = time.process_time()
            for tick in range(TICKS):
                job(tick)
            times[name].append((time.process_time() - began) / TICKS * 1000)
    landmarker.close()
    backend.close()
    depth, paper, pose, mediapipe, _ = medians = [np.median(each[1:]) for each in times.values()]  # the first warms up
    for name, milliseconds in zip(jobs, medians, strict=True):
        print(f"{name:42}{milliseconds:7.2f} ms")
    print(f"The depth branch is {paper / depth:.0f}x as fast as edmm-cnn at the published widths.")
    print(f"The pose branch costs {pose / mediapipe:.1%} of a MediaPipe frame.")


if __name__ == "__main__":
    main()
