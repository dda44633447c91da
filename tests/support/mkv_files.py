"""Files laid out as the Azure Kinect SDK lays them out, made without it."""

import json
import struct

from actspot.sources.base import StreamInfo
from actspot.sources.mkv.muxer import Muxer, TrackEntry, bitmap_header
from support.images import color_image, depth_image, jpeg_of

PARAMETERS = [0.51, 0.52, 0.49, 0.495, 0.55, -0.02, -0.003, 0.89, 0.086, -0.014, 0, 0, -0.002, 0.001]


def calibration_json(parameters=PARAMETERS):
    """An invented device, whose accelerometer's z axis points down the image."""
    intrinsics = {"ModelParameterCount": 14, "ModelParameters": parameters}
    rotation = {"Rotation": [0, 0, -1, -1, 0, 0, 0, 1, 0]}
    device = {
        "Cameras": [{"Location": "CALIBRATION_CameraLocationD0", "Intrinsics": intrinsics}],
        "InertialSensors": [{"SensorType": "CALIBRATION_InertialSensorType_Accelerometer", "Rt": rotation}],
    }
    return json.dumps({"CalibrationInformation": device}).encode()


def capture(number, size=(32, 24), depth=True, color=True):
    packets = {"DEPTH": depth_image(number, *size).astype(">u2").tobytes()} if depth else {}
    return {**packets, "COLOR": jpeg_of(color_image(number % 25))} if color else packets


def imu_sample(*acceleration):
    return {"IMU": struct.pack("<Q3fQ3f", 0, *acceleration, 0, 0, 0, 0)}


def write_kinect_file(path, moments, size=(32, 24), calibration=None, finished=True, tag=b"b16g", color=None):
    """`moments` are (microseconds, packets by track name). `color` is the FourCC and the bits of raw colour."""
    depth_info, color_info = StreamInfo(*size, 30), StreamInfo(32, 24, 30)
    color = color or (b"MJPG", 24)
    tracks = [
        TrackEntry("COLOR", "V_MS/VFW/FOURCC", color_info, bitmap_header(color[0], color_info, color[1], b"")),
        TrackEntry("DEPTH", "V_MS/VFW/FOURCC", depth_info, bitmap_header(tag, depth_info, 16, b"")),
        TrackEntry("IMU", "S_K4A/IMU"),
    ]
    with path.open("wb") as file:
        muxer = Muxer(file, tracks, {"calibration.json": calibration or calibration_json()})
        for microseconds, packets in moments:
            muxer.write(microseconds, packets)
        if finished:
            muxer.finish()
    return path


def steady_captures(count, start=0, **options):
    return [(start + number * 33333, capture(number, **options)) for number in range(count)]
