"""The desktop app: frames a second on screen, capture to overlay, start, seeking, and switching sources.

python benchmarks/app.py VIDEO [live] [slow] [start] [seek] [switch]

VIDEO shows one person. Its first seconds are paced at 30 frames a second as a webcam's 720p JPEG, and beside
simulated 640x576 depth as a Kinect's. The real window is used: with no screen, run this under `xvfb-run`.
"""

import argparse
import gc
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from math import inf
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, QTimer

from actspot.core.records import Frame, FrameResult
from actspot.desktop.presenters.meter import FrameRateMeter
from actspot.desktop.presenters.scene import Scene
from actspot.desktop.presenters.session import SourceRequest
from actspot.desktop.presenters.source_opener import SourceAccess
from actspot.desktop.window import MainWindow
from actspot.drawing.application import application
from actspot.pipeline.loop import Pipeline
from actspot.sources.base import Source, SourceInfo, StreamInfo
from actspot.sources.decoding import ImageDecoder
from actspot.sources.mkv.recorder import Recorder
from actspot.sources.opening import open_source
from actspot.sources.paced import PacedSource

FPS, FRAMES = 30, 150
COLOR, DEPTH = StreamInfo(1280, 720, FPS), StreamInfo(640, 576, FPS)
CAMERAS = {"webcam": "webcam, 720p", "kinect": "640x576 depth with 720p colour"}
FIRST_FRAME = """
import os, sys
from actspot.cli.main import main
from actspot.desktop.presenters.meter import FrameRateMeter
FrameRateMeter.painted = lambda meter, scene, now: scene.images and os._exit(42)
main(sys.argv[1:])
"""


class Bench(SourceAccess):
    """Cameras that play from memory, so that reading them costs what reading a camera does."""

    def __init__(self, video: Path) -> None:
        import cv2

        with open_source(video) as source:
            images = (cv2.resize(frame.color[..., ::-1], (1280, 720)) for frame in islice(source, FRAMES))
            self.jpegs = [cv2.imencode(".jpg", image)[1].tobytes() for image in images]
        with open_source("demo") as demo:
            self.depths = [np.pad(frame.depth, ((48, 48), (0, 0)), "edge") for frame in islice(demo, len(self.jpegs))]
            intrinsics = next(iter(demo)).intrinsics
        self.intrinsics = replace(intrinsics, height=DEPTH.height, cy=intrinsics.cy + 48)

    def open(self, request: SourceRequest) -> Source:
        return PacedSource(Clip(self, request.spec), loop=True) if request.spec in CAMERAS else super().open(request)


class Clip(Source):
    def __init__(self, bench: Bench, kind: str) -> None:
        self._bench, self._decoder = bench, ImageDecoder("mjpeg")
        self.info = SourceInfo(kind, kind, False, len(bench.jpegs) / FPS, DEPTH if kind == "kinect" else None, COLOR)

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        for index, (jpeg, depth) in enumerate(zip(self._bench.jpegs, self._bench.depths, strict=True)):
            frame = Frame(index / FPS, load_color=partial(self._decoder.color, jpeg), jpeg=jpeg)
            yield replace(frame, load_depth=depth.copy, intrinsics=self._bench.intrinsics) if self.info.depth else frame

    def close(self) -> None:
        pass


class FlushedMeter(FrameRateMeter):
    """Stops the clock once Qt has handed the painted window to the display server."""

    def painted(self, scene: Scene, now: float) -> None:
        QTimer.singleShot(0, lambda: FrameRateMeter.painted(self, scene, time.monotonic()))


