import itertools
import threading
import time
from dataclasses import replace

import pytest

from actspot.core.errors import ActspotError
from actspot.sources import paced
from actspot.sources.cameras.live import LiveSource
from actspot.sources.capture import READ_AHEAD, capture
from actspot.sources.opening import open_source
from actspot.sources.orientation import Orientation, OrientedSource
from actspot.sources.paced import PacedSource
from actspot.sources.tap import TappedSource
from support.fake_cameras import QUICK, ScriptedDevice
from support.images import depth_number, warnings_in
from support.loopback import eventually
from support.mkv_files import steady_captures, write_kinect_file

UNPLUGGED = ActspotError("Unplugged.")


@pytest.fixture
def recording(tmp_path):
    return open_source(write_kinect_file(tmp_path / "a.mkv", steady_captures(20)))


def test_a_file_never_drops_and_is_read_only_a_little_ahead(recording):
    threads = []
    frames = capture(recording, prepare=lambda frame: threads.append(threading.current_thread()))
    first = next(frames)
    eventually(lambda: len(threads) > READ_AHEAD)
    time.sleep(0.05)
    assert len(threads) <= READ_AHEAD + 2
    assert [depth_number(frame.depth) for frame in (first, *frames)] == list(range(20))
    assert threading.current_thread() not in threads


def test_an_error_arrives_after_the_frames_before_it(recording):
    def fail(frame):
        if depth_number(frame.depth) == 3:
            raise ActspotError("Broken.")

    seen = []
    with pytest.raises(ActspotError, match="Broken"):
        seen.extend(capture(recording, prepare=fail))
    assert len(seen) == 3


def test_closing_the_generator_joins_the_thread(recording):
    frames = capture(recording)
    next(frames)
    frames.close()
    assert "actspot-capture" not in [thread.name for thread in threading.enumerate()]


def test_a_slow_consumer_gets_the_newest_frame_while_a_tap_sees_all():
    device, tapped = ScriptedDevice(5.0), []
    with TappedSource(LiveSource(device, QUICK), tapped.append) as source:
        frames = capture(source)
        assert next(frames).time == 0
        device.send(5.1, 5.2, 5.3, 5.4)
        eventually(lambda: len(tapped) == 5)
        assert next(frames).time >= 0.3  # the very last may be on its way still
        frames.close()
    assert [frame.time for frame in tapped] == [0, 0.1, 0.2, 0.3, 0.4]


def test_cancelling_works_through_wrappers_while_the_camera_is_unplugged():
    device, cancel = ScriptedDevice(0.0), threading.Event()
    with TappedSource(OrientedSource(LiveSource(device, QUICK), Orientation.of(90)), id) as source:
        frames = capture(source, cancel)
        assert next(frames).color.shape == (32, 24, 3)
        device.present = False
        device.send(UNPLUGGED)
        eventually(lambda: not source.connected)
        threading.Timer(0.05, cancel.set).start()
        assert list(frames) == []


def test_time_runs_on_across_unplugs_and_jumps_of_the_cameras_clock(caplog):
    device = ScriptedDevice(1.7e9)
    with LiveSource(device, QUICK) as source:
        frames = source.frames_until(threading.Event())
        first = next(frames)
        device.send(1.7e9 + 0.25, UNPLUGGED, 0.0, 0.5, 0.1, 9000.0, 9000.0)
        times = [frame.time for frame in (first, *itertools.islice(frames, 6))]
    assert times == sorted(times)
    assert (times[1], times[3] - times[2]) == pytest.approx((0.25, 0.5), abs=1e-5)
    assert times[-1] < 60
    assert warnings_in(caplog) == ["camera is disconnected; waiting for it to come back."]


def test_a_camera_that_sends_nothing_times_out():
    device = ScriptedDevice()
    with pytest.raises(ActspotError, match="opens but sends no pictures"):
        LiveSource(device, replace(QUICK, first_frame=0.02))
    assert not device.open


def test_a_driver_that_hangs_while_opening_is_left_behind_and_still_releases_the_camera():
    device, release = ScriptedDevice(0.0), threading.Event()
    device.connect = lambda: release.wait() and ScriptedDevice.connect(device)
    with pytest.raises(ActspotError, match="did not open within"):
        LiveSource(device, replace(QUICK, opening=0.02, closing=0.02))
    release.set()
    eventually(lambda: "actspot-camera" not in [thread.name for thread in threading.enumerate()])
    assert not device.open


def test_a_fault_in_the_program_is_raised_and_not_retried():
    device = ScriptedDevice(0.0, ZeroDivisionError())
    with LiveSource(device, QUICK) as source, pytest.raises(ZeroDivisionError):
        list(source)


def test_a_forgotten_source_switches_its_camera_off():
    device = ScriptedDevice(0.0)
    next(iter(LiveSource(device, QUICK)))
    eventually(lambda: not device.open)


def test_a_paced_file_is_live_never_early_and_can_loop(tmp_path):
    with PacedSource(open_source(write_kinect_file(tmp_path / "a.mkv", steady_captures(3))), loop=True) as source:
        assert (source.info.live, source.info.duration, source.connected) == (True, None, True)
        frames = [(frame, time.monotonic()) for frame in itertools.islice(source, 7)]
    for frame, arrival in frames:
        assert arrival >= frame.captured_at - 0.001
        assert depth_number(frame.depth) == round(frame.time * 30) % 3
    assert frames[-1][0].time > 0.19


def test_a_paced_file_cuts_a_long_gap_short(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(paced, "LONGEST_WAIT", 0.1)
    monkeypatch.setattr(paced, "BACKLOG", 99)  # so that a busy machine drops nothing
    moments = steady_captures(2) + steady_captures(2, start=3_000_000_000)
    frames = list(PacedSource(open_source(write_kinect_file(tmp_path / "a.mkv", moments))))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.033, 0.133, 0.167], abs=0.001)
    assert ["no frames for over a minute" in text for text in warnings_in(caplog)] == [True]
