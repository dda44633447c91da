"""Network cameras, against real servers on loopback."""

import socket
import threading
import time
import traceback
from collections import deque
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import numpy as np
import pytest

from actspot.cli.main import main
from actspot.core.errors import ActspotError
from actspot.sources.cameras.live import LiveSource
from actspot.sources.cameras.network import NetworkCamera
from actspot.sources.opening import open_source
from actspot.sources.registry import display_name
from support.images import color_image, color_number, jpeg_of, red_corner, write_video
from support.loopback import eventually, free_port
from support.stream_servers import FPS, PASSWORD, SIZE, mjpeg_camera, rtsp_camera


def open_when_served(url):
    def attempt():
        with suppress(ActspotError):
            return open_source(url)

    return eventually(attempt, 20)


def failure_of(url):
    """The message. No traceback of it may hold the password either."""
    with pytest.raises(ActspotError) as caught:
        open_source(url)
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://cam.local/live", "rtsp://cam.local/live"),
        ("rtsp://admin:s3cret@10.0.0.5:554/live/1", "rtsp://10.0.0.5:554/live/1"),
        ("rtsp://admin:a@b:s3cret/?#@[::1]:554/live", "rtsp://[::1]:554/live"),
        ("rtsp://admin:12/s3cret@cam/live", "rtsp://cam/live"),
        ("rtsp://admin:s3/cret=@cam/live", "rtsp://cam/live"),
        ("http://cam/video.cgi?user=admin&pwd=x@s3cret", "http://cam/video.cgi"),
        ("http://admin:s3cret@cam/video?token=a@s3cret", "http://cam/video"),
        ("rtsp://cam:554/user=admin_password=s3cret_channel=1.sdp", "rtsp://cam:554/"),
        ("rstp://admin:s3cret@cam/live", "rstp://cam/live"),
        ("rtsp://admin:s3cret", "rtsp://..."),
        ("loop:rtsp://admin:s3cret@cam", "loop:rtsp://cam"),
        ("takes/a@b=c.mkv", "takes/a@b=c.mkv"),
    ],
)
def test_a_name_that_is_shown_holds_no_password(url, shown):
    assert display_name(url) == shown


def test_rtsp_plays_with_its_login_and_comes_back(tmp_path, caplog):
    port = free_port()
    address = f"127.0.0.1:{port}/cam"
    assert "refuses the connection" in failure_of(f"rtsp://viewer:{PASSWORD}@{address}")
    with rtsp_camera(tmp_path, port):
        source = open_source(f"rtsp://viewer:{PASSWORD}@{address}")
        before = list(islice(source.frames_until(threading.Event()), 6))
    with source:
        eventually(lambda: not source.connected)
        with rtsp_camera(tmp_path, port):
            returned = time.monotonic()
            after = next(frame for frame in source if frame.captured_at > returned)
    assert (source.info.name, source.info.live, source.info.color.width) == (f"rtsp://{address}", True, SIZE[0])
    assert {red_corner(frame.color) for frame in (*before, after)} == {"top left"}
    assert np.median(np.diff([frame.time for frame in before])) == pytest.approx(1 / FPS, abs=0.002)
    assert after.time > before[-1].time + 0.5
    assert "is disconnected" in caplog.text
    assert "s3cret" not in caplog.text


def test_a_wrong_password_is_named_as_the_cause(tmp_path):
    with rtsp_camera(tmp_path, port := free_port()):
        assert "refuses the login" in failure_of(f"rtsp://viewer:s3cret@127.0.0.1:{port}/cam")


def test_a_decoder_that_falls_behind_skips_to_the_newest_key_frame(tmp_path):
    camera = NetworkCamera(f"rtsp://viewer:{PASSWORD}@127.0.0.1:{(port := free_port())}/cam")
    with rtsp_camera(tmp_path, port):
        camera.connect()
        try:
            first = eventually(camera.read)
            eventually(lambda: len(camera._reader._packets) >= 2 * FPS)
            assert eventually(camera.read).time - first.time > 1.5
        finally:
            camera.disconnect()


