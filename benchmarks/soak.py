"""The whole kiosk, accelerated, on a simulated camera: visitors play, the camera is unplugged, processes are killed.

python benchmarks/soak.py [--hours 4] [--network VIDEO]

The stream and the sound are on. With --network, the camera is that video, served on loopback, and time is real.

One worker lives through most of the run, because a fresh process would hide a leak. Exits with 1 if anything leaks, or
a recovery is slow.
"""

import argparse
import json
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from installation import draw_off_screen
from mjpeg_camera import MjpegCamera
from websockets.sync.client import connect

from actspot.cli.kiosk import show_screen
from actspot.core.actions import TICK_RATE
from actspot.core.errors import ActspotError
from actspot.core.records import Frame
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.config_checks import load_config
from actspot.kiosk.engine.supervisor import supervise
from actspot.kiosk.engine.worker_supervisor import KioskLaunch
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.cameras.device import Device
from actspot.triggers.dispatch import TriggerSettings

TICKS, UNPLUGGED, STALLED, WORKER = range(4)  # what the camera and this script share
PAUSE = 420.0  # seconds of empty room between parties
STRIDE = 3  # the pipeline would thin the image by as much
MAX_GROWTH, LONGEST_RECOVERY = 0.05, 5.0


def shared(folder: Path, mode: str = "r+") -> np.ndarray:
    return np.asarray(np.memmap(folder / "shared", np.int64, mode, shape=4))


class SimulatedCamera(Device):
    """Gives the next frame as soon as the last has been dealt with."""

    def __init__(self, folder: Path, config: KioskConfig) -> None:
        from actspot.kiosk.engine.visitors import SimulatedVisitors
        from actspot.simulation.demo_room import INTRINSICS, DemoRoom

        super().__init__("soak")
        self._shared, self._intrinsics, self._room = shared(folder), INTRINSICS.subsampled(STRIDE), DemoRoom()
        self._visitors = SimulatedVisitors(config.actions, pause=PAUSE)
        self._skeletons = self._visitors.skeletons()
        self._empty = [self._image([], seed) for seed in range(7)]
        self._wanted = threading.Event()

    def watch(self, view) -> None:
        self._visitors.watch(view)
        self._wanted.set()

    def connect(self) -> SourceInfo:
        self._check_cable()
        self._shared[WORKER] = os.getpid()
        return SourceInfo(
            "soak", "openni", True, None, StreamInfo(self._intrinsics.width, self._intrinsics.height, 15), None
        )

    def read(self) -> Frame:
        self._wanted.wait(0.1)
        self._wanted.clear()
        self._check_cable()
        if self._shared[STALLED] == os.getpid():
            threading.Event().wait()
        self._shared[TICKS] = tick = int(self._shared[TICKS]) + 1
        skeletons = next(self._skeletons)
        depth = self._image(skeletons, tick) if skeletons else self._empty[tick % len(self._empty)]
        return Frame(tick / TICK_RATE, lambda: depth, intrinsics=self._intrinsics)

    def disconnect(self) -> None:
        """It holds nothing."""

    def _image(self, skeletons: list, seed: int) -> np.ndarray:
        return self._room.image(skeletons, seed)[::STRIDE, ::STRIDE].copy()

    def _check_cable(self) -> None:
        if self._shared[UNPLUGGED]:
            raise ActspotError("The simulated camera is unplugged.")


def open_camera(folder: Path, config: KioskConfig):
    from actspot.kiosk.engine.worker import KioskSource
    from actspot.sources.cameras.live import LiveSource

    camera = SimulatedCamera(folder, config)
    return KioskSource(LiveSource(camera), watch=camera.watch)


def open_network_camera(folder: Path, config: KioskConfig):
    from actspot.kiosk.engine.worker import open_kiosk_source

    feed, state = open_kiosk_source(config), shared(folder)
    state[WORKER], before = os.getpid(), int(state[TICKS])

    def watch(view) -> None:
        state[TICKS] = before + round(view.time * TICK_RATE)
        if state[STALLED] == os.getpid():
            threading.Event().wait()

    return replace(feed, watch=watch)


class Receivers:
    """An OSC port and a client of the feed, which count what comes."""

    def __init__(self) -> None:
        self.datagrams = self.objects = 0
        self._udp = socket.socket(type=socket.SOCK_DGRAM)
        self._udp.bind(("127.0.0.1", 0))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.settings = TriggerSettings(str(self._udp.getsockname()[1]), str(probe.getsockname()[1]), stream=True)
        for listen in (self._osc, self._feed):
            threading.Thread(target=listen, daemon=True).start()

    def _osc(self) -> None:
        while self._udp.recv(2048):
            self.datagrams += 1

    def _feed(self) -> None:
        while True:
            try:
                with connect(f"ws://127.0.0.1:{self.settings.websocket}", proxy=None) as feed:
                    for _ in feed:
                        self.objects += 1
            except Exception:  # the screen's process is starting
                time.sleep(0.5)


def run_kiosk(folder: Path, triggers: TriggerSettings, url: str | None) -> None:
    import logging

    logging.getLogger("actspot").setLevel(logging.INFO)
    config = replace(load_config(source=url or "openni:soak"), triggers=triggers)
    supervise(KioskLaunch(config, folder, partial(open_network_camera if url else open_camera, folder)), show_screen)


class Use(NamedTuple):
    megabytes: float
    threads: int
    handles: int


