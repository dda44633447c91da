"""What `import actspot` offers for studies and measurements."""

import os
from pathlib import Path
from typing import Unpack

from actspot.api import Keywords, PathOrName, check_keywords
from actspot.core.options import PipelineOptions, SourceOptions
from actspot.kinematics.angles import JointAngles
from actspot.kinematics.repetitions import Repetition
from actspot.study.analysis import check_joint
from actspot.study.folder import Study, analysis_of


def measure(source: PathOrName, *, joint: str | None = None, **options: Unpack[Keywords]) -> list[Repetition]:
    """Measure each repetition in a recording: duration, tempo, range of motion and symmetry.

    Corrections that the app has saved beside the recording are used, and so is its analysis if no option is given.

    Args:
        source: A recording's path.
        joint: "knee", "hip", "shoulder", "elbow" or "trunk". By default, the one that moves most in each action.
        **options: As for `detect`.

    Example:
        >>> for squat in actspot.measure("squats.mp4", joint="knee"):
        ...     print(squat.duration, squat.left, squat.right, squat.symmetry)
    """
    check_joint(joint)
    return analysis_of(os.fspath(source), *_options(options)).repetitions(joint)


def angles(source: PathOrName, **options: Unpack[Keywords]) -> dict[int, JointAngles]:
    """Get each person's joint angles over a whole recording.

    Args:
        source: As for `measure`.
        **options: As for `detect`.

    Example:
        >>> first = actspot.angles("squats.mp4")[1]
        >>> pyplot.plot(first.time, first.degrees["left_knee"])
    """
    analysed = analysis_of(os.fspath(source), *_options(options))
    return {person: analysed.angles(person) for person in analysed.review.people}


def open_study(folder: PathOrName, **options: Unpack[Keywords]) -> Study:
    """Open a folder of recordings, with the reviews that the app has saved in it.

    Args:
        folder: It is searched to any depth.
        **options: As for `detect`. They hold for `Study.analyse`.

    Example:
        >>> study = actspot.open_study("trial")
        >>> study.analyse()
        >>> study.export("results.csv")
    """
    return Study(Path(folder), *_options(options))


def _options(keywords: Keywords) -> tuple[SourceOptions | None, PipelineOptions]:
    check_keywords(keywords, Keywords.__optional_keys__)
    return SourceOptions.from_mapping(keywords).if_given(), PipelineOptions.from_mapping(keywords)
