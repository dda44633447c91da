"""Teaching, beside nearest-neighbour dynamic time warping as Wekinator and GRT use it. See docs/accuracy.md.

    ACTSPOT_DATA=FOLDER python benchmarks/teaching.py [--subjects odd] [streams] [peer] [daily] [webcam] [speed]

Choices are made on the odd subjects, and the even ones are reported. The baseline (`peer`) is dtaidistance.
"""

import argparse
import csv
import os
import tempfile
import time
from collections import defaultdict
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.options import PipelineOptions
from actspot.core.skeleton import SHOULDERS
from actspot.model.file import load_model, shipped_model
from actspot.model.takes import KeypointTrack, Take
from actspot.recognition.detector import KeypointSequence, Observation
from actspot.recognition.loaded_model import prepare_model
from actspot.recognition.taught.matchers import fit_matchers
from actspot.recognition.taught.postures import body_sizes
from actspot.sources.opening import open_source
from actspot.teaching.draft import ModelDraft
from actspot.teaching.folder import LabelledClip, measure
from actspot.teaching.review import review
from actspot.teaching.search import detect_in
from actspot.teaching.taught_actions import make_taught_action

DATA = Path(os.environ["ACTSPOT_DATA"])
TAKES = TEACHERS = 3
LEAD = 0.5  # seconds for which a clip's first pose is held; its last is held twice as long
FAMILIAR = {"bow", "kick", "throw"}  # the embedding was trained on other sets' movements of these names
ARM_GESTURES = ("attention", "greeting", "left", "right", "shrug")  # of the webcam's; many others differ by fingers
parity = 0


def filmed(path):
    """As a level camera 3 m away sees it, at 15 Hz."""
    clip = np.load(path)
    frames = np.clip(np.arange(-15, len(clip["time"]) + 30, 2), 0, len(clip["time"]) - 1)
    joints = clip["joints"][frames]
    joints = joints - (*joints[:, [1, 2, 7, 8], :2].mean((0, 1)), joints[:, 7, 2].max() + 3)
    return KeypointTrack(np.float32(joints * (1, 1, 0) / -joints[..., 2:]), clip["visible"][frames])


def clips_of(source):
    folder = DATA / "motion" / source
    rows = csv.DictReader((folder / "clips.csv").read_text().splitlines())
    return [(int(r["subject"]), r["label"], folder / r["file"]) for r in rows if int(r["subject"]) % 2 == parity]


class Stream:
    """One person repeating one of MSRC-12's gestures, with a tagged moment in each repetition."""

    def __init__(self, label, path):
        self.label, self.track = label, filmed(path)
        rows = csv.DictReader(path.with_suffix(".csv").read_text().splitlines())
        self.tags = [float(row["start"]) + LEAD for row in rows]
        edges = [0, *(np.add(self.tags[1:], self.tags[:-1]) / 2), np.inf]
        self.bounds = [(max(tag - 2, edges[n]), min(tag + 2, edges[n + 1])) for n, tag in enumerate(self.tags[:TAKES])]
        ticks = (slice(round(start * TICK_RATE), round(end * TICK_RATE) + 1) for start, end in self.bounds)
        self.takes = [Take(KeypointTrack(self.track.joints[rows], self.track.visible[rows])) for rows in ticks]

    def tally(self, events, taught):
        """For each label: twice the hits, and the events and tags. A hit reaches to within 0.5 s of a free tag."""
        after, counts = self.bounds[-1][1] if taught else -np.inf, defaultdict(lambda: np.zeros(2))
        tags = [tag for tag in self.tags if tag > after]
        counts[self.label][1] += len(tags)
        for label, start, end in (event for event in events if event[1] + event[2] > 2 * after):
            near = [tag for tag in tags if start - 0.5 <= tag <= end + 0.5 and label == self.label]
            counts[label] += (2 * bool(near), 1)
            tags = [tag for tag in tags if tag not in near[:1]]
        return counts


@cache
def trials():
    """The streams that teach and those that are tested: each person alone, and three people for all the others."""
    firsts = defaultdict(dict)
    for subject, label, path in clips_of("MSRC-12"):
        firsts[subject].setdefault(label, path)
    people = [[Stream(*first) for first in firsts[subject].items()] for subject in sorted(firsts)]
    groups = [people[first : first + TEACHERS] for first in range(0, len(people) - TEACHERS + 1, TEACHERS)]
    strangers = [([*chain(*group)], [*chain(*(p for p in people if p not in group))]) for group in groups]
    return {"the teacher": [(person, person) for person in people], "strangers": strangers}


def taught_by(streams):
    takes = defaultdict(list)
    for stream in streams:
        takes[stream.label] += stream.takes
    return [make_taught_action(*named) for named in takes.items()]


def spotter(taught_actions):
    matchers = fit_matchers(taught_actions, (), ["pose"])
    return lambda take: [(d.action.name, d.start, d.end) for d in detect_in(take, taught_actions, matchers)]


def f1(tallies, without=()):
    hits, total = sum(counts for tally in tallies for label, counts in tally.items() if label not in without)
    return hits / total


def streams():
    for who, pairs in trials().items():
        tallies = []
        for teaching, tested in pairs:
            spot = spotter(taught_by(teaching))
            tallies += [stream.tally(spot(Take(stream.track)), stream in teaching) for stream in tested]
        print(f"{who}: F1 {f1(tallies):.3f}; without {', '.join(sorted(FAMILIAR))} {f1(tallies, FAMILIAR):.3f}")