def run_until(condition: Callable[[], object], seconds: float = 120, required: bool = True) -> None:
    loop, timer, deadline = QEventLoop(), QTimer(interval=2 if required else 100), time.monotonic() + seconds
    timer.timeout.connect(lambda: (condition() or time.monotonic() > deadline) and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()
    timer.deleteLater()
    if required and not condition():
        sys.exit("The app hung.")


def run_for(seconds: float) -> None:
    run_until(lambda: False, seconds, required=False)


@contextmanager
def app_window(bench: Bench, folder: Path) -> Iterator[MainWindow]:
    window = MainWindow(preferences=folder / "app.json", source_access=bench)
    window.show()
    try:
        yield window
        if errors := [notice.text for notice in window.workspace.notices.current if notice.error]:
            sys.exit(errors[0])
    finally:
        window.close()
        window.workspace.quit()


def show(window: MainWindow, spec: str, recognised: bool = True) -> None:
    workspace, video_view = window.workspace, window.player.video_view
    workspace.open(SourceRequest(spec))
    run_until(lambda: workspace.session and video_view.scene.images and video_view.scene.info is workspace.session.info)
    if recognised:
        run_until(lambda: not video_view.scene.busy)


def watch(window: MainWindow, seconds: float) -> tuple[float, np.ndarray, float]:
    """Frames a second, each measurement's delay in ms, and the cores used."""
    run_for(2)
    meter = window.player.video_view.meter = FlushedMeter(inf)
    began, used = time.monotonic(), time.process_time()
    run_for(seconds)
    elapsed = time.monotonic() - began
    delays = np.array([delay for _, delay in meter.delays]) * 1000
    return len(meter.frames) / elapsed, delays, (time.process_time() - used) / elapsed


def live(window: MainWindow, seconds: float) -> None:
    for spec, title in CAMERAS.items():
        show(window, spec)
        rate, delays, cores = watch(window, seconds)
        middle, worst = np.percentile(delays, (50, 95))
        print(f"{title}: {rate:.1f} fps on screen, using {cores:.2f} cores")
        print(f"  capture to overlay: median {middle:.0f} ms, 95th percentile {worst:.0f} ms")


def slow(window: MainWindow, seconds: float) -> None:
    recognise = Pipeline._recognise

    def delayed(*arguments: object) -> FrameResult:
        time.sleep(0.15)
        return recognise(*arguments)

    with patch.object(Pipeline, "_recognise", delayed):
        show(window, "kinect")
        rate, delays, _ = watch(window, seconds)
    thirds = ", ".join(f"{np.median(third):.0f}" for third in np.array_split(delays, 3))
    print(f"recognition slowed by 150 ms a frame: {rate:.1f} fps; lag in each third {thirds} ms")


def start(specs: list[str], folder: Path) -> None:
    for spec in specs:
        times = []
        for _ in range(4):
            began = time.monotonic()
            command = [sys.executable, "-c", FIRST_FRAME, spec]
            done = subprocess.run(command, env=os.environ | {"XDG_CONFIG_HOME": str(folder)}, timeout=120, check=False)
            if done.returncode != 42:
                sys.exit("The app did not show a frame.")
            times.append(time.monotonic() - began)
        print(f"warm start to first frame, {Path(spec).name}: {np.median(times[1:]):.2f} s")


def seek(window: MainWindow, specs: list[str]) -> None:
    for spec in specs:
        show(window, spec)
        file, times, chance = window.workspace.file, [], random.Random(0)
        file.player.play(False)
        meter = window.player.video_view.meter = FlushedMeter(inf)
        window.player.video_view.update()
        run_for(0.3)
        for _ in range(20):
            meter.frames.clear()
            began = time.monotonic()
            file.player.seek(chance.uniform(0, file.info.duration))
            run_until(partial(len, meter.frames))
            times.append((meter.frames[0] - began) * 1000)
        print(f"seek, {Path(spec).name}: median {np.median(times):.0f} ms, slowest {max(times):.0f} ms")


def switch(window: MainWindow, specs: list[str], count: int) -> None:
    """Every third switch comes before recognition has started."""
    process = psutil.Process()

    def footprint(switches: int) -> str:
        for index in range(switches):
            show(window, specs[index % len(specs)], recognised=index % 3 != 0)
        window.workspace.close()
        run_until(lambda: all(not each.daemon or each.name == "actspot-lasting" for each in threading.enumerate()))
        run_for(0.3)
        gc.collect()
        files = process.num_fds() if hasattr(process, "num_fds") else process.num_handles()
        return f"{process.memory_info().rss / 2**20:.0f} MB, {process.num_threads()} threads, {files} open files"

    print(f"after 20 switches to warm up: {footprint(20)}", flush=True)
    for half in (count // 2, count):
        print(f"after {half} more: {footprint(count // 2)}", flush=True)


def main() -> None:
    parts = ["live", "slow", "start", "seek", "switch"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("video", type=Path)
    parser.add_argument("parts", nargs="*", default=parts, help="default: all")
    parser.add_argument("--seconds", type=float, default=15, help="of each live measurement")
    parser.add_argument("--switches", type=int, default=100)
    args = parser.parse_args()
    os.environ["ACTSPOT_POSE_CACHE"] = "off"
    app = application()
    bench = Bench(args.video)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clip = Clip(bench, "kinect")
        with Recorder(folder / "depth-and-colour.mkv", clip.info) as recorder:
            for frame in clip:
                recorder.write(frame)
        files = ["demo", str(args.video), str(recorder.path)]
        if "start" in args.parts:
            start(files, folder)
        with app_window(bench, folder) as window:
            print(
                f"window {window.width()}x{window.height()} at {window.devicePixelRatio():g}x on {app.platformName()}"
            )
            for part, measure in {
                "live": partial(live, window, args.seconds),
                "slow": partial(slow, window, args.seconds),
                "seek": partial(seek, window, files),
                "switch": partial(switch, window, [*files, *CAMERAS], args.switches),
            }.items():
                if part in args.parts:
                    measure()


if __name__ == "__main__":
    main()
