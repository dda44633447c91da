"""Each set of real motion, from the public repository that holds a copy."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.core.skeleton import HIPS, KNEES, MIN_VISIBILITY, from_mediapipe
from actspot.training.datasets.importer.formats import from_mocap, read_amc, read_bvh, read_deepmimic
from actspot.training.datasets.kinect import SDK_JOINTS, our_joints
from actspot.training.motion import RATE

REPOSITORIES = {  # and the commit that was converted
    "hayeesha/Kinder-Gator": "2c0362357c84",
    "corazza/pose": "d480ab327de8",
    "Mabdou11/Activity-Recognition-skeleton-datasets": "13744cfdba3b",
    "niemasd/UI-PRMD-Analysis": "2c5bf130697b",
    "Enekoassets/ReActIdle": "90b0ac78b205",
    "petrfrantal/Body": "af0eb3543533",
    "papagina/Auto_Conditioned_RNN_motion": "fbb7f6414035",
    "Przestr/motion-capture": "c200c31036a2",
    "cyun9601/CMU-MOCAP-Data": "2bedcd3b0024",
    "arpspoof/Jump": "1c9c1bd5c499",
    "ScarletAnnaZ/CLS-Motion-Library-Project": "28370ab0601b",
    "zhangchi8620/JointLearning-HDM05": "b252ad65598e",
    "cestagape/realtime-hand-gesture-recognition": "21424fce12b5",
}


class SourceClip(NamedTuple):
    """One recording with our 13 joints, at its own rate and with its set's own labels."""

    name: str
    subject: int
    label: str
    time: Floats  # (T,) seconds
    joints: Floats  # (T, 13, 3) metres, or (T, 13, 2) picture heights
    events: tuple[tuple[str, float, float], ...] = ()  # label, start and end
    visible: NDArray[np.bool_] | None = None


def files(clones: Path, repository: str, pattern: str) -> list[Path]:
    clone = clones / repository.replace("/", "+")
    if not clone.is_dir():
        raise ActspotError(f"{clone} is missing. Clone {repository} there, at commit {REPOSITORIES[repository]}.")
    return sorted(clone.glob(pattern))


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text).lower()).strip("_")


def steady(joints: Floats, rate: float) -> tuple[Floats, Floats]:
    return np.asarray(np.arange(len(joints)) / rate), joints


def kinder_gator(clones: Path) -> Iterator[SourceClip]:
    """Subjects 1-10 are adults, and 11-20 children."""
    paths = files(clones, "hayeesha/Kinder-Gator", "*/POSE-*.csv")
    people = list(dict.fromkeys(path.name[5:9] for path in paths))
    for path in paths:
        rows = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(61), ndmin=2)
        label = slug(re.findall(r"POSE-p\d+_\d+-(.*)-\d+$", path.stem)[0])
        joints = our_joints(rows[:, 1:].reshape(-1, 20, 3), SDK_JOINTS)
        yield SourceClip(label, 1 + people.index(path.name[5:9]), label, rows[:, 0] / 1000, joints)


def msrc_12(clones: Path) -> Iterator[SourceClip]:
    """An event is the moment at which the gesture is recognisable, so it starts and ends at once."""
    for path in files(clones, "corazza/pose", "MicrosoftGestureDataset-RC/data/*.tagstream"):
        if not path.with_suffix(".csv").exists():
            continue
        rows = np.loadtxt(path.with_suffix(".csv"), ndmin=2)
        rows = rows[rows[:, 3] > 0]
        tags = [line.split(";") for line in path.read_text().splitlines()[1:] if ";" in line]
        if len(rows) > RATE and tags:
            label, times = slug(tags[0][1].split(maxsplit=1)[1]), [int(tick) / 49875 / 1000 for tick, _ in tags]
            joints = our_joints(rows[:, 1:].reshape(-1, 20, 4)[..., :3], SDK_JOINTS)
            name, subject = path.stem.rsplit("_p", 1)
            yield SourceClip(
                f"{label}_{name}", int(subject), label, rows[:, 0] / 1e6, joints, tuple((label, t, t) for t in times)
            )


def kard(clones: Path) -> Iterator[SourceClip]:
    labels = [
        "horizontal_arm_wave",
        "high_arm_wave",
        "two_hand_wave",
        "catch_cap",
        "high_throw",
        "draw_x",
        "draw_tick",
        "toss_paper",
        "forward_kick",
        "side_kick",
        "take_umbrella",
        "bend",
        "hand_clap",
        "walk",
        "phone_call",
        "drink",
        "sit_down",
        "stand_up",
    ]
    for path in files(clones, "Mabdou11/Activity-Recognition-skeleton-datasets", "kard_realworld/*.txt"):
        action, subject, take = map(int, re.findall(r"\d+", path.stem))
        joints = (
            np.loadtxt(path).reshape(-1, 15, 3)[:, [0, 5, 2, 6, 3, 7, 4, 12, 9, 13, 10, 14, 11]] * (1, 1, -1) / 1000
        )
        yield SourceClip(f"{labels[action - 1]}_{take}", subject, labels[action - 1], *steady(joints, RATE))