class Soak:
    def __init__(self, folder: Path, supervisor: int, camera: MjpegCamera | None) -> None:
        self._camera = camera
        self._folder, self._shared, self._supervisor = folder, shared(folder), psutil.Process(supervisor)
        self.recoveries: dict[str, list[float]] = {}

    @property
    def hours(self) -> float:
        return self._shared[TICKS] / TICK_RATE / 3600

    @property
    def worker(self) -> psutil.Process:
        return psutil.Process(int(self._shared[WORKER]))

    def until(self, hours: float) -> None:
        while (reached := self.hours) < hours:
            wait_for(lambda: self.hours > reached, "the stream to go on")
            time.sleep(0.2)

    def use(self) -> dict[str, Use]:
        """The least of several looks, since a file is open for a moment whenever counts are saved."""
        worker = self.worker
        screen = worker.parent()
        (spare,) = (child for child in screen.children() if child != worker)
        processes = {"supervisor": self._supervisor, "screen": screen, "worker": worker, "spare": spare}
        looks = []
        for _ in range(5):
            time.sleep(0.1)
            looks.append([(p.memory_info().rss / 2**20, p.num_threads(), p.num_fds()) for p in processes.values()])
        least = np.min(looks, axis=0)
        return {name: Use(row[0], int(row[1]), int(row[2])) for name, row in zip(processes, least, strict=True)}

    def recover_from(self, name: str, fault: Callable[[], object]) -> None:
        """Timed from when `fault` returns until the screen's process has an image again."""
        fault()
        began, runs = time.monotonic(), self._runs()
        wait_for(lambda: self._runs() > runs, f"recovery from: {name}")
        self.recoveries.setdefault(name, []).append(time.monotonic() - began)
        print(f"{self.hours:5.2f} h  {name}: {self.recoveries[name][-1]:.2f} s", flush=True)

    def replug(self) -> None:
        for unplugged in (True, False):
            self._shared[UNPLUGGED] = unplugged
            if self._camera:
                self._camera.unplugged = unplugged
            time.sleep(3.5 * unplugged)  # long enough for the worker to search for cameras

    def stall(self) -> None:
        self._shared[STALLED] = self._shared[WORKER]

    def _runs(self) -> int:
        return (self._folder / "kiosk.log").read_text("utf-8").count("Running on")


def wait_for(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 180
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"Gave up waiting for {what}.")
        time.sleep(0.02)


def compare(title: str, before: dict[str, Use], after: dict[str, Use], names: list[str]) -> bool:
    print(f"\n{title}")
    passed = True
    for name in names:
        old, new = before[name], after[name]
        growth = new.megabytes / old.megabytes - 1
        passed &= growth < MAX_GROWTH and new.threads <= old.threads and new.handles <= old.handles
        print(
            f"  {name:<11}{old.megabytes:6.1f} -> {new.megabytes:6.1f} MB ({growth:+.1%})"
            f"   threads {old.threads} -> {new.threads}   handles {old.handles} -> {new.handles}"
        )
    return passed


def inject_faults(soak: Soak, hours: float) -> bool:
    soak.until(0.05 * hours)
    soak.recover_from("camera plugged in again", soak.replug)
    soak.until(0.12 * hours)
    first, began = soak.use(), soak.hours
    for share in np.linspace(0.15, 0.8, 10):
        soak.until(share * hours)
        soak.recover_from("camera plugged in again", soak.replug)
    soak.until(0.85 * hours)
    last, span = soak.use(), soak.hours - began
    faults = {
        "worker killed": lambda: soak.worker.kill(),
        "crash in native code": lambda: soak.worker.send_signal(signal.SIGSEGV),
        "capture stalled": soak.stall,
    }
    for name, fault in faults.items():
        soak.recover_from(name, fault)
        time.sleep(11)  # failures that come faster than this are met with a growing wait
    replaced = soak.use()
    soak.recover_from("screen killed", lambda: soak.worker.parent().kill())
    soak.until(hours)
    passed = compare(f"From the end of warm-up, over {span:.2f} h of one worker", first, last, list(first))
    passed &= compare("From the end of warm-up until three workers later", first, replaced, ["supervisor", "screen"])
    slowest = max(map(max, soak.recoveries.values()))
    print(f"\n{soak.hours:.2f} h of stream time; the slowest recovery took {slowest:.2f} s.")
    return passed and slowest < LONGEST_RECOVERY


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=4.0, help="of stream time")
    parser.add_argument("--network", metavar="VIDEO", help="play this video as an http:// camera")
    args = parser.parse_args()
    hours, camera, receivers = args.hours, args.network and MjpegCamera(args.network), Receivers()
    with tempfile.TemporaryDirectory() as name:
        folder, began = Path(name), time.monotonic()
        shared(folder, "w+")
        draw_off_screen(folder)
        (folder / "alsa.conf").write_text("pcm.!default { type null }")  # on Linux, sound is played and not heard
        os.environ["ALSA_CONFIG_PATH"] = str(folder / "alsa.conf")
        arguments = folder, receivers.settings, camera and camera.url
        kiosk = multiprocessing.get_context("spawn").Process(target=run_kiosk, args=arguments)
        kiosk.start()
        try:
            passed = inject_faults(Soak(folder, kiosk.pid, camera), hours)
        finally:
            kiosk.terminate()
            kiosk.join()
        days = [json.loads(path.read_bytes()) for path in folder.glob("counts/*.json")]
        visitors, games = (sum(day[key] for day in days) for key in ("visitors", "games_finished"))
        print(f"{visitors} visitors and {games} whole games, in {time.monotonic() - began:.0f} s.")
        print(f"{receivers.datagrams} OSC datagrams and {receivers.objects} WebSocket messages came.")
        log = (folder / "kiosk.log").read_text("utf-8")
        print(f"{log.count('The worker ended')} workers and {log.count('The screen ended')} screens were replaced.")
        if "Traceback" in log or "There is no sound" in log:
            print(log)
            passed = False
    passed &= bool(receivers.datagrams and receivers.objects and (visitors if camera else games))
    print("Passed." if passed else "Failed.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
