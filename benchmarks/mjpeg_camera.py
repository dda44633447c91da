"""A network camera on loopback, which plays a video for ever as MJPEG over HTTP."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice

import cv2

import actspot

MAX_FRAMES = 1200


class MjpegCamera(ThreadingHTTPServer):
    def __init__(self, video: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        with actspot.open(video) as source:
            self.period = 1 / source.info.color.fps
            frames = islice(source, MAX_FRAMES)
            self.jpegs = [cv2.imencode(".jpg", frame.color[..., ::-1])[1].tobytes() for frame in frames]
        self.unplugged = False
        self.url = f"http://127.0.0.1:{self.server_port}/video"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        camera, began = self.server, time.monotonic()
        if camera.unplugged:
            return
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(OSError):
            for index, jpeg in enumerate(cycle(camera.jpegs)):
                time.sleep(max(began + index * camera.period - time.monotonic(), 0))
                if camera.unplugged:
                    return
                header = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
                self.wfile.write(header + jpeg + b"\r\n")

    def log_message(self, *_: object) -> None:
        """It would print every request."""
