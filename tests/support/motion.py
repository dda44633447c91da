"""A stick figure that squats by known angles."""

import numpy as np

from actspot.core import skeleton


def squats(count=3, left=90.0, right=90.0, period=2.0, rate=15, yaw=90.0):
    """Times, and (times, 13, 3) joints. Each knee bends by so many degrees; a yaw of 90 is seen from the side."""
    time = np.arange(round(count * period * rate) + 1) / rate
    bend = (1 - np.cos(2 * np.pi * time / period)) / 2
    joints = np.zeros((len(time), 13, 3))
    joints[:, 0, 1] = skeleton.TORSO + 0.25
    for side, (sign, degrees) in enumerate(((1, left), (-1, right))):
        shoulder, elbow, wrist, hip, knee, ankle = range(1 + side, 13, 2)
        half = np.radians(degrees * bend / 2)
        down, forward = np.outer(np.cos(half), (0, -1, 0)), np.outer(np.sin(half), (0, 0, 1))
        joints[:, shoulder] = sign * skeleton.SHOULDER_WIDTH / 2, skeleton.TORSO, 0
        joints[:, elbow] = joints[:, shoulder] - (0, skeleton.UPPER_ARM, 0)
        joints[:, wrist] = joints[:, elbow] - (0, skeleton.FOREARM, 0)
        joints[:, hip] = sign * skeleton.HIP_WIDTH / 2, 0, 0
        joints[:, knee] = joints[:, hip] + skeleton.THIGH * (down + forward)
        joints[:, ankle] = joints[:, knee] + skeleton.SHIN * (down - forward)
    joints[..., 1] -= joints[:, 11:12, 1]
    cos, sin = np.cos(np.radians(yaw)), np.sin(np.radians(yaw))
    return time, (joints @ np.array([(cos, 0, -sin), (0, 1, 0), (sin, 0, cos)])).astype(np.float32)


def in_pixels(joints):
    """As a distant camera sees them, in an image of 1280 by 720."""
    return (joints[..., :2] * (300, -300) + (640, 650)).astype(np.float32)


def write_squats(path, **arguments):
    time, joints = squats(**arguments)
    np.savez(path, time=time, joints=in_pixels(joints), size=(1280, 720))
    return path
