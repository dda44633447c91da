"""Reads the files of Kinect and motion capture, and moves their joints to where ours are."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLE_HEIGHT, ANKLES, ELBOWS, HIPS, KNEES, WRISTS


def from_mocap(joints: Floats, leg: float = 0.84) -> Floats:
    """Scale to metres by the legs, move the wrists into the palms, and stand the clip on the floor."""
    length = sum(
        np.linalg.norm(joints[:, a] - joints[:, b], axis=-1).mean() for a, b in ((HIPS, KNEES), (KNEES, ANKLES))
    )
    joints = joints * leg / length
    joints[:, WRISTS] += 0.2 * (joints[:, WRISTS] - joints[:, ELBOWS])
    floor = np.percentile(joints[:, ANKLES, 1].min(1), 10) - ANKLE_HEIGHT
    return np.asarray(joints - (joints[0, 7, 0], floor, joints[0, 7, 2]))


def read_bvh(path: Path, names: str) -> tuple[float, Floats]:
    """The rate, and the positions of these joints. "a+b" is half way between two."""
    header, motion = path.read_text().split("MOTION")
    lines = motion.strip().splitlines()
    rate, rows = 1 / float(lines[1].split()[-1]), np.loadtxt(lines[2:], ndmin=2)
    positions: dict[str, Floats] = {}
    chain, column, name = [(np.zeros(3), Rotation.identity(len(rows)))], 0, ""
    for words in filter(None, map(str.split, header.splitlines())):
        if words[0] in ("ROOT", "JOINT", "End"):
            name = words[1] if words[0] != "End" else f"{name}_end"
        elif words[0] == "OFFSET":
            offset = np.tile(np.array(words[1:], float), (len(rows), 1))
            chain.append((chain[-1][0] + chain[-1][1].apply(offset), chain[-1][1]))
            positions[name] = chain[-1][0]
        elif words[0] == "CHANNELS":
            axes, angles = "", list[Floats]()
            for channel in words[2:]:
                if channel.endswith("position"):
                    offset[:, "XYZ".index(channel[0])] = rows[:, column]
                else:
                    axes, angles = axes + channel[0], [*angles, rows[:, column]]
                column += 1
            origin, turned = chain[-2]
            chain[-1] = (
                origin + turned.apply(offset),
                turned * Rotation.from_euler(axes, np.stack(angles, 1), degrees=True),
            )
            positions[name] = chain[-1][0]
        elif words[0] == "}":
            chain.pop()
    return rate, np.stack([np.mean([positions[part] for part in each.split("+")], 0) for each in names.split()], 1)


def read_amc(path: Path, skeleton: Path) -> Floats:
    """CMU's own format, with its .asf `skeleton`."""
    text = skeleton.read_text("latin-1")
    values: dict[str, list[list[str]]] = defaultdict(list)
    for words in map(str.split, path.read_text("latin-1").splitlines()):
        if len(words) > 1 and words[0][0].isalpha():
            values[words[0]].append(words[1:])
    root = np.array(values["root"], float)
    posed = {"root": (root[:, :3], Rotation.from_euler("xyz", root[:, 3:], degrees=True))}
    blocks = re.findall(r"begin(.*?)end", text[text.index(":bonedata") : text.index(":hierarchy")], re.DOTALL)
    listed = [{words[0]: words[1:] for words in map(str.split, block.strip().splitlines())} for block in blocks]
    bones = {bone["name"][0]: bone for bone in listed}
    for parent, *children in map(str.split, text[text.index(":hierarchy") :].strip().splitlines()[2:-1]):
        for name in children:
            bone, angles = bones[name], np.zeros((len(root), 3))
            if name in values:
                angles[:, ["xyz".index(dof[1]) for dof in bone["dof"]]] = np.array(values[name], float)
            axis = Rotation.from_euler("xyz", np.array(bone["axis"][:3], float), degrees=True)
            turned = posed[parent][1] * axis * Rotation.from_euler("xyz", angles, degrees=True) * axis.inv()
            posed[name] = (
                posed[parent][0] + turned.apply(np.array(bone["direction"], float) * float(bone["length"][0])),
                turned,
            )
    names = [
        "upperneck",
        *(side + part for part in ["clavicle", "humerus", "radius", "hipjoint", "femur", "tibia"] for side in "lr"),
    ]
    joints = np.stack([posed[name][0] for name in names], 1)
    joints[:, 0] = (joints[:, 0] + posed["head"][0]) / 2
    return np.asarray(joints)


def read_deepmimic(path: Path, skeleton: Path) -> tuple[float, Floats]:
    """The rate and the joints."""
    rows, column = np.array(json.loads(path.read_text())["Frames"]), 8
    parts = json.loads(skeleton.read_text())["Skeleton"]["Joints"]
    posed: list[tuple[Floats, Any]] = [(rows[:, 1:4], Rotation.from_quat(rows[:, [5, 6, 7, 4]]))]
    for part in parts[1:]:
        origin, turned = posed[part["Parent"]]
        position = origin + turned.apply([part[f"Attach{axis}"] for axis in "XYZ"])
        if part["Type"] == "spherical":
            turned, column = turned * Rotation.from_quat(rows[:, column + np.array([1, 2, 3, 0])]), column + 4
        elif part["Type"] == "revolute":
            turned, column = turned * Rotation.from_rotvec(rows[:, [column]] * (0, 0, 1)), column + 1
        posed.append((position, turned))
    head = posed[2][0] + posed[2][1].apply([0.06, 0.2, 0])
    return 1 / rows[0, 0], np.stack(
        [head, *(posed[index][0] for index in (12, 6, 13, 7, 14, 8, 9, 3, 10, 4, 11, 5))], 1
    )
