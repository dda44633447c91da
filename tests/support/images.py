"""Test images that tell their frame number, and files made of them."""

import logging
from fractions import Fraction

import av
import numpy as np


def depth_image(number, width=32, height=24):
    """Has no symmetry, and exercises every code of OpenNI's depth codec: runs, small steps and leaps."""
    rng = np.random.default_rng(number)
    depth = (2000 + np.cumsum(rng.integers(-9, 10, (height, width)), 1)).astype(np.uint16)
    depth[2:5] = 0
    depth[8:, width // 2 :] += 900
    depth[0, 0] = 1000 + number % 30000
    return depth


def depth_number(depth):
    return int(depth[0, 0]) - 1000


def color_image(number, width=32, height=24):
    """Grey by its number, which is below 25, with a red top left corner."""
    color = np.full((height, width, 3), 10 * number, np.uint8)
    color[: height // 3, : width // 4] = 255, 0, 0
    return color


def color_number(color):
    return round(color[-4:, -4:].mean() / 10)


def red_corner(color):
    corners = {"top left": (1, 1), "top right": (1, -2), "bottom left": (-2, 1), "bottom right": (-2, -2)}
    return max(corners, key=lambda name: int(color[corners[name]][0]) - int(color[corners[name]][1]))


def jpeg_of(color):
    encoder = av.CodecContext.create("mjpeg", "w")
    encoder.height, encoder.width = color.shape[:2]
    encoder.pix_fmt, encoder.time_base, encoder.qmax = "yuvj422p", Fraction(1, 30), 2
    return b"".join(map(bytes, encoder.encode(av.VideoFrame.from_ndarray(color, "rgb24")) + encoder.encode(None)))


def write_video(path, count=24, size=(64, 48), codec="libx264", prepare=None, fps=10, **container):
    with av.open(str(path), "w", **container) as file:
        stream = file.add_stream(codec, fps, {"g": "6"}, width=size[0], height=size[1])
        if prepare:
            prepare(stream)
        for number in range(count):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(color_image(number % 25, *size), "rgb24")))
        file.mux(stream.encode(None))
    return path


def warnings_in(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]
