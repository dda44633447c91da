"""The parts of speed.py that time each way of using actspot, on a small and a large input."""

import os
import shutil
import time
from unittest.mock import patch

import numpy as np
import psutil
import stopwatch
from inputs import FILMS, HD, LARGE, SMALL
from peers import bare_loop
from rows import Row, faster, run_faster
from staged_room import FPS

from actspot.batch.processes import default_count
from actspot.core.actions import TICK_RATE
from actspot.core.options import PipelineOptions
from actspot.core.records import Frame
from actspot.model.file import load_model
from actspot.pipeline.loop import Pipeline
from actspot.sources.base import SourceInfo, StreamInfo
from support.kiosk import running_kiosk

SHORT = 6  # seconds
API = "import sys, actspot; list(actspot.detect(sys.argv[1]))"
LESSONS = {
    SMALL: {"box": FILMS[SMALL], "applaud": "KTH/person01_handclapping_d1_uncomp.avi"},
    HD: {"crouch": FILMS[HD], "leap": FILMS[LARGE]},
}


def api(inputs):
    for size, seconds in (SMALL, SHORT), (HD, 60):
        path, work = inputs.video(size, seconds), f"`actspot.detect`, {seconds} s of {size[0]}x{size[1]}"
        yield run_faster(work, "real time", stopwatch.python("-c", API, path), seconds)


def head_counts(inputs):
    """Without decoding, and once the opening search for people is over."""
    quarters = list(inputs.images((HD[0] // 2, HD[1] // 2), FILMS[LARGE]))[::2]
    info = SourceInfo("tiles", "video", live=False, duration=None, depth=None, color=StreamInfo(*HD, TICK_RATE))
    for count in range(1, 5):
        times = []
        with Pipeline(info, load_model(), PipelineOptions()) as pipeline:
            for tick, quarter in enumerate(quarters * 2):
                tiles = [quarter] * count + [np.zeros_like(quarter)] * (4 - count)
                image = np.vstack([np.hstack(tiles[:2]), np.hstack(tiles[2:])])
                began = time.perf_counter()
                seen = pipeline.process(Frame(tick / TICK_RATE, load_color=image.view)).people
                times.append(time.perf_counter() - began)
        assert len(seen) == count
        mean = np.mean(times[len(quarters) :])
        yield Row(
            f"A tick with {count} in view, 720p", "", f"{1000 * mean:.0f} ms", result=f"{1 / mean:.0f} Hz at most"
        )


def outputs(inputs):
    path = inputs.video(HD, 2 * SHORT)
    plain = stopwatch.actspot("detect", path).seconds
    for option, name in ("--frames", "frames.csv"), ("--render", "annotated.mp4"):
        cost = stopwatch.actspot("detect", path, option, inputs.folder / name)
        yield run_faster(f"`detect {option}`, {2 * SHORT} s of 720p", "without the option", cost, plain)


def jobs(inputs):
    cores, folder = default_count(), inputs.folder / "batch"
    for kind, path in ("minutes of depth", inputs.kinect()), ("12 s clips of 720p", inputs.video(HD, 2 * SHORT)):
        folder.mkdir()
        for index in range(2 * cores):
            os.link(path, folder / f"{index}{path.suffix}")
        one, all_cores = (stopwatch.actspot("detect", folder, "--again", "--jobs", count) for count in (1, cores))
        yield run_faster(f"`detect --jobs {cores}`, {2 * cores} {kind}", "`--jobs 1`", all_cores, one.seconds)
        shutil.rmtree(folder)
        if path.suffix == ".mkv":
            path.unlink()


def teach(inputs):
    for size, films in LESSONS.items():
        folder = inputs.folder / f"lessons-{size[1]}"
        for action, film in films.items():
            (folder / action).mkdir(parents=True)
            for take in range(3):
                inputs.clip(folder / action / f"{take}.mp4", inputs.images(size, film, take * FPS, 3 * FPS), size)
        cost = stopwatch.actspot("teach", folder, "-o", folder.with_suffix(".actspot"))
        yield run_faster(f"`teach`, six 3 s clips of {size[0]}x{size[1]}", "real time", cost, 18)


def kiosk(inputs):
    for size in SMALL, HD:
        path, began = inputs.video(size), time.monotonic()
        with running_kiosk(inputs.folder, path, QT_QPA_PLATFORM="offscreen") as kiosk:
            kiosk.worker(1)
            start, family = time.monotonic() - began, psutil.Process(kiosk.process.pid)
            time.sleep(4)  # while a spare worker loads
            used = _seconds_used(family)
            time.sleep(SHORT)
            share = (_seconds_used(family) - used) / SHORT
            kiosk.process.terminate()
            kiosk.process.wait()
        shutil.rmtree(kiosk.folder)
        peer = float(bare_loop(path, SHORT // 2).output)
        work = f"CPU time for the kiosk on {size[0]}x{size[1]} video, drawing included"
        yield Row(
            work,
            "the bare loop",
            f"{share:.0%} of a core, and starts in {start:.1f} s",
            f"{peer:.0%} of a core",
            f"{peer / share:.1f}x",
        )


def first_run(inputs):
    path = inputs.kinect(seconds=SHORT)
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(inputs.folder / "kernels")):
        first, later = (stopwatch.actspot("detect", path).seconds for _ in range(2))
    yield faster(f"`detect`, {SHORT} s of depth", "the first run, which compiles", later, first)


def _seconds_used(parent):
    return sum(sum(process.cpu_times()[:2]) for process in (parent, *parent.children(recursive=True)))


PARTS = api, head_counts, outputs, jobs, teach, kiosk, first_run
