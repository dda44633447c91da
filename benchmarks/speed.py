"""Times actspot beside its baselines, in the same run and at equal work, and prints the tables of docs/speed.md.

python benchmarks/speed.py DATA [PART...] [--earlier CHECKOUT]

With no PART it measures the main table, which takes about five minutes on two idle cores. "details" and "interfaces"
are the other two tables, and each part of a table can be named by itself. It needs 3 GB of temporary files. Reading is
compared with OpenNI 2 and pyk4a only after native/install-test-sdks.sh, with ACTSPOT_K4A_PYTHON set.
"""

import argparse
import json
import logging
import os
import shutil
import sys
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import cv2
import interfaces
import numpy as np
import stopwatch
from inputs import HD, LAP, LARGE, SMALL, STEP, Inputs
from peers import NumPyBodyGrid, OpenCvEdmm, bare_loop, opencv_edmm
from rows import HEADER, Row, alone, faster, run_faster
from staged_room import FPS, KINECT_MODES

import actspot
from actspot.core.cores import available_cores
from actspot.features.body_grid import BodyGrid
from actspot.features.edmm import SlidingEdmm
from actspot.model.file import load_model
from actspot.recognition.neural.networks import Networks
from actspot.tracking.depth.tracker import SilhouetteTracker
from support.sdks import HAS_OPENNI, K4A_PYTHON, NO_K4A, NO_OPENNI, best_times, with_k4a, with_openni

NOISE = 30  # mm: about twice the staged room's, at its back wall
LIVE_SECONDS, FOUR_SECONDS, LONG_SECONDS = 10, 30, 300
LIVE = """
import sys, time, actspot
from actspot.model.file import load_model
from actspot.pipeline.loop import Pipeline
from actspot.core.options import PipelineOptions
from actspot.sources.paced import PacedSource

seconds = int(sys.argv[2])
model = load_model()
with PacedSource(actspot.open(sys.argv[1])) as camera, Pipeline(camera.info, model, PipelineOptions()) as pipeline:
    used = time.process_time()
    analyses = pipeline.run(camera)
    last = next(analysis for analysis in analyses if analysis.frame.time >= seconds)
    print((time.process_time() - used) / seconds)
    analyses.close()
    assert len(last.people) == 1
"""


def detect(path, *words, **options):
    cost = stopwatch.actspot("detect", path, *words, **options)
    assert cost.output, f"no event was found in {path}, so its time says nothing"
    return cost


def in_turns(*runs, repeats=2):
    """Each one's quickest. They take turns, so that a busy moment does not fall on one alone."""
    return map(min, zip(*([run() for run in runs] for _ in range(repeats)), strict=True))


def video(inputs):
    path = inputs.video(HD)
    ours, peer = in_turns(partial(detect, path), partial(bare_loop, path))
    yield run_faster("`detect`, a minute of 720p video", "the bare loop", ours, peer.seconds)
    yield faster("The same, in CPU time", "the bare loop", ours.cpu_seconds, peer.cpu_seconds)


def four(inputs):
    path = inputs.four_people(FOUR_SECONDS)
    ours, peer = detect(path), bare_loop(path, people=4)
    assert len({json.loads(line)["person"] for line in ours.output.splitlines()}) == 4
    baseline = f"the bare loop with `num_poses=4`, which finds {float(peer.output):.1f}"
    yield run_faster(f"`detect`, {FOUR_SECONDS} s of four people in 720p", baseline, ours, peer.seconds)


def long(inputs):
    """One recording on all cores, again from the pose cache, and on one core."""
    path, minutes, cores = inputs.video(HD, LONG_SECONDS), f"{LONG_SECONDS // 60} minutes of 720p", available_cores()
    cached = {"ACTSPOT_POSE_CACHE": inputs.folder / "poses"}
    first = detect(path, **cached)
    assert detect(path, **cached).output == first.output
    again = detect(path, "--sensitivity", 0.7, repeats=2, **cached)
    yield run_faster(f"`detect`, {minutes} again with another setting", "real time", again, LONG_SECONDS)
    if hasattr(os, "sched_setaffinity"):
        one = detect(path, cores=1)
        assert one.output == first.output
        yield run_faster(f"`detect`, {minutes} on {cores} cores", "one core, with the same events", first, one.seconds)


