"""How well people keep their ids in composites of real performers, beside ByteTrack on the same boxes.

    python benchmarks/identities.py DATA CACHE_FOLDER [--subjects odd] [--seeds 2] [--stream depth] [--floor]

py-motmetrics scores the boxes, at an IoU of 0.5. As in MOTChallenge, whoever is mostly hidden counts neither way.
Thresholds were set on the odd subjects.
"""

import argparse
import warnings
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

import motmetrics
import numpy as np
import supervision
from composites import FPS, KINDS, ColorStage, DepthStage, frames, script

import actspot
from actspot.core.options import PipelineOptions
from actspot.model.file import load_model
from actspot.pipeline.loop import Pipeline

MIN_VISIBLE, MIN_IOU = 0.5, 0.5
SCALE = 640  # ByteTrack's noise model expects pixels


class Score:
    """One tracker's results on one stage."""

    def __init__(self):
        self.scenes, self.counts = [], Counter()

    def add(self, visits, ticks):
        """Each tick is the truth, and the tracker's boxes by id."""
        accumulator, seen_as = motmetrics.MOTAccumulator(auto_id=True), defaultdict(Counter)
        for truth, found in ticks:
            ids = np.array(list(found), int)
            overlap = supervision.box_iou_batch(
                *(np.reshape(b, (-1, 4)) for b in ([t[1] for t in truth], [*found.values()]))
            )
            scored = np.array([visible >= MIN_VISIBLE for *_, visible in truth], bool)
            on_hidden = overlap[~scored].max(0, initial=0) > np.maximum(overlap[scored].max(0, initial=0), 0.25)
            numbers = [number for number, _, visible in truth if visible >= MIN_VISIBLE]
            ids, overlap = ids[~on_hidden], overlap[scored][:, ~on_hidden]
            costs = np.where(overlap < MIN_IOU, np.nan, 1 - overlap)
            accumulator.update([visits[number].subject for number in numbers], ids, costs)
            for number, row in zip(numbers, overlap, strict=True):
                seen_as[number].update(ids[row >= MIN_IOU].tolist())
        self.scenes.append(accumulator)
        usual = [max(seen_as[number], key=seen_as[number].get, default=None) for number in range(len(visits))]
        for number, visit in enumerate(visits[1:], 1):
            own = [id for id, earlier in zip(usual[:number], visits, strict=False) if earlier.subject == visit.subject]
            if own:
                self.counts.update(returns=1, kept=int(usual[number] is not None and usual[number] == own[-1]))
            else:
                self.counts.update(strangers=1, inherited=int(usual[number] in usual[:number]))

    def __str__(self):
        names = ["idf1", "num_switches", "recall"]
        table = motmetrics.metrics.create().compute_many(self.scenes, metrics=names, generate_overall=True)
        idf1, switches, recall = table.loc["OVERALL"]
        text = f"IDF1 {idf1:.3f}, {switches:.0f} switches, recall {recall:.3f}; "
        return text + "{kept} of {returns} returns kept; {inherited} of {strangers} strangers inherited".format_map(
            self.counts
        )


def with_margin(box, stage):
    """A pose's box has a margin of a tenth of its longer side, and a silhouette's has none."""
    if not (color := stage.info.color):
        return box
    margin = 0.08 * (box[3] - box[1]) * np.array([color.height / color.width, 0.5])
    return np.clip(box + np.r_[-margin, margin], 0, 1)


def track(stage, visits, rng, model):
    """Each tracker's ticks. ByteTrack is given our boxes, and waits as long for a lost person as any scene lasts."""
    peer, ours, theirs = supervision.ByteTrack(lost_track_buffer=1800, frame_rate=FPS), [], []
    with Pipeline(stage.info, model, PipelineOptions()) as pipeline:
        for frame, truth in frames(stage, visits, rng):
            truth = [(number, with_margin(box, stage), visible) for number, box, visible in truth]
            found = {person.id: np.array(person.box) for person in pipeline.process(frame).people}
            boxes = np.reshape([*found.values()], (-1, 4)) * SCALE
            tracked = peer.update_with_detections(supervision.Detections(boxes, confidence=np.ones(len(boxes))))
            ours.append((truth, found))
            theirs.append((truth, dict(zip(tracked.tracker_id, tracked.xyxy / SCALE, strict=True))))
    return {"actspot": ours, "ByteTrack": theirs}


def on_the_floor(data):
    """The share of ticks with someone in view, and the clips that have more than one id."""
    for folder in ("more-falls", "push-ups"):
        ticks, split = [], []
        for path in sorted((data / "video" / folder).iterdir()):
            with actspot.open(path) as source, Pipeline(source.info, load_model(), PipelineOptions()) as pipeline:
                people = [result.people for result in pipeline.run(source) if result.fresh]
            ticks += map(bool, people)
            split += [path.name] * (len({person.id for each in people for person in each}) > 1)
        print(f"{folder}: tracked in {np.mean(ticks):.3f} of {len(ticks)} ticks; several ids in {split}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path, help="for the performers' cut-outs")
    parser.add_argument("--subjects", choices=("odd", "even"), default="even")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--stream", choices=("colour", "depth"))
    parser.add_argument("--floor", action="store_true", help="measure the fall and push-up clips instead")
    args = parser.parse_args()
    if args.floor:
        on_the_floor(args.data)
        return
    args.cache.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore", FutureWarning)
    model = load_model()
    for stage in (each(args.data, args.cache) for each in (ColorStage, DepthStage) if args.stream in (None, each.name)):
        scores = defaultdict(Score)
        for seed, kind in product(range(args.seeds), KINDS):
            rng = np.random.default_rng([seed, KINDS.index(kind)])
            visits = script(kind, stage.subjects[args.subjects], rng)
            for name, ticks in track(stage, visits, rng, model).items():
                scores[kind, name].add(visits, ticks)
                scores["all", name].add(visits, ticks)
        for kind, name in product((*KINDS, "all"), ("actspot", "ByteTrack")):
            print(f"{stage.name:7}{kind:10}{name:10}", scores[kind, name], flush=True)


if __name__ == "__main__":
    main()
