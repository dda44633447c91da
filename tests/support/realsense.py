"""A camera made with the RealSense SDK's own software device, and recordings made with its recorder."""

import time

import numpy as np
import pyrealsense2 as rs

from support.images import color_image, depth_image

BASELINE = 0.015  # metres from the depth camera to the colour one


class SoftwareCamera:
    """Its depth is in units of `unit` metres."""

    def __init__(self, serial="A", size=(32, 24), focal=30.0, unit=0.001, color="rgb8", distortion=("none", [0] * 5)):
        self.device, self._unit = rs.software_device(), unit
        self.device.register_info(rs.camera_info.name, "Software camera")
        self.device.register_info(rs.camera_info.serial_number, serial)
        self._distortion = distortion
        self.sensors, self.profiles = {}, {}
        self._add("depth", rs.stream.depth, rs.format.z16, 2, size, focal)
        self.sensors["depth"].add_read_only_option(rs.option.depth_units, unit)
        if color:
            self._add("color", rs.stream.color, getattr(rs.format, color), 2 if color == "yuyv" else 3, size, focal)
            motion = rs.extrinsics()
            motion.rotation, motion.translation = [0.9998, 0.02, 0, -0.02, 0.9998, 0, 0, 0, 1], [BASELINE, 0, 0]
            self.profiles["depth"].register_extrinsics_to(self.profiles["color"], motion)

    def _add(self, name, kind, pixel_format, pixel_size, size, focal):
        lens, stream = rs.intrinsics(), rs.video_stream()
        lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy = *size, focal, focal, size[0] / 2, size[1] / 2
        lens.model, lens.coeffs = getattr(rs.distortion, self._distortion[0]), self._distortion[1]
        stream.type, stream.fmt, stream.bpp, stream.fps, stream.intrinsics = kind, pixel_format, pixel_size, 30, lens
        stream.width, stream.height, stream.index, stream.uid = *size, 0, len(self.sensors) + 1
        self.sensors[name] = self.device.add_sensor(name)
        self.profiles[name] = self.sensors[name].add_video_stream(stream, True)

    def send(self, number, depth=None, color=None):
        """`depth` is in millimetres."""
        depth = None if depth is None else np.round(depth * (0.001 / self._unit)).astype(np.uint16)
        for name, image in ("depth", depth), ("color", color):
            if image is not None and name in self.sensors:
                frame = rs.software_video_frame()
                frame.bpp, frame.stride, frame.depth_units = image.strides[1], image.strides[0], self._unit
                frame.timestamp, frame.domain = 1.7e12 + number * 1000 / 30, rs.timestamp_domain.global_time
                frame.frame_number, frame.profile = number + 1, self.profiles[name].as_video_stream_profile()
                frame.pixels = np.ascontiguousarray(image)
                self.sensors[name].on_video_frame(frame)


def numbered(numbers):
    return [(number, depth_image(number), color_image(number % 25)) for number in numbers]


def record(path, frames, pause=0.002, **options):
    """`frames` are a number, a depth image and a colour image each."""
    camera = SoftwareCamera(**options)
    recorder = rs.recorder(str(path), camera.device)
    for name, sensor in camera.sensors.items():
        sensor.open(camera.profiles[name])
        sensor.start(lambda _: None)
    for frame in frames:
        camera.send(*frame)
        time.sleep(pause)
    for sensor in camera.sensors.values():
        sensor.stop()
        sensor.close()
    del recorder
    return path
