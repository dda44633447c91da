"""Real video servers on loopback, which stand for network cameras."""

import base64
import hashlib
import json
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from fractions import Fraction

import av
import pytest

from support.images import color_image
from support.loopback import eventually

PASSWORD = "s3cret/@#x"
FPS, SIZE = 20, (64, 48)


@contextmanager
def _running(*command, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), **quiet, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def _accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def rtsp_camera(folder, port):
    """MediaMTX with H.264 at /cam, for "viewer" with PASSWORD."""
    digest = "sha256:" + base64.b64encode(hashlib.sha256(PASSWORD.encode()).digest()).decode()
    settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "authInternalUsers": [
            {"user": "any", "permissions": [{"action": "publish"}]},
            {"user": "viewer", "pass": digest, "permissions": [{"action": "read"}]},
        ],
        "paths": {"cam": {}},
    }
    (folder / "mediamtx.yml").write_text(json.dumps(settings))
    started, stop = threading.Event(), threading.Event()

    def publish():
        url, options = f"rtsp://127.0.0.1:{port}/cam", {"rtsp_transport": "tcp"}
        with suppress(av.FFmpegError), av.open(url, "w", "rtsp", container_options=options) as output:
            stream = output.add_stream("libx264", FPS, {"g": "5", "tune": "zerolatency"}, width=SIZE[0], height=SIZE[1])
            for number in range(10**6):
                image = av.VideoFrame.from_ndarray(color_image(number % 25, *SIZE), "rgb24")
                image.pts, image.time_base = number, Fraction(1, FPS)
                output.mux(stream.encode(image))
                started.set()
                if stop.wait(1 / FPS):
                    return

    with _running("mediamtx", "mediamtx.yml", cwd=folder):
        eventually(lambda: _accepts(port))
        (thread := threading.Thread(target=publish)).start()
        try:
            eventually(started.is_set)
            yield
        finally:
            stop.set()
            thread.join()


def mjpeg_camera(video, port, container="mpjpeg"):
    """FFmpeg, serving one client."""
    serve = "-c:v", "mjpeg", "-q:v", 2, "-f", container, "-listen", 1, f"http://127.0.0.1:{port}/video"
    return _running("ffmpeg", "-re", "-stream_loop", -1, "-i", video, *serve)
