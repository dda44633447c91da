"""Teaching, beside nearest-neighbour dynamic time warping as Wekinator and GRT use it. See docs/teaching.md.

    ACTSPOT_DATA=FOLDER python benchmarks/teaching.py [naming] [streams] [video] [speed]

It needs the train extra, to read UTD-MHAD, and dtaidistance.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from dtaidistance import dtw_ndim

from actspot.core.actions import TICK_RATE
from actspot.core.skeleton import ANKLE_HEIGHT, ANKLES, SHOULDERS
from actspot.evaluation.metrics import EventMetrics
from actspot.model.file import load_model
from actspot.model.takes import KeypointTrack, Take
from actspot.recognition.detector import KeypointSequence
from actspot.recognition.loaded_model import prepare_model
from actspot.recognition.taught.detector import THRESHOLD, TemplateDetector
from actspot.recognition.taught.matchers import Matcher, fit_matchers
from actspot.recognition.taught.motion_descriptors import describe_motion, resampled
from actspot.recognition.taught.postures import body_sizes, main_movement, postures
from actspot.teaching.draft import ModelDraft
from actspot.teaching.review import review
from actspot.teaching.taught_actions import make_taught_action
from actspot.training.catalogue import BUILT_IN, UTD_ACTIONS
from actspot.training.datasets import utd_clips
from actspot.training.motion import RATE, levelled
from actspot.training.synthesis.streams import join
from actspot.training.synthesis.virtual_webcam import in_image

DATA = Path(os.environ["ACTSPOT_DATA"])
SUBJECTS = range(1, 9)
GROUPS = {"all subjects": set(SUBJECTS), "even subjects": set(SUBJECTS[1::2])}  # choices were made on the odd ones
STREAMS_A_TEACHER = 6


def clips_by_key():
    return {(clip.action, clip.subject, int(clip.name[-1])): clip for clip in utd_clips(DATA)}


def in_space(joints):
    return KeypointTrack(joints, np.ones(joints.shape[:2], bool))


def recorded(clip):
    return in_space(clip.joints[:: RATE // TICK_RATE])


def series(track):
    """For the peer: centred and scaled, as its users are told to."""
    centred = track.joints - track.joints[:, SHOULDERS].mean(1, keepdims=True)
    return (centred / np.median(body_sizes(track))).reshape(len(centred), -1).astype(float)


def peer_distances(examples, queries):
    block = ((0, len(examples)), (len(examples), len(examples) + len(queries)))
    found = dtw_ndim.distance_matrix_fast([*examples, *queries], block=block, compact=True, parallel=False)
    return np.reshape(found, (len(examples), len(queries)))


def naming():
    """A forced choice among 27, for each clip that was not taught. Each subject teaches in turn, from trial 1 on."""
    clips = clips_by_key()
    keys, tracks = list(clips), [recorded(clip) for clip in clips.values()]
    queries = [describe_motion(resampled(poses, [main_movement(poses)])) for poses in map(postures, tracks)]
    plain, results, held = list(map(series, tracks)), defaultdict(list), 0
    for teacher in SUBJECTS:
        shown = [row for row, (_, subject, trial) in enumerate(keys) if subject == teacher and trial <= 3]
        apart = dict(zip(shown, peer_distances([plain[row] for row in shown], plain), strict=True))
        for count in (1, 3):
            rows = [row for row in shown if keys[row][2] <= count]
            takes = {name: [Take(depth=tracks[row]) for row in rows if keys[row][0] == name] for name in UTD_ACTIONS}
            held += sum(make_taught_action(*each).held for each in takes.items())
            movements = Matcher(
                [make_taught_action(*each, held=False) for each in takes.items()], (), spatial=True
            ).movements
            nearest = np.argmin([apart[row] for row in rows], 0)
            for row in set(range(len(keys))) - set(rows):
                action, subject, _ = keys[row]
                answers = UTD_ACTIONS[movements.votes(queries[row])[0][:-1].argmax()], keys[rows[nearest[row]]][0]
                for group in (name for name, members in GROUPS.items() if {teacher, subject} <= members):
                    who = "the teacher" if subject == teacher else "others"
                    results[group, count, who].append([answer == action for answer in answers])
    for (group, count, who), verdicts in sorted(results.items()):
        ours, peer = 100 * np.mean(verdicts, 0)
        print(f"{group}, {count} of each, on {who}: {ours:.1f} %, DTW {peer:.1f} % ({len(verdicts)} answers)")
    print(f"movements that would have been taken for held poses: {held} of {2 * len(SUBJECTS) * len(UTD_ACTIONS)}")


def streams():
    """Trials 1 to 3 of five actions teach. Trial 4 of those and of ten others is spliced, with rests of 0 to 1.5 s."""
    clips = {key: levelled(clip) for key, clip in clips_by_key().items()}
    floor = np.array([0, ANKLE_HEIGHT, 0], np.float32)
    clips = {key: replace(c, joints=c.joints - c.joints[0, ANKLES].mean(0) + floor) for key, c in clips.items()}
    for kind in ("depth", "pose"):
        tallies, judged = defaultdict(lambda: EventMetrics(())), defaultdict(list)
        for seed in range(len(SUBJECTS) * STREAMS_A_TEACHER):
            teacher, rng = SUBJECTS[seed % len(SUBJECTS)], np.random.default_rng(1000 + seed)
            other = rng.choice([subject for subject in SUBJECTS if subject != teacher and subject % 2 == teacher % 2])
            pool = [name for name in UTD_ACTIONS if kind == "depth" or name not in BUILT_IN.needs_legs]
            pool = [name for name in pool if (name, teacher, 4) in clips and (name, other, 4) in clips]
            names = rng.permutation(pool)[:15].tolist()

            def seen(joints, kind=kind, camera=seed):
                if kind == "depth":
                    return in_space(joints)
                return KeypointTrack(*in_image(joints, np.random.default_rng(camera), "upper body"))

            shown = {n: [seen(join([clips[n, teacher, t]], [0.5], rng).joints) for t in (1, 2, 3)] for n in names[:5]}
            taught_actions = [
                make_taught_action(name, [Take(**{kind: each}) for each in tracks]) for name, tracks in shown.items()
            ]
            matchers = fit_matchers(taught_actions, (), [kind])
            for who, subject in (("the teacher", teacher), ("another", other)):
                stream = join(
                    [clips[name, subject, 4] for name in rng.permutation(names)], rng.uniform(0, 1.5, 15), rng
                )
                track, template_detector = (
                    seen(stream.joints),
                    TemplateDetector([taught_action.action for taught_action in taught_actions], matchers),
                )
                times = np.arange(len(stream.joints)) / TICK_RATE
                spots = dict.fromkeys(
                    [
                        *template_detector.push(times, {kind: KeypointSequence(*track)}, THRESHOLD),
                        *template_detector.finish(),
                    ]
                )
                found = [replace(spot, action=spot.action.name) for spot in spots]
                verdicts = peer_verdicts(shown, track, stream.spans)
                for group in (name for name, members in GROUPS.items() if teacher in members):
                    tallies[group, who].add([span for span in stream.spans if span.action in shown], found, times[-1])
                    judged[group, who] += verdicts
        for (group, who), tally in sorted(tallies.items()):
            distances, hits = np.array(sorted(judged[group, who])).T
            peer = (2 * hits.cumsum() / (np.arange(len(distances)) + 1 + tally.true)).max()
            figures, camera = tally.figures(), "skeletons" if kind == "depth" else "simulated laptop camera"
            print(
                f"{camera}, {group}, on {who}: F1 {figures['f1']:.3f}, DTW {peer:.3f} ({tally.true} events, "
                f"{figures['false_events']} false, median delay {figures['delay_median']} s)"
            )


def peer_verdicts(shown, track, spans):
    """The peer is given each action's true bounds, and later the threshold that suits it best."""

    def cut(track, ticks):
        return series(KeypointTrack(track.joints[ticks], track.visible[ticks]))

    labels = [name for name, tracks in shown.items() for _ in tracks]
    examples = [cut(each, main_movement(postures(each)) or slice(None)) for row in shown.values() for each in row]
    queries = [cut(track, slice(round(span.start * TICK_RATE), round(span.end * TICK_RATE) + 1)) for span in spans]
    apart = peer_distances(examples, queries) / np.sqrt(np.add.outer([*map(len, examples)], [*map(len, queries)]))
    return [(each.min(), labels[each.argmin()] == span.action) for each, span in zip(apart.T, spans, strict=True)]