def earlier(inputs):
    if not inputs.earlier:
        return
    package = shutil.copytree(inputs.earlier / "app/actspot", inputs.folder / "earlier/actspot")
    shutil.copytree(inputs.earlier / "models", package / "models")
    for module in package.glob("sources/*.py"):  # it passes PyAV an argument that has since been removed
        module.write_bytes(module.read_bytes().replace(b', metadata_errors="replace"', b""))
    path, before = inputs.kinect(), partial(detect, PYTHONPATH=package.parent)
    ours, theirs = in_turns(partial(detect, path), partial(before, path), repeats=4)  # the first run compiles
    yield run_faster("`detect`, a minute of 640x576 depth", "release 0.1.0", ours, theirs.seconds)
    path.unlink()


def sizes(inputs):
    for size in SMALL, LARGE:
        path, task = inputs.video(size), f"`detect`, a minute of {size[0]}x{size[1]} video"
        yield run_faster(task, "the bare loop", detect(path), bare_loop(path).seconds)


def live(inputs):
    ours = float(stopwatch.python("-c", LIVE, inputs.video(HD), LIVE_SECONDS).output)
    peer = float(bare_loop(inputs.video(HD), LIVE_SECONDS).output)
    shares = (f"{share:.0%} of a core" for share in (ours, peer))
    work = "CPU time for a 720p video paced as a webcam, without drawing"
    yield Row(work, "the bare loop", *shares, f"{peer / ours:.1f}x")


def depth(inputs):
    for color, streams in (False, "640x576 depth"), (True, "that depth and 720p MJPG"):
        original = inputs.kinect(color=color)
        yield run_faster(f"`detect`, a Kinect's file of {streams}", "real time", detect(original), 60)
        own = inputs.recorded(original)
        original.unlink()
        yield run_faster("`detect`, the same as the app records it", "real time", detect(own), 60)
        own.unlink()


def reading(inputs):
    def compare(work, baseline, path, peer):
        def read():
            with actspot.open(path) as source:
                return sum(frame.depth is not None for frame in source)

        return faster(work, baseline, best_times(read, 9)[0], peer("time_playback", path)[0], "ms")

    if HAS_OPENNI:
        with_openni("build_runtime", inputs.folder)
        with actspot.open("demo") as demo:
            images = [frame.depth for frame in islice(demo, 90)]
        with_openni("record_with_openni", inputs.folder, inputs.folder / "demo.oni", images)
        real = [inputs.data / "recordings/real" / name for name in ("urfall_room.oni", "3dj_test.oni")]
        for path in [*real, inputs.folder / "demo.oni"]:
            yield compare(f"Reading a frame of `{path.name}`", "OpenNI 2's playback", path, with_openni)
    else:
        yield Row("Reading `.oni`", "", NO_OPENNI)
    if K4A_PYTHON:
        for color in False, True:
            path, stamps = inputs.folder / "sdk.mkv", range(0, 150 * STEP, STEP)
            with_k4a("record", path, "NFOV_UNBINNED", (640, 576), stamps, inputs.calibration, color)
            work = f"Reading a frame of 640x576 `.mkv` depth{', beside colour' * color}"
            yield compare(work, "pyk4a's playback", path, with_k4a)
    else:
        yield Row("Reading `.mkv`", "", NO_K4A)


def pushing(work, baseline, kinds, frames, share_that_may_differ=0):
    """One step of ours and of the peer, in turns, once both have filled their windows and shown the same results."""
    ours, peer = (kind() for kind in kinds)
    for frame in frames * 2:
        assert np.mean(np.abs(ours.push(frame).astype(int) - peer.push(frame)) > 0) <= share_that_may_differ

    def push_all(each):
        return sum(each.push(frame) is not None for frame in frames)

    times = [[best_times(partial(push_all, each), 1)[1] for each in (ours, peer)] for _ in range(7)]
    return faster(work, baseline, *np.min(times, 0), "ms")


