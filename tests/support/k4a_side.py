"""Runs beside the real libk4a and pyk4a: see `support.sdks.with_k4a`."""

import ctypes
import os
import sysconfig
import time
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyk4a

from actspot.core.errors import ActspotError
from actspot.sources.cameras import kinect, libk4a
from actspot.sources.cameras.discovery import find_cameras
from actspot.sources.opening import open_source
from support.images import color_image, depth_image, jpeg_of
from support.sdks import best_times

_MJPG, _DEPTH16 = 0, 4


def _library(name):
    return ctypes.CDLL(str(next(Path(sysconfig.get_paths()["platlib"], "pyk4a_bundle.libs").glob(f"{name}-*"))))


def record(path, mode, size, stamps, calibration, color=True, depth_delay=0):
    """Write test images with libk4arecord, through ctypes: pyk4a can record only a device's captures."""
    k4a, sdk = _library("libk4a"), _library("libk4arecord")
    libc = ctypes.CDLL(None)
    libc.malloc.restype = ctypes.c_void_p

    def attach(setter, kind, width, height, stride, data, stamp):
        buffer, image = ctypes.c_void_p(libc.malloc(len(data))), ctypes.c_void_p()
        ctypes.memmove(buffer, data, len(data))
        layout = kind, width, height, stride, buffer, ctypes.c_size_t(len(data))
        assert not k4a.k4a_image_create_from_buffer(*layout, libc.free, None, ctypes.byref(image))
        k4a.k4a_image_set_device_timestamp_usec(image, ctypes.c_uint64(stamp))
        setter(capture, image)
        k4a.k4a_image_release(image)

    file, capture = ctypes.c_void_p(), ctypes.c_void_p()
    fps = pyk4a.FPS.FPS_15 if mode == "WFOV_UNBINNED" else pyk4a.FPS.FPS_30
    configuration = libk4a.Configuration(_MJPG, int(color), pyk4a.DepthMode[mode], fps, False, depth_delay)
    assert not sdk.k4a_record_create(os.fsencode(path), None, configuration, ctypes.byref(file))
    assert not sdk.k4a_record_add_attachment(file, b"calibration.json", calibration, ctypes.c_size_t(len(calibration)))
    assert not sdk.k4a_record_write_header(file)
    for number, stamp in enumerate(stamps):
        assert not k4a.k4a_capture_create(ctypes.byref(capture))
        if color:
            jpeg = jpeg_of(color_image(number % 25, 1280, 720))
            attach(k4a.k4a_capture_set_color_image, _MJPG, 1280, 720, 0, jpeg, stamp)
        depth = depth_image(number, *size).tobytes()
        attach(k4a.k4a_capture_set_depth_image, _DEPTH16, *size, size[0] * 2, depth, stamp + depth_delay)
        assert not sdk.k4a_record_write_capture(file, capture)
        k4a.k4a_capture_release(capture)
    assert not sdk.k4a_record_flush(file)
    sdk.k4a_record_close(file)


def _captures(playback):
    with suppress(EOFError):
        while True:
            yield playback.get_next_capture()


def _checksum(image):
    return None if image is None else zlib.crc32(image)


def play(*paths):
    """For each file, each capture's time in microseconds, and the checksums of its depth and its coded colour."""
    results = []
    for path in paths:
        with pyk4a.PyK4APlayback(path) as playback:
            results.append(
                [
                    (c.color_timestamp_usec if c.depth is None else c.depth_timestamp_usec, *map(_checksum, images))
                    for c in _captures(playback)
                    for images in [(c.depth, c.color)]
                ]
            )
    return results


def time_playback(path):
    def read():
        with pyk4a.PyK4APlayback(path) as playback:
            return sum(capture.depth is not None for capture in _captures(playback))

    return best_times(read)


def project(calibration, modes, points):
    """For each mode, the depth pixels of points in millimetres."""
    depth = pyk4a.CalibrationType.DEPTH
    lenses = (pyk4a.Calibration.from_raw(calibration, pyk4a.DepthMode[m], pyk4a.ColorResolution.OFF) for m in modes)
    return [[intrinsics.convert_3d_to_2d(tuple(point), depth, depth) for point in points] for intrinsics in lenses]


def project_to_color(calibration, resolution, points):
    """The colour pixels of points in the depth camera's axes, in millimetres."""
    lenses = pyk4a.Calibration.from_raw(calibration, pyk4a.DepthMode.NFOV_UNBINNED, pyk4a.ColorResolution[resolution])
    cameras = pyk4a.CalibrationType.DEPTH, pyk4a.CalibrationType.COLOR
    return [lenses.convert_3d_to_2d(tuple(point), *cameras) for point in points]


def misnumbered_modes():
    ours = {f"DepthMode.{name}": number for number, name in enumerate(kinect._SDK_DEPTHS)}
    ours |= {f"ColorResolution.RES_{name}": number for number, name in enumerate(kinect._SDK_COLORS) if number}
    ours |= {f"FPS.FPS_{rate}": number for number, rate in enumerate(kinect._SDK_RATES)}
    return [
        key for key, n in ours.items() for kind, name in [key.split(".")] if getattr(pyk4a, kind)[name.upper()] != n
    ]


def open_without_a_device(pretend_count):
    """With `pretend_count`, the SDK is really asked to open a camera, fails, and must be left alone afterwards."""
    found = [camera.spec for camera in find_cameras() if camera.spec.startswith("kinect")]
    if pretend_count:
        libk4a.load_library().k4a_device_get_installed_count = lambda: pretend_count
    try:
        open_source("kinect")
    except ActspotError as error:
        return found, str(error)


def stream_playback(path, spec, count):
    """Real captures of a file, handed to the live source as a device's; the file's end is an unplugging."""
    k4a, playback = libk4a.load_library(), _library("libk4arecord")
    failed = lambda result: libk4a.FAILED if result else libk4a.SUCCEEDED  # noqa: E731

    def get_capture(device, capture, timeout):
        time.sleep(0.02)
        return failed(playback.k4a_playback_get_next_capture(device, capture))

    k4a.k4a_device_get_installed_count = lambda: 1
    k4a.k4a_device_open = lambda _, device: playback.k4a_playback_open(os.fsencode(path), device)
    k4a.k4a_device_close = playback.k4a_playback_close
    k4a.k4a_device_get_raw_calibration = playback.k4a_playback_get_raw_calibration
    k4a.k4a_device_get_capture = get_capture
    k4a.k4a_device_get_imu_sample = lambda device, out, _: failed(
        playback.k4a_playback_get_next_imu_sample(device, out)
    )
    for name in "get_serialnum", "start_cameras", "stop_cameras", "start_imu", "stop_imu":
        setattr(k4a, f"k4a_device_{name}", lambda *_: libk4a.SUCCEEDED)
    with open_source(spec) as source:
        frames = [frame for _, frame in zip(range(count), source, strict=False)]
    return [
        (frame.time, _checksum(frame.depth), _checksum(frame.jpeg), np.shape(frame.color), frame.intrinsics, frame.up)
        for frame in frames
    ]