def peer():
    """Every 0.2 s, each take is compared with the latest stretch of its own length. Both are sampled at 5 Hz.

    The nearest matches that do not overlap are the events, up to the distance that suits it best in hindsight.
    """
    from dtaidistance import dtw_ndim

    def series(track):
        centred = (track.joints - track.joints[:, SHOULDERS].mean(1, keepdims=True))[::3, :, :2]
        return (centred / np.median(body_sizes(track))).reshape(len(centred), -1).astype(float)

    def matches(examples, stream):
        live, found, free = series(stream.track), [], np.ones(len(stream.track.joints), bool)
        for label, example in examples:
            windows = np.lib.stride_tricks.sliding_window_view(live, example.shape)[:, 0]
            block = ((0, 1), (1, len(windows) + 1))
            distances = dtw_ndim.distance_matrix_fast(
                np.concatenate([example[None], windows]), block=block, compact=True, parallel=False
            )
            distances = np.r_[np.inf, distances, np.inf] / len(example) ** 0.5
            minima = np.flatnonzero((distances[1:-1] <= distances[:-2]) & (distances[1:-1] < distances[2:]))
            found += [(float(distances[first + 1]), label, first, len(example)) for first in minima.tolist()]
        for distance, label, first, length in sorted(found):
            if free[first + length // 4 : first + length - length // 4].all():
                free[first : first + length] = False
                yield distance, (label, first / 5, (first + length) / 5)

    for who, pairs in trials().items():
        runs = []
        for teaching, tested in pairs:
            examples = [(stream.label, series(take.track)) for stream in teaching for take in stream.takes]
            runs += [(stream, stream in teaching, list(matches(examples, stream))) for stream in tested]
        limits = np.percentile([distance for *_, found in runs for distance, _ in found], range(20, 101, 2))
        scores = (
            f1([stream.tally(sorted(e for d, e in found if d <= limit), taught) for stream, taught, found in runs])
            for limit in limits
        )
        print(f"{who}: F1 {max(scores):.3f}")


def daily():
    """False events in daily life, with the twelve gestures taught by each three people in turn."""
    life = [Take(filmed(path)) for source in ("CAD-60", "ReActIdle") for *_, path in clips_of(source)]
    spots = [spotter(taught_by(teaching)) for teaching, _ in trials()["strangers"]]
    minutes, counts = sum(take.seconds for take in life) / 60, [sum(len(s(take)) for take in life) for s in spots]
    print(f"{np.mean(counts) / minutes:.3f} a minute: {counts} in {minutes:.0f} minutes")


def video_take(path):
    with open_source(path) as source:
        ((_, take),) = measure(source, [LabelledClip(path, "any")], shipped_model(), PipelineOptions())
    return take if isinstance(take, Take) else None


def webcam():
    """One clip of each of five gestures teaches, at 1 m. All fifteen are tested on the others, at 1, 4 and 6 m."""
    paths = sorted(DATA.glob("video/webcam/*/subject*.mp4"))
    takes = {(path.parent.name, int(path.stem[7:9]), path.stem[-2:]): video_take(path) for path in paths}
    gestures = sorted({gesture for gesture, *_ in takes} - {"random", "static"})
    draws = [np.random.default_rng(seed).permutation(gestures)[:5].tolist() for seed in range(4)]
    for title, choices in (("five arm gestures", [ARM_GESTURES]), ("five at random", draws)):
        hits = total = 0
        for names, teacher in ((n, s) for n in choices for s in {s for _, s, _ in takes if s % 2 == parity}):
            spot = spotter([make_taught_action(n, [take]) for n in names if (take := takes.get((n, teacher, "1m")))])
            for (gesture, subject, _), take in takes.items():
                if subject != teacher and subject % 2 == parity:
                    events = [label for label, *_ in spot(take)] if take else []
                    hits, total = hits + (gesture in events), total + len(events) + (gesture in names)
        print(f"{title}: F1 {2 * hits / total:.3f}")


def speed():
    """In CPU time, once the kernels are loaded."""

    def seconds(work):
        began = time.process_time()
        work()
        return time.process_time() - began

    def save(draft, path):
        for taught in taught_by(teaching):
            draft = draft.with_takes(taught.action.name, taught.takes)
        review(draft.taught_actions)
        draft.save(path)

    def follow(step):
        detector = prepare_model(load_model(path), ("pose",)).new_detector()
        for first in range(0, len(joints), step):
            rows = slice(first, first + step)
            list(detector.push(Observation(times[rows], pose=KeypointSequence(joints[rows], visible[rows])), 0.5))

    teaching, tested = trials()["strangers"][0]
    joints, visible = map(np.concatenate, zip(*(stream.track for stream in tested[:12]), strict=True))
    times = (np.arange(len(joints)) / TICK_RATE).tolist()
    spotter(taught_by(teaching))(teaching[0].takes[0])
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "twelve.actspot")
        print(f"teaching and checking 12 actions of 9 takes: {seconds(lambda: save(ModelDraft(), path)):.2f} s")
        prepare_model(load_model(path), ("pose",))
        for step in (1, 64):
            print(
                f"matching them, {step} ticks at a time: {times[-1] / seconds(lambda n=step: follow(n)):.0f}x real time"
            )
        everyone = [stream for person, _ in trials()["the teacher"] for stream in person]
        large = taught_by((everyone * 2)[:133])
        ModelDraft(tuple(large)).save(path := Path(scratch, "large.actspot"))
        count = sum(len(taught.takes) for taught in large)
        print(f"loading {count} takes: {seconds(lambda: prepare_model(load_model(path), ('pose',))):.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (streams, peer, daily, webcam, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--subjects", choices=["even", "odd"], default="even")
    given = parser.parse_args()
    parity = int(given.subjects == "odd")
    for name in given.parts or parts:
        print(f"== {name}", flush=True)
        parts[name]()