def features(inputs):
    cv2.setNumThreads(1)
    cases = [(mode, NOISE, "") for mode in KINECT_MODES] + [("NFOV_UNBINNED", 0, ", every pixel moving")]
    for mode, noise, remark in cases:
        frames = [frame.depth for frame in inputs.depths(mode, 2 * FPS)]
        kinds = (partial(kind, frames[0].shape, [2 * FPS], noise=noise) for kind in (SlidingEdmm, OpenCvEdmm))
        yield pushing("A full-frame EDMM step, {}x{}{}".format(*KINECT_MODES[mode], remark), "OpenCV", kinds, frames)
    tracker = SilhouetteTracker(Networks(load_model()).person_score)
    frames = inputs.depths("NFOV_UNBINNED")[::2]
    bodies = [body.points for frame in frames for body in tracker.update(frame.depth, frame.intrinsics, None, 1)]
    yield pushing("A silhouette to three-view EDMMs", "NumPy and OpenCV", (BodyGrid, NumPyBodyGrid), bodies, 0.01)
    cv2.setNumThreads(-1)


def clips(inputs):
    cv2.setNumThreads(1)
    real = np.stack([frame.depth for frame in actspot.open(inputs.data / "recordings/real/urfall_room.oni")])
    noisy = np.cumsum(np.random.default_rng(0).random((60, 576, 640)) < 0.4, 0, np.uint16)
    for name, clip in ("real, noisy 640x480 depth", real), ("640x576 with 40 % of pixels changing", noisy):
        assert np.array_equal(actspot.edmm(clip), opencv_edmm(clip))
        runs = [partial(lambda edmm, clip: edmm(clip).size and len(clip), f, clip) for f in (actspot.edmm, opencv_edmm)]
        times = [[best_times(run, 1)[1] for run in runs] for _ in range(7)]
        yield faster(f"`actspot.edmm`, a frame of {name}", "OpenCV", *np.min(times, 0), "ms")
    cv2.setNumThreads(-1)


def keypoints(inputs):
    folder = inputs.data / "motion/MSRC-12"
    seconds = sum(actspot.open(path).info.duration for path in folder.rglob("*.npz"))
    cost = stopwatch.actspot("detect", folder, "--jobs", 1, "--again")
    yield run_faster(f"`detect --jobs 1`, {seconds / 60:.0f} minutes of keypoint files", "real time", cost, seconds)


def opening(inputs):
    yield alone("`actspot --help`", stopwatch.actspot("--help", repeats=3).seconds)
    times = {}
    for kind, path in inputs.hours():
        times[kind] = best_times(lambda path=path: actspot.open(path).close() or 1, 2)[0] / 1000
        path.unlink()
    slowest = max(times, key=times.get)
    yield alone(f"Opening an hour of tiny pictures, in the slowest of {len(times)} kinds, {slowest}", times[slowest])
    path = inputs.kinect()
    for kind, each in ("a Kinect's file", path), ("720p video", inputs.video(HD)):
        yield alone(f"`actspot info`, a minute of {kind}", stopwatch.actspot("info", each, repeats=3).seconds)
    path.unlink()


def length(inputs):
    costs = []
    for seconds in 30, 300:
        costs.append(detect(path := inputs.kinect("NFOV_2X2BINNED", seconds)))
        path.unlink()
    slower, larger = (costs[1][field] / costs[0][field] for field in range(2))
    yield Row(
        "`detect`, 300 s of 320x288 depth",
        "30 s of it",
        *(f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB" for cost in reversed(costs)),
        f"{slower:.1f}x the time, {larger:.2f}x the memory",
    )


TABLES = {
    "main": (video, four, long, clips, earlier),
    "details": (sizes, live, depth, reading, features, keypoints, opening, length),
    "interfaces": interfaces.PARTS,
}


def main():
    names = [*TABLES, *(part.__name__ for table in TABLES.values() for part in table)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["main"], help=", ".join(names))
    parser.add_argument("--earlier", type=Path, metavar="CHECKOUT", help="of release 0.1.0, to compare depth with")
    args = parser.parse_intermixed_args()
    if unknown := set(args.parts) - set(names):
        parser.error(f"there is no part named {min(unknown)}")
    logging.disable(logging.WARNING)
    os.environ["ACTSPOT_POSE_CACHE"] = "off"
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(args.data, Path(folder), args.earlier)
        for path in args.data / "recordings/real/3dj_test.oni", inputs.video(HD, LAP // FPS):
            stopwatch.actspot("detect", path)  # compiles the kernels and fetches the pose weights
        for name, table in TABLES.items():
            if parts := [part for part in table if {name, part.__name__} & set(args.parts)]:
                print(f"\n{HEADER}")
            for part in parts:
                for row in part(inputs):
                    print(row, flush=True)


if __name__ == "__main__":
    main()
