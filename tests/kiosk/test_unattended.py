"""The real command, with all its processes."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import psutil
import pytest
from pythonosc.osc_message_builder import OscMessageBuilder

from actspot.tracking.pose.backend import pose_backend
from actspot.tracking.pose.mediapipe_weights import cached_pose_model
from support.commands import REAL, finish, press_ctrl_c
from support.kiosk import running_kiosk
from support.loopback import OscListener, eventually, free_port, virtual_display
from support.stream_servers import PASSWORD, rtsp_camera

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and folders")
ROOT = Path(__file__).parents[2]


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_it_outlasts_a_crash_a_hang_and_the_loss_of_its_screen(tmp_path):
    with OscListener() as listener:
        (tmp_path / "k.toml").write_text(f"[triggers]\nosc = {listener.port}")
        with running_kiosk(tmp_path, "demo", "--config", "k.toml") as kiosk:
            worker = kiosk.worker(1)
            screen = worker.parent()
            listener.until("/actspot/entered")
            worker.kill()
            listener.until("/actspot/left")
            kiosk.worker(2).suspend()
            worker = kiosk.worker(3)
            assert worker.parent() == screen
            screen.kill()
            kiosk.worker(4)
            eventually(lambda: gone(worker))
            family = psutil.Process(kiosk.process.pid).children(recursive=True)
            press_ctrl_c(kiosk.process)
            assert finish(kiosk.process).returncode == 0
            eventually(lambda: all(map(gone, family)))
    assert "The worker has stopped responding" in kiosk.log
    assert [path.name for path in kiosk.folder.iterdir()] == ["kiosk.log"]  # the demo's figures are not counted


def test_a_failure_before_it_has_ever_run_ends_it_with_one_message(tmp_path):
    with OscListener() as taken:
        (tmp_path / "k.toml").write_text(f"[control]\nosc = {taken.port}")
        with running_kiosk(tmp_path, "demo", "--config", "k.toml") as kiosk:
            done = finish(kiosk.process)
    assert done.returncode == 1
    assert "control.osc" in done.stderr.splitlines()[-1] and "control.osc" in kiosk.log


def test_it_streams_tells_its_state_and_obeys_commands_whatever_its_media_are(tmp_path):
    port = free_port(socket.SOCK_DGRAM)
    (tmp_path / "bad.mp4").write_text("no video")
    with OscListener() as listener:
        (tmp_path / "k.toml").write_text(
            f"[triggers]\nosc = [{listener.port}]\nstream = true\n[control]\nosc = {port}\n"
            "[screen]\nlogo = 'gone.png'\n[backdrops]\ndefault = 'bad.mp4'\n[sounds]\ngreet = 'bad.mp4'"
        )

        def wait_for(state):
            while listener.until("/actspot/game/state")["/actspot/game/state"] != [state]:
                pass

        def command(name):
            listener.sendto(OscMessageBuilder(f"/actspot/{name}").build().dgram, ("127.0.0.1", port))

        with running_kiosk(tmp_path, "demo", "--config", "k.toml") as kiosk:
            worker = kiosk.worker(1)
            wait_for("greet")
            assert listener.until("/actspot/body/1/distance")["/actspot/body/1/distance"][0] > 1
            command("reset")
            wait_for("attract")
            command("pause")
            wait_for("paused")
            worker.kill()
            wait_for("starting")
            wait_for("paused")
            command("resume")
            wait_for("attract")
            kiosk.process.terminate()
            assert finish(kiosk.process).returncode == 0
    assert "gone.png" in kiosk.log and "bad.mp4 cannot be shown" in kiosk.log and "The screen ended" not in kiosk.log


@pytest.mark.skipif(not shutil.which("xdotool"), reason="needs xdotool")
def test_on_x11_it_wakes_the_screen_and_the_chord_ends_it(tmp_path):
    from Xlib import X
    from Xlib.display import Display

    with virtual_display() as name:
        display = Display(name)
        display.force_screen_saver(X.ScreenSaverActive)
        blanked = lambda: display.screen().root.screensaver_query_info().state == 1  # noqa: E731
        assert blanked()
        with running_kiosk(tmp_path, "demo", DISPLAY=name, QT_QPA_PLATFORM="xcb") as kiosk:
            kiosk.worker(1)
            eventually(lambda: not blanked())
            subprocess.run(["xdotool", "key", "ctrl+shift+q"], env=os.environ | {"DISPLAY": name}, check=True)
            assert finish(kiosk.process).returncode == 0
        display.close()


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace, which sees native code's sockets too")
def test_a_default_run_with_poses_opens_no_network_socket_and_stores_no_picture(tmp_path):
    if not (pose_backend().installed and cached_pose_model()):
        pytest.skip("needs the pose weights, which the first run on a video fetches")
    clip = Path(os.environ.get("ACTSPOT_DATA", tmp_path), "video/exercise/jumping_jacks.mp4")
    if not clip.exists():  # MediaPipe then searches noise, and finds nobody
        with av.open(clip := tmp_path / "noise.mp4", "w") as video:
            stream = video.add_stream("mpeg4", 15, width=160, height=120)
            for image in np.random.default_rng(0).integers(0, 256, (15, 120, 160, 3), np.uint8):
                video.mux(stream.encode(av.VideoFrame.from_ndarray(image)))
            video.mux(stream.encode())
    trace = tmp_path / "trace"
    command = ["strace", "--seccomp-bpf", "-f", "-o", trace, "-e", "trace=%network,openat", *REAL]
    with running_kiosk(tmp_path, clip, command=command, ORT_DISABLE_TELEMETRY=None) as kiosk:
        supervisor = kiosk.worker(1).parent().parent()
        time.sleep(12)  # ONNX Runtime's uploader, if it were on, would wait ten seconds
        supervisor.send_signal(signal.SIGTERM)
        assert finish(kiosk.process).returncode == 0
    calls = trace.read_text(errors="replace")
    assert "pose_landmarker_full.task" in calls and "AF_UNIX" in calls
    assert "AF_INET" not in calls
    written = set(re.findall(r'"([^"]+)", [^)\n]*O_CREAT', calls))
    assert {
        Path(path).name
        for path in written
        if not re.search("__pycache__|numba|matplotlib|fontconfig|^/dev/|^/tmp/[^/]+$", path)
    } == {"kiosk.log"}


def test_the_installer_writes_a_launcher_and_a_unit_and_keeps_the_configuration(tmp_path):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = {"HOME": str(tmp_path), "PATH": path}
    subprocess.run([ROOT / "packaging/install.sh"], env=environment, check=True)
    settings = tmp_path / ".config/actspot/kiosk.toml"
    assert "[game]" in settings.read_text()
    settings.write_text("privacy = true")
    subprocess.run([ROOT / "packaging/install.sh"], env=environment, check=True)
    assert settings.read_text() == "privacy = true"
    program = shutil.which("actspot", path=path)
    assert f'ExecStart="{program}" kiosk' in (tmp_path / ".config/systemd/user/actspot-kiosk.service").read_text()
    assert f'Exec="{program}" %f' in (tmp_path / ".local/share/applications/actspot.desktop").read_text()


def test_a_network_cameras_password_stays_out_of_the_log(tmp_path):
    if not cached_pose_model():
        pytest.skip("needs the pose weights")
    address = f"127.0.0.1:{(port := free_port())}/cam"
    with rtsp_camera(tmp_path, port), running_kiosk(tmp_path, f"rtsp://viewer:{PASSWORD}@{address}") as kiosk:
        kiosk.worker(1)
    assert f"Running on rtsp://{address}" in kiosk.log
    assert "s3cret" not in kiosk.log
