"""The only way to a pose estimator. To use another, implement `PoseBackend` and return it from `pose_backend`."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Protocol

from actspot.core.arrays import Floats
from actspot.core.records import Color


class PoseEstimator(Protocol):
    """Finds one person in a square crop. One thread uses it at a time."""

    def estimate(self, crop: Color) -> Floats | None:
        """A row for each of `skeleton.JOINTS`: x and y as fractions of the crop, and the chance that it is visible."""

    def close(self) -> None: ...


class PoseBackend(ABC):
    """A library that estimates poses, and its weights. Making one loads nothing."""

    name: str
    installed: bool = True  # False where the library has no build
    needs_download: bool = False  # of its weights, before the first estimator

    @abstractmethod
    def new_estimator(self, *, tracking: bool, sensitive: bool = False) -> PoseEstimator:
        """With `tracking`, its crops are consecutive, and it may keep to the person whom it found last.

        A `sensitive` one finds more of those who are hard to see, and more people in what is nobody.
        """

    def check(self) -> None:  # noqa: B027 (optional, as are the next)
        """Raise an ActspotError with the remedy, if it cannot run here."""

    def download(self) -> None:  # noqa: B027
        """Fetch the weights now, and not when the first estimator is made."""

    def preload(self) -> None:  # noqa: B027
        """Load what is slow to load. This never fails."""

    def close(self) -> None:  # noqa: B027
        """Call it after closing the estimators."""


def pose_backend(weights: Path | None = None) -> PoseBackend:
    from actspot.tracking.pose.mediapipe_backend import MediaPipeBackend

    return MediaPipeBackend(weights)