def video():
    """Through the commands. A clip is right if it gives exactly one event, of the action that its folder names."""

    def actspot(*words):
        command = [sys.executable, "-m", "actspot", *map(str, words)]
        return subprocess.run(command, check=True, capture_output=True).stdout.splitlines()

    clips, signs = sorted(DATA.glob("video/gestures/*/*.avi")), sorted(DATA.glob("video/signs/*.mkv"))
    with tempfile.TemporaryDirectory() as scratch:
        models = {person: Path(scratch, f"{person}.actspot") for person in ("person1", "person2")}
        for person, model in models.items():
            for clip in (clip for clip in clips if clip.name.startswith(person)):
                (link := Path(scratch, person, clip.parent.name, clip.name)).parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(clip)
            actspot("teach", Path(scratch, person), "-o", model)
        for teacher, other in (list(models), list(models)[::-1]):
            tested, found = [clip for clip in clips if clip.name.startswith(other)], defaultdict(list)
            for event in map(json.loads, actspot("detect", *tested, *signs, "--model", models[teacher], "--jobs", 1)):
                found[Path(event["source"])].append(event["action"])
            right = sum(found[clip] == [clip.parent.name] for clip in tested)
            examples, queries = (
                [
                    (each.action.name, series(take.track))
                    for each in load_model(models[who]).taught_actions
                    for take in each.takes
                ]
                for who in (teacher, other)
            )
            nearest = peer_distances([s for _, s in examples], [s for _, s in queries]).argmin(0)
            peer = sum(examples[row][0] == name for row, (name, _) in zip(nearest, queries, strict=True))
            false = sum(len(found[sign]) for sign in signs)
            print(
                f"taught by {teacher}: {right} of {len(tested)} right on {other} (DTW, as a forced choice, {peer}); "
                f"{false} events in {len(signs)} signs"
            )


def speed():
    """From takes to a saved, reloaded and fitted model that extends the shipped one, with both streams."""
    clips, shipped = clips_by_key(), load_model()
    for count in (1, 5, 5, 27):  # the first round also loads the kernels
        tracks = {name: [recorded(clips[name, 1, trial]) for trial in (1, 2, 3)] for name in UTD_ACTIONS[:count]}
        with tempfile.TemporaryDirectory() as scratch:
            began, cpu_began, draft = time.perf_counter(), time.process_time(), ModelDraft.extending(shipped)
            for name, each in tracks.items():
                draft = draft.with_takes(f"my {name}", [Take(depth=track) for track in each])
            review(draft.taught_actions)
            draft.save(path := Path(scratch, "mine.actspot"))
            prepare_model(load_model(path), ("depth", "pose"))
            print(
                f"{count} actions: {time.perf_counter() - began:.2f} s ({time.process_time() - cpu_began:.2f} s of CPU)"
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (naming, streams, video, speed)}
    for name in sys.argv[1:] or parts:
        print(f"== {name}", flush=True)
        parts[name]()
