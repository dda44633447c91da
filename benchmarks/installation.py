"""What an installation needs of speed: the time from capture to socket, and the cost of the kiosk's frame at 1080p.

python benchmarks/installation.py RECORDING... [--seconds 20] [--only latency|frames|kiosk]

Each recording is played as a camera. "kiosk" runs all of the kiosk's processes, drawing off screen.
"""

import argparse
import json
import multiprocessing
import os
import socket
import tempfile
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from pythonosc.osc_packet import OscPacket
from websockets.sync.client import connect

from actspot.kiosk.engine.config_checks import parse_config
from actspot.model.file import load_model
from actspot.sources.opening import open_source
from actspot.sources.tap import TappedSource
from actspot.triggers.dispatch import Triggers, TriggerSettings

WARM_UP = 4.0  # seconds of the source that are left out
MAX_FRAMES = 20_000


def draw_off_screen(folder: Path) -> None:
    (folder / "screen.json").write_text('{"screens": [{"width": 1920, "height": 1080}]}')
    os.environ["QT_QPA_PLATFORM"] = f"offscreen:configfile={folder / 'screen.json'}"


def clocks() -> tuple[float, float]:
    return time.monotonic(), time.process_time()


def camera(recording: str, folder: Path) -> TappedSource:
    """Notes each frame's time and when it was captured, where another process can read them."""
    log, frames = np.memmap(folder / "captures", np.float64, "r+", shape=(MAX_FRAMES, 3)), iter(range(MAX_FRAMES))

    def note(frame) -> None:
        log[next(frames)] = frame.time, frame.captured_at, time.process_time()

    return TappedSource(open_source(f"loop:{recording}"), note)


@contextmanager
def receivers(folder: Path):
    """Yields trigger settings, and a list of arrivals for each protocol: the source's time, and `clocks`."""
    np.memmap(folder / "captures", np.float64, "w+", shape=(MAX_FRAMES, 3))[:] = -1
    arrivals = {"OSC": [], "WebSocket": []}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    done = threading.Event()

    def osc() -> None:
        while datagram := udp.recv(2048):
            now = clocks()
            if b"/actspot/time" in datagram[:40]:
                arrivals["OSC"].append([OscPacket(datagram).messages[0].message.params[0], *now])
            elif b"/score/" in datagram and arrivals["OSC"]:  # a measurement has arrived when its last bundle has
                arrivals["OSC"][-1][1:] = now

    def websocket() -> None:
        while not done.wait(0.2):
            try:
                with connect(f"ws://127.0.0.1:{port}", proxy=None) as feed:
                    for text in feed:
                        now, message = clocks(), json.loads(text)
                        if message["kind"] == "bodies":
                            arrivals["WebSocket"].append([message["time"], *now])
            except Exception:  # the feed is not there yet, or has gone
                continue

    for listen in (osc, websocket):
        threading.Thread(target=listen, daemon=True).start()
    yield TriggerSettings(str(udp.getsockname()[1]), str(port), stream=True), arrivals
    done.set()
    udp.sendto(b"", udp.getsockname())


def report(title: str, folder: Path, arrivals: dict, cpu: bool) -> None:
    captures = np.fromfile(folder / "captures").reshape(-1, 3)
    for name, rows in arrivals.items():
        rows = np.array([row for row in rows[:-2] if row[0] > WARM_UP])
        captured = captures[np.abs(captures[:, 0] - rows[:, :1]).argmin(1)]
        wall, work = np.percentile(1000 * (rows[:, 1:] - captured[:, 1:]), (50, 95), axis=0).T
        line = f"  {title}, {name}: median {wall[0]:.1f} ms, 95th percentile {wall[1]:.1f} ms, of {len(rows)}"
        print(line + f"; CPU time {work[0]:.1f} and {work[1]:.1f} ms" * cpu, flush=True)


