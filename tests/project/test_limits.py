"""Input at a limit works, and input past it is refused, in little memory."""

import os
import sys
import zipfile
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest

import actspot
from actspot.core.intrinsics import Intrinsics
from actspot.core.options import MAX_PEOPLE
from actspot.sources.base import StreamInfo
from actspot.sources.limits import MAX_SIDE
from actspot.sources.mkv.recorder import Recorder
from support.commands import run
from support.images import depth_image
from support.mkv_files import steady_captures, write_kinect_file
from support.oni_files import DEPTH, OniFile

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")
CAPPED = """
import resource, shlex, sys
resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]) << 20,) * 2)
from actspot.cli.main import main
print(*(main(shlex.split(line)) for line in sys.argv[2:]))
"""


def capped(folder, megabytes, *lines):
    """The exit status of each command line, and all their messages."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # it reserves memory for each core
    done = run([sys.executable, "-c", CAPPED, megabytes, *lines], cwd=folder, env=environment)
    return list(map(int, done.stdout.splitlines()[-1].split())), done.stderr.splitlines()


def write_bomb(path, name, piece, count):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, archive.open(name, "w") as entry:
        for _ in range(count):
            entry.write(piece)


def test_what_is_past_a_limit_is_refused(tmp_path):
    OniFile().add_node(DEPTH, b"16zT", (65000, 65000)).add_frame(DEPTH, 0, depth_image(0)).save(tmp_path / "a.oni")
    write_kinect_file(tmp_path / "a.mkv", steady_captures(1), size=(16000, 16000))
    (tmp_path / "a.y4m").write_bytes(b"YUV4MPEG2 W16000 H16000 F30:1 C444\nFRAME\n" + bytes(100))
    write_bomb(tmp_path / "graph.actspot", "joints.onnx", bytes(2**20), 257)
    write_bomb(tmp_path / "manifest.actspot", "manifest.json", b"[{}," * 2**18, 30)
    os.mkfifo(tmp_path / "pipe.actspot")
    told = {
        "info a.oni": "limit of 2048x2048",
        "record a.mkv -o b.mkv": "limit of 2048x2048",
        "info a.y4m": "limit of 8192x8192",
        f"detect demo --people {MAX_PEOPLE + 1}": f"1 to {MAX_PEOPLE}",
        "info graph.actspot": "the limit for a model",
        "info manifest.actspot": "damaged",
        "detect demo --model pipe.actspot": "pipe.actspot",
        "detect demo --model /dev/zero": "/dev/zero",
    }
    statuses, messages = capped(tmp_path, 500, *told)
    assert statuses == [1] * len(told)
    assert [cause for cause, message in zip(told.values(), messages, strict=True) if cause not in message] == []


def test_the_largest_depth_picture_is_analysed(tmp_path):
    side = MAX_SIDE["depth"]
    intrinsics = Intrinsics(side, side, 0.75 * side, 0.75 * side, side / 2, side / 2)
    with actspot.open("demo") as demo:
        info = replace(demo.info, depth=StreamInfo(side, side, 15))
        with Recorder(tmp_path / "a.mkv", info) as recorder:
            for frame in islice(demo, 40, 60, 2):
                depth = cv2.resize(frame.depth, (side, side * 3 // 4), interpolation=cv2.INTER_NEAREST)
                padded = np.pad(depth, ((side // 8,) * 2, (0, 0)))
                recorder.write(replace(frame, load_depth=padded.copy, intrinsics=intrinsics))
    assert capped(tmp_path, 1500, f"detect a.mkv --people {MAX_PEOPLE} --frames people.jsonl")[0] == [0]
    assert '"person": 1' in (tmp_path / "people.jsonl").read_text()
