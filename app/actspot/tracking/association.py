"""Gives each person one id, whichever streams see them, by pairing poses with silhouettes.

The two images are not registered, so the pairing rests on the direction in which each stream sees someone.
"""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from itertools import count

_NEAR, _FAR = 0.2, 0.45  # differences in bearing: near enough to pair among others, and too far to stay paired


@dataclass(eq=False)
class TrackPair:
    silhouette: int | None = None  # the number of its track
    pose: int | None = None
    id: int = 0


class TrackAssociator:
    def __init__(self) -> None:
        self._members: list[TrackPair] = []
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

        members = self._members
        for member in members:
            member.silhouette = member.silhouette if member.silhouette in silhouettes else None
            member.pose = member.pose if member.pose in poses and (gap(member, member) or 0) < _FAR else None
        members += [TrackPair(silhouette=track) for track in sorted(silhouettes - {m.silhouette for m in members})]
        members += [TrackPair(pose=track) for track in sorted(poses - {m.pose for m in members})]
        while couples := [
            (distance, one, other)
            for one in members
            for other in members
            if one.pose is None and other.silhouette is None and (distance := gap(one, other)) is not None
            if distance < (0.8 * _FAR if len(silhouettes) == len(poses) == 1 else _NEAR)
        ]:
            _, one, other = min(couples, key=lambda couple: couple[0])
            elder, younger = sorted((one, other), key=members.index)
            elder.silhouette, elder.pose = one.silhouette, other.pose
            members.remove(younger)
        self._members = [member for member in members if member.silhouette or member.pose]
        for member in self._members:
            member.id = member.id or next(self._ids)
        return self._members
