"""A study in the real window: opening 500 recordings, opening a reviewed one, and scrubbing an hour of 5,000 events.

python benchmarks/study.py VIDEO

VIDEO is a few seconds of one person. It is analysed once, and then repeated to make the study and the hour. Times are
this process's CPU time on all threads, and the clock's. With no screen, run this under `xvfb-run`.
"""

import argparse
import os
import random
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
from PySide6.QtCore import QCoreApplication, QPoint, Qt
from PySide6.QtTest import QTest

from actspot.core.options import PipelineOptions
from actspot.core.records import Event
from actspot.desktop.presenters.session import SourceRequest
from actspot.desktop.window import MainWindow
from actspot.drawing.application import application
from actspot.kinematics.tracks import PoseTracks
from actspot.model.file import load_model
from actspot.study.analysis import AnalysedRecording, analyse
from actspot.study.corrections import Corrections
from actspot.study.review import RecordingReview, ReviewFile

HOUR, RECORDINGS, EVENTS, SCRUBS = 3600, 500, 5000, 60


def reviewed(path: Path, sample: AnalysedRecording, seconds: float, count: int) -> None:
    rng, actions, step = random.Random(0), sample.tracks.actions, seconds / count
    starts = (number * step for number in range(count))
    events = tuple(
        Event(id, "", 1, rng.choice(actions), start, start + rng.uniform(0.5, 2) * step, start, 0.9, status="accepted")
        for id, start in enumerate(starts, 1)
    )
    review = replace(sample.review, size=path.stat().st_size, duration=seconds, detected=(), presence={1: (0, seconds)})
    ReviewFile(path).write(replace(review, corrections=Corrections(events, reviewed=True)))


def make_hour(video: Path, path: Path, sample: AnalysedRecording) -> None:
    """The video's first second in 640x360, coded once and repeated. Its poses get noise, as real ones would have."""
    with av.open(str(video)) as source, av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", 30, {"bf": "0", "crf": "35"}, width=640, height=360)
        frames = (
            frame.reformat(640, 360, "rgb24").to_ndarray()
            for _, frame in zip(range(30), source.decode(video=0), strict=False)
        )
        packets = [packet for frame in frames for packet in stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24"))]
        coded = [(bytes(packet), packet.is_keyframe, packet.time_base) for packet in packets + stream.encode(None)]
        for number in range(30 * HOUR):
            content, is_keyframe, time_base = coded[number % len(coded)]
            packet = av.Packet(content)
            packet.stream, packet.time_base, packet.is_keyframe = stream, time_base, is_keyframe
            packet.pts = packet.dts = number
            file.mux(packet)
    arrays, ticks = dict(sample.tracks.arrays), 15 * HOUR
    arrays |= {name: np.resize(each, (ticks, *each.shape[1:])) for name, each in arrays.items() if each.ndim > 1}
    arrays["joints"] += np.random.default_rng(0).normal(0, 1, arrays["joints"].shape).astype(np.float32)
    arrays |= {"time": np.arange(ticks) / 15, "frame_time": np.arange(30 * HOUR) / 30}
    ReviewFile(path).write_tracks(PoseTracks(arrays))
    reviewed(path, sample, HOUR, EVENTS)


def run_until(condition: Callable[[], object]) -> None:
    while not condition():
        QCoreApplication.processEvents()
        time.sleep(0.002)
    QCoreApplication.processEvents()


def timed(title: str, work: Callable[[], object], repeats: int = 1) -> None:
    cpu, clock = time.process_time(), time.perf_counter()
    for _ in range(repeats):
        work()
    cpu, clock = (time.process_time() - cpu) / repeats, (time.perf_counter() - clock) / repeats
    print(f"| {title} | {1000 * cpu:.0f} ms | {1000 * clock:.0f} ms |", flush=True)


def measure(window: MainWindow, folder: Path) -> None:
    workspace, page = window.workspace, window.player

    def open_study() -> None:
        workspace.open(SourceRequest(str(folder)))
        run_until(lambda: window.study.isVisible() and window.study.table.items)

    def open_recording(name: str) -> None:
        workspace.open(SourceRequest(str(folder / name)))
        run_until(lambda: workspace.file and page.video_view.scene.images is workspace.file.images is not None)
        workspace.file.player.play(False)
        window.refresh()
        QCoreApplication.processEvents()

    def scrub() -> None:
        before = page.video_view.scene.images
        QTest.mouseMove(page.timeline.viewport(), QPoint(next(positions), 10))
        run_until(lambda: page.video_view.scene.images is not before)

    def correct() -> None:
        workspace.file.event_store.delete(workspace.file.event_store.events[:1])
        window.refresh()
        QCoreApplication.processEvents()

    print("| Task | CPU time | Clock time |\n|---|---|---|")
    timed(f"Open a study of {RECORDINGS} recordings", open_study)
    page.tabs.setCurrentWidget(page.events)
    timed("Open a reviewed clip", lambda: open_recording("000.mp4"))
    timed(f"Open a reviewed hour with {EVENTS} events", lambda: open_recording("hour.mp4"))
    QTest.mousePress(page.timeline.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(100, 10))
    positions = iter(range(105, 2000, 5))
    timed("Scrub that hour: each new picture", scrub, SCRUBS)
    workspace.change(show_angles=True)
    run_until(lambda: page.angle_plot.angles)
    timed("The same, with angles plotted", scrub, SCRUBS)
    workspace.change(show_angles=False)
    timed("Show a correction in that hour", correct)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    video = parser.parse_args().video
    os.environ["ACTSPOT_POSE_CACHE"] = "off"
    sample = analyse(str(video), load_model, PipelineOptions(), RecordingReview())
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "study")).mkdir()
        for number in range(RECORDINGS - 1):
            path = folder / f"{number:03}.mp4"
            os.link(folder / "000.mp4", path) if number else shutil.copy(video, path)
            reviewed(path, sample, sample.review.duration, 20)
        ReviewFile(folder / "000.mp4").write_tracks(sample.tracks)
        make_hour(video, folder / "hour.mp4", sample)
        application()
        window = MainWindow(preferences=Path(name, "app.json"))
        window.show()
        try:
            run_until(lambda: window.workspace.model)
            measure(window, folder)
        finally:
            window.close()
            window.workspace.quit()


if __name__ == "__main__":
    main()
