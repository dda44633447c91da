"""All that one stage of the built-in model's training learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from actspot.training import datasets
from actspot.training.catalogue import BUILT_IN
from actspot.training.datasets.motion_sets import motion_clips
from actspot.training.datasets.video_poses import training_videos, video_clips
from actspot.training.joint_dataset import JointSample, ReplayBuffer, ViewOptions, mixed, sampled, spliced
from actspot.training.motion import Clip
from actspot.training.protocols import SUBJECTS
from actspot.training.samples import TrainingRun
from actspot.training.synthesis import library
from actspot.training.synthesis.recombination import recombined, with_both_arms, without_legs
from actspot.training.synthesis.streams import ClipSampler, Splicer

_AUTHORED_EACH, _FLOOR_EACH, _MAX_VIDEOS = 400, 400, 1000
# Each set's share of the draws among the recordings in space.
_SHARES = {"Kinder-Gator": 0.44, "KARD": 0.15, "UI-PRMD": 0.1, "CMU": 0.1, "ACCAD": 0.04, "CAD-60": 0.04}
_SHARES |= {"ReActIdle": 0.015, "MSR-Action3D": 0.07, "PRECOG": 0.03, "UTKinect": 0.015}
_FILMED_SHARES = {"webcam": 0.64, "slide-gestures": 0.32, "more-falls": 0.04}
_IDLING = 0.55  # a spliced stream has this many stretches of idling for each action


@dataclass(frozen=True)
class Corpus:
    """The recordings of some subjects, and authored motion. Each part is read or made when it is first used."""

    data: Path
    subjects: str  # a key of `SUBJECTS`
    run: TrainingRun
    rng: np.random.Generator

    def has(self, clip: Clip) -> bool:
        return SUBJECTS[self.subjects](clip.subject)

    def check(self) -> None:
        """Report a missing data set before any work is done."""
        _ = self.timed, self.motion, training_videos(self.data)

    @cached_property
    def timed(self) -> list[Clip]:
        """Performances of single actions, trimmed, on the average body."""
        return [clip for clip in library.recorded_clips(self.data) if self.has(clip) and not _kept_for_fusion(clip)]

    @cached_property
    def authored(self) -> list[Clip]:
        return library.authored_clips(self.rng, self._scaled(_AUTHORED_EACH))

    @cached_property
    def floor(self) -> list[Clip]:
        return list(library.floor_clips(self.rng, self._scaled(_FLOOR_EACH)))

    @cached_property
    def motion(self) -> list[Clip]:
        """Real motion in space and in pictures, most of it without times."""
        return [clip for clip in (*motion_clips(self.data), *library.other_clips(self.data)) if self.has(clip)]

    @cached_property
    def motion_in_space(self) -> list[Clip]:
        return [clip for clip in self.motion if clip.visible is None]

    def depth(self, *, for_fusion: bool = False) -> list[datasets.DepthClip]:
        clips = (clip for clip in datasets.utd_clips(self.data) if self.has(clip))
        return [datasets.utd_depth(self.data, clip) for clip in clips if _kept_for_fusion(clip) == for_fusion]

    def motion_sampler(self) -> ClipSampler:
        clips = self.motion_in_space
        blends = list(library.untimed_blends(clips, self.rng, 2))
        mixtures = recombined([*clips, *blends], clips, self.rng, 2)
        return ClipSampler([*clips, *clips, *blends, *mixtures], BUILT_IN, self.rng, _SHARES)

    def floor_sampler(self) -> ClipSampler:
        lead_ins = list(library.lead_ins(self.authored, self.rng, self._scaled(4 * _FLOOR_EACH)))
        return ClipSampler(self.floor, BUILT_IN, self.rng, lead_ins=lead_ins)

    def joint_samples(
        self, as_seen_in_depth: Sequence[Clip] = (), hard_negatives: Sequence[Clip] = ()
    ) -> Iterator[JointSample]:
        """The joint network's examples. Real motion weighs more than authored."""
        rng = self.rng
        clips = [*self.timed, *library.blends(self.timed, rng, 2), *self.authored, *as_seen_in_depth]
        clips += library.near_misses(rng, self._scaled(_AUTHORED_EACH))
        splicer = Splicer(clips, BUILT_IN, rng, everyday=True, idling=_IDLING)
        filmed = [clip for clip in self.motion if clip.visible is not None]
        filmed += islice(video_clips(self.data, SUBJECTS[self.subjects]), self._scaled(_MAX_VIDEOS))
        whole_body = [clip for clip in self.timed + self.authored if not clip.arms_only]
        close = ClipSampler(list(library.cut_close(whole_body, rng)), BUILT_IN, rng)
        sources = [
            (0.45, spliced(splicer, ViewOptions())),
            (0.03, sampled(close, ViewOptions(spatial=0.1, exact=0.5))),
            (0.15, sampled(self.floor_sampler(), ViewOptions(spatial=0.2))),
            (0.35, sampled(self.motion_sampler(), ViewOptions(spatial=0.15, exact=0.45, weight=1.7))),
            (0.12, sampled(ClipSampler(filmed, BUILT_IN, rng, _FILMED_SHARES), ViewOptions(weight=1.7))),
            *self._recombined_samples(),
        ]
        if hard_negatives:
            sources.append((0.09, sampled(ClipSampler(hard_negatives, BUILT_IN, rng), ViewOptions(spatial=0.2))))
        return ReplayBuffer(mixed(rng, *sources), rng)

    def _recombined_samples(self) -> list[tuple[float, Iterator[JointSample]]]:
        """Timed actions of the arms on real bodies, and near misses that are made from real actions."""
        rng, real = self.rng, self.motion_in_space
        timed = self.timed + self.authored[: len(self.authored) // 4]
        arms, legs = ([clip for clip in timed if clip.arms_only == wanted] for wanted in (True, False))
        near_misses = [*with_both_arms(3 * real + arms, rng), *without_legs(real + legs, real, rng)]
        views = ViewOptions(spatial=0.15, exact=0.45)
        return [
            (share, sampled(ClipSampler(clips, BUILT_IN, rng), views))
            for share, clips in ((0.1, list(recombined(arms, real, rng, 1))), (0.06, near_misses))
        ]

    def _scaled(self, count: int) -> int:
        """A short run has no use for so many."""
        return min(self.run.steps(count * 4), count)


def _kept_for_fusion(clip: Clip) -> bool:
    """One UTD-MHAD take in eight, spread over all actions and subjects."""
    if clip.source != "UTD-MHAD" or clip.action is None:
        return False
    return clip.name.endswith("t4") and (BUILT_IN.names.index(clip.action) + (clip.subject - 1) // 2) % 2 == 0
