"""Gives each person one track, whichever streams see them, by pairing poses with silhouettes.

The two images are not registered, so the pairing rests on the direction in which each stream sees someone.
"""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from itertools import combinations, count

_NEAR, _FAR = 0.2, 0.45  # differences in bearing: near enough to pair among others, and too far to stay paired
_SWAP = 0.1  # by which two pairs must fit better for exchanging their poses


@dataclass(eq=False)
class TrackPair:
    """One person: their track in depth, in colour, or in both."""

    silhouette: int | None = None  # the number of its track
    pose: int | None = None
    id: int = 0


class TrackAssociator:
    """Pairs pose tracks with silhouette tracks, nearest bearing first. A pair keeps the older track's id."""

    def __init__(self) -> None:
        self._pairs: list[TrackPair] = []
        self._ids = count(1)

    def update(
        self,
        silhouettes: Set[int],
        poses: Set[int],
        depth_bearings: Mapping[int, float],
        pose_bearings: Mapping[int, float],
    ) -> list[TrackPair]:
        """Everyone present, from each stream's living tracks. Those in view have a bearing: x over z."""

        def gap(in_depth: TrackPair, in_color: TrackPair) -> float | None:
            one, other = depth_bearings.get(in_depth.silhouette or 0), pose_bearings.get(in_color.pose or 0)
            return None if one is None or other is None else abs(one - other)

        pairs = self._pairs
        for one, other in combinations(pairs, 2):  # poses can swap as people cross, where silhouettes do not
            gaps = [g for g in (gap(one, one), gap(other, other), gap(one, other), gap(other, one)) if g is not None]
            if len(gaps) == 4 and sum(gaps[:2]) > sum(gaps[2:]) + _SWAP:
                one.pose, other.pose = other.pose, one.pose
        for pair in pairs:
            pair.silhouette = pair.silhouette if pair.silhouette in silhouettes else None
            pair.pose = pair.pose if pair.pose in poses and (gap(pair, pair) or 0) < _FAR else None
        pairs += [TrackPair(silhouette=track) for track in sorted(silhouettes - {m.silhouette for m in pairs})]
        pairs += [TrackPair(pose=track) for track in sorted(poses - {m.pose for m in pairs})]
        while candidates := [
            (distance, one, other)
            for one in pairs
            for other in pairs
            if one.pose is None and other.silhouette is None and (distance := gap(one, other)) is not None
            if distance < (0.8 * _FAR if len(silhouettes) == len(poses) == 1 else _NEAR)
        ]:
            _, one, other = min(candidates, key=lambda candidate: candidate[0])
            older, newer = sorted((one, other), key=pairs.index)
            older.silhouette, older.pose = one.silhouette, other.pose
            pairs.remove(newer)
        self._pairs = [pair for pair in pairs if pair.silhouette or pair.pose]
        for pair in self._pairs:
            pair.id = pair.id or next(self._ids)
        return self._pairs