def test_no_output_of_a_command_holds_the_password(tmp_path, capfd, monkeypatch):
    url = f"rtsp://viewer:{PASSWORD}@127.0.0.1:{(port := free_port())}/cam?token=s3cret"
    frames = LiveSource.frames_until
    monkeypatch.setattr(LiveSource, "frames_until", lambda *args: islice(frames(*args), 3))  # or detect never ends
    monkeypatch.chdir(tmp_path)
    (tmp_path / "server").mkdir()
    with rtsp_camera(tmp_path / "server", port):
        assert main(["info", url, "--json"]) == 0
        assert main(["record", url, "-o", "take.mkv"]) == 0
        assert main(["detect", url, "-o", "events/", "--frames", "frames/", "--summary", "summary.csv"]) == 0
    assert main(["detect", url]) == 1
    assert main(["detect", url, "take.mkv"]) == 1
    with pytest.raises(SystemExit):
        main(["watch", url])
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    everything = "".join([*capfd.readouterr(), *(f"{path}{path.read_bytes()}" for path in written)])
    assert "s3cret" not in everything
    assert f"rtsp://127.0.0.1:{port}/cam" in (tmp_path / "summary.csv").read_text()


@pytest.mark.parametrize("container", ["mpjpeg", "mjpeg"])
def test_mjpeg_over_http_keeps_its_jpegs_and_is_timed_by_arrival(tmp_path, container):
    video, port = write_video(tmp_path / "a.mp4", fps=50), free_port()
    with mjpeg_camera(video, port, container), open_when_served(f"http://127.0.0.1:{port}/video") as source:
        frames = list(islice(source.frames_until(threading.Event()), 30))
    assert all(frame.jpeg.startswith(b"\xff\xd8") for frame in frames)
    assert len({color_number(frame.color) for frame in frames}) > 10
    assert frames[-1].time == pytest.approx(frames[-1].captured_at - frames[0].captured_at, abs=0.15)


@pytest.fixture
def website(tmp_path):
    video = write_video(tmp_path / "a.mp4")
    pages = {
        "/": b"<!DOCTYPE html><title>Camera</title>",
        "/snapshot.jpg": jpeg_of(color_image(0)),
        "/clip.mp4": video.read_bytes(),
        "/live.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:2,\n{video.as_uri()}\n#EXT-X-ENDLIST\n".encode(),
    }
    requests = deque()

    class Handler(BaseHTTPRequestHandler):
        log_message = lambda *_: None  # noqa: E731

        def do_GET(self):
            requests.append(self.path)
            self.send_response(200 if self.path in pages else 404)
            self.send_header("Content-Length", str(len(page := pages.get(self.path, b""))))
            self.end_headers()
            self.wfile.write(page)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        (thread := threading.Thread(target=server.serve_forever, args=(0.01,))).start()
        yield f"127.0.0.1:{server.server_port}", requests
        server.shutdown()
        thread.join()


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/", "not of the camera's web page"),
        ("/gone", "no such stream"),
        ("/snapshot.jpg", "a file, not a stream"),
        ("/clip.mp4", "a file, not a stream"),
        ("/live.m3u8", "sends no video"),  # and the local file that it names is not read
    ],
)
def test_what_is_no_camera_is_refused(website, path, message):
    assert message in failure_of(f"http://admin:s3cret@{website[0]}{path}")


def test_a_server_that_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setattr(NetworkCamera, "timeouts", replace(NetworkCamera.timeouts, silence=0.1))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for scheme in "rtsp", "http":
            assert "does not answer" in failure_of(f"{scheme}://admin:s3cret@127.0.0.1:{silent.getsockname()[1]}/cam")


def test_other_schemes_are_refused():
    assert "no camera's address" in failure_of("rstp://admin:s3cret@127.0.0.1/cam")


def test_a_local_file_cannot_lead_to_the_network(website, tmp_path):
    host, requests = website
    files = {
        "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:2,\nhttp://{host}/clip.mp4\n#EXT-X-ENDLIST\n",
        "b.mp4": f"ffconcat version 1.0\nfile http://{host}/clip.mp4\n",
        "c.strm": f"http://{host}/clip.mp4\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        for spec in tmp_path / name, f"loop:{tmp_path / name}":
            assert "not a recording" in failure_of(spec)
    assert not requests
