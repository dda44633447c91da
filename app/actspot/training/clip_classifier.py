"""`clip-classifier`: our recipe for naming trimmed clips. Ridge regressions on temporal pyramids, fused by score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from zlib import crc32

import numpy as np
import onnx
from tqdm import tqdm

from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.features.motion_pyramid import Distortion, motion_pyramid
from actspot.model.takes import KeypointTrack
from actspot.recognition.papers.classifier import joint_motion, pyramid_features
from actspot.simulation.geometry import X, Y, Z, rotation
from actspot.training.cache import cached_array
from actspot.training.classifier_model import classifier_model
from actspot.training.ridge import Ridge, fit_ridge
from actspot.training.samples import ClipSet, Sample, TrainingResult, TrainingRun

BRANCHES = ("depth", "3D joints", "2D joints")
_FUSION = np.array([1, 0.6, 1e-3])  # of those that a stream has: 2D joints count only where there is nothing else
_PENALTIES = (0.1, 0.2, 0.2)
_SHARPNESS = 12  # from a ridge regression's scores to logits
_COPIES = 4  # distorted, of each training clip
_DISTORTION = 0.75


def train_clip_classifier(training: ClipSet, run: TrainingRun) -> TrainingResult:
    names, describer = training.catalogue.names, _Describer(training.level, run.cache)
    copies = round(_COPIES * run.effort)
    described = [describer.features(sample, run.seed, copies) for sample in _progress(training.samples)]
    labels = np.array([names.index(sample.action) for sample in training.samples])
    ridges: list[Ridge | None] = []
    for branch, penalty in enumerate(_PENALTIES):
        rows = [row for row, features in enumerate(described) if len(features[branch])]
        if len(set(labels[rows])) < len(names):  # it would vote against an action that it has never seen
            ridges.append(None)
            continue
        wanted = np.eye(len(names), dtype=np.float32)[labels[rows].repeat(1 + copies)]
        ridges.append(fit_ridge(np.concatenate([described[row][branch] for row in rows]), wanted, penalty))
    if not any(ridges):
        raise ActspotError(f"Neither depth nor joints show every action of {training.name}. Add clips of each.")

    def score(samples: Sequence[Sample]) -> dict[str, Floats]:
        scores = np.full((len(BRANCHES), len(samples), len(names)), np.nan, np.float32)
        for row, sample in enumerate(_progress(samples)):
            for branch, (ridge, features) in enumerate(zip(ridges, describer.features(sample), strict=True)):
                if ridge and len(features):
                    scores[branch, row] = features[0] @ ridge.weights + ridge.offsets
        weights = _FUSION[:, None, None] * np.isfinite(scores)
        with np.errstate(invalid="ignore"):
            fused = (weights * np.nan_to_num(scores)).sum(0) / weights.sum(0)
        return {"fused": fused} | {
            name: each for name, each, ridge in zip(BRANCHES, scores, ridges, strict=True) if ridge
        }

    model = classifier_model("clip-classifier", _graph(ridges, len(names)), training)
    streams = ("depth",) if not ridges[2] else ("depth", "pose") if any(ridges[:2]) else ("pose", "depth")
    return TrainingResult(replace(model, preferred=streams), score)


@dataclass(frozen=True)
class _Describer:
    level: Floats  # undoes the tilt of the set's camera
    cache: Path | None

    def features(self, sample: Sample, seed: int = 0, copies: int = 0) -> list[Floats]:
        """For each branch, a row for the clip as it is and one for each distorted copy. No rows, if it has no input."""
        rng = np.random.default_rng([seed, crc32(ascii(sample.name).encode())])
        variants = [(Distortion(self.level), 1.0), *(self._random_variant(rng) for _ in range(copies))]
        spatial, flat = sample.take.depth if sample.take else sample.track, sample.track
        depth: list[Floats] = []
        if sample.silhouettes:
            silhouettes = cache(sample.silhouettes)

            def pyramid(distortion: Distortion, speed: float) -> Floats:
                ticks = np.linspace(0, len(silhouettes()) - 1, max(int(len(silhouettes()) / speed), 6))
                kept = [silhouettes()[tick] for tick in np.unique(ticks.round().astype(int))]
                return motion_pyramid(kept, distortion).astype(np.float16)

            for variant in variants:
                depth.append(cached_array(self.cache, ("pyramid", sample.name, variant), partial(pyramid, *variant)))

        def of_joints(track: KeypointTrack | None, axes: int) -> list[Floats]:
            if not track:
                return []
            moved = ((track._replace(joints=track.joints @ each.matrix), each.warp) for each, _ in variants)
            return [joint_motion(track, axes, warp) for track, warp in moved]

        return [np.array(rows, np.float32) for rows in (depth, of_joints(spatial, 3), of_joints(flat, 2))]

    def _random_variant(self, rng: np.random.Generator) -> tuple[Distortion, float]:
        """Another build, direction and timing; and a speed. None is mirrored: actions may differ only in the hand."""

        def normal(*spreads: float) -> Floats:
            return np.asarray(rng.normal(0, _DISTORTION * np.array(spreads)), np.float32)

        turn, tilt, roll = map(rotation, (Y, X, Z), normal(12, 4, 3))
        matrix = self.level * np.exp(normal(0.05) + normal(0.07, 0.03, 0.1)) @ turn @ tilt @ roll
        exponent, factor, speed = np.exp(normal(0.15, 0.06, 0.4)).tolist()
        return Distortion(matrix, normal(0.03, 0.03, 0.03), (exponent, factor)), max(speed, 1 / speed)


def _progress(samples: Sequence[Sample]) -> "tqdm[Sample]":
    return tqdm(samples, "features", leave=False, disable=None)


def _graph(ridges: Sequence[Ridge | None], actions: int) -> bytes:
    """From `pyramid_features` to a row of logits for someone who is seen in depth, and one for colour."""
    widths = [len(part) for part in pyramid_features()]
    fusion = _FUSION * [ridge is not None for ridge in ridges]
    values = {"fusion": _SHARPNESS * np.array([fusion / fusion.sum(), (0, 0, 1)])}
    body = f"widths = Constant <value_ints = {widths}> () x0, x1, x2 = Split <axis = 1> (features, widths)"
    for i, (ridge, width) in enumerate(zip(ridges, widths, strict=True)):
        values[f"weights{i}"], values[f"offsets{i}"] = ridge or (np.zeros((width, actions)), np.zeros(actions))
        body += f" scores{i} = Gemm (x{i}, weights{i}, offsets{i})"
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["" : 17]>
        clip_classifier (float[1, {sum(widths)}] features) => (float[2, {actions}] logits) {{
            {body}
            scores = Concat <axis = 0> (scores0, scores1, scores2)
            logits = MatMul (fusion, scores)
        }}""")
    model.graph.initializer.extend(onnx.numpy_helper.from_array(v.astype("f4"), k) for k, v in values.items())
    return bytes(model.SerializeToString())