def cad_60(clones: Path) -> Iterator[SourceClip]:
    activities = defaultdict(list)
    for path in files(clones, "Mabdou11/Activity-Recognition-skeleton-datasets", "cad60_ori/a*.txt"):
        name, piece, subject = re.findall(r"(a.*)_(\d+)_p(\d)$", path.stem)[0]
        rows = [line.split()[:3] for line in path.read_text().splitlines() if line.strip()]
        activities[name, int(subject)].append(
            (int(piece), np.array(rows[: len(rows) // 15 * 15], float).reshape(-1, 15, 3))
        )
    for (name, subject), pieces in activities.items():
        raw = np.concatenate([joints for _, joints in sorted(pieces, key=lambda piece: piece[0])])
        joints = raw[:, [0, 5, 3, 6, 4, 12, 11, 9, 7, 10, 8, 14, 13]] * (1, 1, -1) / 1000
        yield SourceClip(slug(name), subject, slug(name[4:]), *steady(joints, RATE))


def ui_prmd(clones: Path) -> Iterator[SourceClip]:
    labels = [
        "deep_squat",
        "hurdle_step",
        "inline_lunge",
        "side_lunge",
        "sit_to_stand",
        "straight_leg_raise",
        "shoulder_abduction",
        "shoulder_extension",
        "shoulder_rotation",
        "shoulder_scaption",
    ]
    markers = ((0, 1), (9,), (16,), (11,), (18,), (13, 14), (20, 21), (23, 25), (24, 26), (28,), (34,), (30,), (36,))
    for path in files(clones, "niemasd/UI-PRMD-Analysis", "data/*/Vicon/Positions/*.txt.gz"):
        action, subject, take = map(int, re.findall(r"\d+", path.name))
        raw = np.loadtxt(path, delimiter=",").reshape(-1, 39, 3)
        raw = raw[
            np.abs(raw[:, [m for each in markers for m in each]]).sum(-1).all(1)
        ]  # a lost marker is at the origin
        if len(raw) > 50 and take <= 5:
            joints = np.stack([raw[:, each].mean(1) for each in markers], 1)[..., [1, 2, 0]]
            joints[:, HIPS] += 0.15 * (joints[:, KNEES] - joints[:, HIPS])
            manner = "incorrect" if "Incorrect" in str(path) else "correct"
            yield SourceClip(
                f"{labels[action - 1]}_{manner}_{take}", subject, labels[action - 1], *steady(from_mocap(joints), 100)
            )


def react_idle(clones: Path) -> Iterator[SourceClip]:
    parts = ("upper_arm.{}", "forearm.{}", "forearm.{}_end", "thigh.{}", "shin.{}", "foot.{}")
    names = " ".join(["face+face_end", *(part.format(side) for part in parts for side in "LR")])
    for path in files(clones, "Enekoassets/ReActIdle", "*/*.bvh"):
        rate, joints = read_bvh(path, names)
        yield SourceClip(f"idle_{path.parent.name}", 1 + int(path.stem[:3]), "idle", *steady(from_mocap(joints), rate))


def accad(clones: Path) -> Iterator[SourceClip]:
    parts = ("Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot")
    names = " ".join(["Head+Head_end", *(side + part for part in parts for side in ("Left", "Right"))])
    for path in files(clones, "petrfrantal/Body", "BVH Files/Female1_bvh/Female1_*.bvh"):
        if match := re.fullmatch(r"Female1_(\w\d+_(.+))", path.stem):
            rate, joints = read_bvh(path, names)
            yield SourceClip(slug(match[1]), 1, slug(match[2]), *steady(from_mocap(joints), rate))


def cmu(clones: Path) -> Iterator[SourceClip]:
    """From four partial copies. The dances were renumbered, and are given subjects 201-203."""
    with files(clones, "ScarletAnnaZ/CLS-Motion-Library-Project", "output/motion_labels.csv")[0].open(
        encoding="latin-1"
    ) as table:
        described = {row[0]: slug(row[2]) for row in csv.reader(table)}
    names = " ".join(
        [
            "leftEye+rightEye",
            *(side + part for part in ["Shldr", "ForeArm", "Hand", "Thigh", "Shin", "Foot"] for side in "lr"),
        ]
    )
    takes = {}
    for path in files(clones, "arpspoof/Jump", "data/vae/txt/cmu*/*/*.txt"):
        takes[path.stem] = read_deepmimic(path, files(clones, "arpspoof/Jump", "data/characters/humanoid3d.txt")[0])
    for path in files(clones, "Przestr/motion-capture", "data/*/[01][0-5789]_*.bvh"):  # 16 has another skeleton
        rate, joints = read_bvh(path, names)
        takes[path.stem] = rate, joints[1:]  # the first frame is a T-pose
    for path in files(clones, "cyun9601/CMU-MOCAP-Data", "data/CMU/asfamc/subjects/*/*.amc"):
        takes[path.stem] = 120, read_amc(path, next(path.parent.glob("*.asf")))
    for name, (rate, joints) in sorted(takes.items()):
        yield SourceClip(
            name, int(name.split("_")[0]), described.get(name, "unknown"), *steady(from_mocap(joints), rate)
        )
    for subject, style in enumerate(("indian", "martial", "salsa"), 201):
        for path in files(clones, "papagina/Auto_Conditioned_RNN_motion", f"train_data_bvh/{style}/*.bvh"):
            rate, joints = read_bvh(path, names)
            yield SourceClip(f"{style}_{path.stem}", subject, style, *steady(from_mocap(joints[1:]), rate))


def hdm05(clones: Path) -> Iterator[SourceClip]:
    paths = files(clones, "zhangchi8620/JointLearning-HDM05", "t*/*/HDM_*")
    skeletons = {path.stem[4:6]: path for path in paths if path.suffix.lower() == ".asf"}
    for path in (path for path in paths if path.suffix.lower() == ".amc"):
        _, actor, label, take, _ = path.stem.split("_")
        joints = from_mocap(read_amc(path, skeletons[actor]))
        yield SourceClip(f"{slug(label)}_{take}", 1 + sorted(skeletons).index(actor), slug(label), *steady(joints, 120))


def labelled_stream(path: Path, name: str, subject: int, renamed: dict[str, str]) -> SourceClip:
    """MediaPipe's 33 landmarks with a label for each frame. The picture's shape is inferred from the body's."""
    with path.open() as file:
        rows = [row for row in csv.reader(file) if len(row) == 134][1:]
    numbers = np.array([[cell or "nan" for cell in row[:133]] for row in rows], float)
    time, marks = numbers[:, 0] / 1000, numbers[:, 1:].reshape(-1, 33, 4)[..., [0, 1, 3]]
    broad = np.nanmedian(
        np.abs((marks[:, 11, 0] - marks[:, 12, 0]) / (marks[:, 23:25, 1] - marks[:, 11:13, 1]).mean(1))
    )
    aspect = min((16 / 9, 4 / 3, 3 / 4, 9 / 16), key=lambda aspect: abs(np.log(broad * aspect / 0.66)))
    events = []
    for label, run in groupby(range(len(rows)), lambda index: slug(rows[index][-1])):
        frames = list(run)
        if label != "idle":
            events.append((renamed.get(label, label), time[frames[0]], time[frames[-1]]))
    points, scores = from_mediapipe(marks[..., :2], marks[..., 2])
    visible = (np.abs(points - 0.5) < 0.51).all(-1) & (scores > MIN_VISIBILITY)
    return SourceClip(name, subject, "", time, np.nan_to_num(points) * (aspect, 1), tuple(events), visible)


def slide_gestures(clones: Path) -> Iterator[SourceClip]:
    """A subject is a group of files, which may hold several people. Directions are renamed to the performer's."""
    renamed = {"swipe_left": "swipe_right", "swipe_right": "swipe_left", "flip_tale": "flip_table"}
    renamed |= {"rotate": "circle_counterclockwise", "rotate_counterclockwise": "circle_clockwise"}
    paths = files(clones, "cestagape/realtime-hand-gesture-recognition", "*gesture_data/*_gt.csv")
    for name, path in sorted({path.stem[:-3]: path for path in paths}.items()):
        yield labelled_stream(path, name, int(name.split("_")[0]), renamed)


SETS = {
    "Kinder-Gator": kinder_gator,
    "MSRC-12": msrc_12,
    "KARD": kard,
    "CAD-60": cad_60,
    "UI-PRMD": ui_prmd,
    "ReActIdle": react_idle,
    "ACCAD": accad,
    "CMU": cmu,
    "HDM05": hdm05,
    "slide-gestures": slide_gestures,
}