def latency(recording: str, seconds: float, folder: Path) -> None:
    """As `actspot detect --stream` runs it."""
    from actspot.core.options import PipelineOptions
    from actspot.pipeline.loop import Pipeline

    model = load_model()
    actions = model.action_names
    with (
        receivers(folder) as (settings, arrivals),
        Triggers(settings) as triggers,
        camera(recording, folder) as source,
        Pipeline(source.info, model, PipelineOptions()) as pipeline,
        closing(pipeline.run(source)) as results,
    ):
        first = None
        for result in results:
            first = result.frame.time if first is None else first
            if result.frame.time > first + WARM_UP:
                triggers.publish(result, actions)
            if result.frame.time > first + WARM_UP + seconds:
                break
    report("detect", folder, arrivals, cpu=True)


def frames(recording: str, seconds: float, _: Path) -> None:
    """The CPU time of painting the window 30 times a second, and of the worker's part of each second."""
    from actspot.drawing.application import application
    from actspot.kiosk.engine.counts import DailyCounts
    from actspot.kiosk.engine.presenter import KioskPresenter
    from actspot.kiosk.screen.raster import compile_kernels
    from actspot.kiosk.screen.renderer import KioskRenderer
    from actspot.kiosk.screen.theme import KioskLayout
    from actspot.pipeline.loop import Pipeline

    application()
    compile_kernels()
    config = parse_config("game.starts_after = 3", Path())
    renderer, costs, views = KioskRenderer(config, KioskLayout((1920, 1080))), [], []
    with open_source(recording) as source, Pipeline(source.info, load_model(), config.recognition) as pipeline:
        show, began = KioskPresenter(config, source.info, DailyCounts(None)), None
        for result in pipeline.run(source):
            views.append(show.update(result))
            began = began or (result.frame.time > 1 and (result.frame.time, time.process_time()))
            if result.frame.time > seconds:
                break
        worker = (time.process_time() - began[1]) / (result.frame.time - began[0])
    times = [view.time for view in views]
    for now in np.arange(times[0], times[-1], 1 / 30):
        before = time.process_time()
        renderer.render(views[np.searchsorted(times, now, "right") - 1], 1 / 30).copy()  # as to the window
        costs.append(1000 * (time.process_time() - before))
    median, high = np.percentile(costs, (50, 95))
    print(f"  frame: median {median:.1f} ms, 95th percentile {high:.1f} ms of CPU time", end="; ")
    print(f"cores: {np.mean(costs) * 0.03:.2f} to draw, {worker:.2f} to decode and recognise", flush=True)


def open_camera(recording: str, folder: Path, _):
    from actspot.kiosk.engine.worker import KioskSource

    return KioskSource(camera(recording, folder), "recording")


def run_kiosk(recording: str, folder: Path, settings: TriggerSettings) -> None:
    from actspot.cli.kiosk import show_screen
    from actspot.kiosk.engine.supervisor import supervise
    from actspot.kiosk.engine.worker_supervisor import KioskLaunch

    config = replace(parse_config("", Path()), source=recording, triggers=settings)
    supervise(KioskLaunch(config, folder, partial(open_camera, recording, folder)), show_screen)


def kiosk(recording: str, seconds: float, folder: Path) -> None:
    with receivers(folder) as (settings, arrivals):
        process = multiprocessing.get_context("spawn").Process(target=run_kiosk, args=(recording, folder, settings))
        process.start()
        try:
            while process.is_alive() and len(arrivals["OSC"]) < 100:  # by then the spare worker has loaded
                time.sleep(0.2)
            for rows in arrivals.values():
                del rows[:-1]
            time.sleep(seconds)
            measured = {name: list(rows) for name, rows in arrivals.items()}
        finally:
            process.terminate()
            process.join()
    report("kiosk", folder, measured, cpu=False)


def main() -> None:
    measures = {measure.__name__: measure for measure in (latency, frames, kiosk)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--only", choices=measures)
    args = parser.parse_args()
    for recording in args.recordings:
        print(Path(recording).name)
        for name in [args.only] if args.only else measures:
            with tempfile.TemporaryDirectory() as folder:
                draw_off_screen(Path(folder))
                measures[name](recording, args.seconds, Path(folder))


if __name__ == "__main__":
    main()
