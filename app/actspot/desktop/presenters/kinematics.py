"""An open recording's angles and repetitions, measured in the background."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from actspot.desktop.presenters.background_tasks import BackgroundTasks
from actspot.kinematics.angles import JointAngles
from actspot.kinematics.repetitions import Repetition
from actspot.study.analysis import AnalysedRecording

USUAL_JOINT = "knee"


@dataclass(frozen=True, eq=False)
class KinematicsResult:
    """Everything that is measured in one recording."""

    angles: Mapping[int, JointAngles]  # by person
    repetitions: list[Repetition]
    joints: Mapping[int, str]  # the one to plot for each person


class KinematicsPresenter:
    """Keeps `result` up to date with the events, one computation at a time."""

    def __init__(self, tasks: BackgroundTasks) -> None:
        self.result: KinematicsResult | None = None
        self._tasks = tasks
        self._inputs: object = None
        self._busy = False

    def update(self, inputs: object, recording: Callable[[], AnalysedRecording | None], joint: str | None) -> None:
        """`inputs` is any value that changes when the recording's events or poses do."""
        if not self._busy and (inputs, joint) != self._inputs:
            self._inputs = inputs, joint
            if analysed := recording():
                self._busy = True
                self._tasks.start("measure", partial(_measure, analysed, joint), self._done)
            else:
                self.result = None

    def _done(self, result: KinematicsResult) -> None:
        self.result, self._busy = result, False


def _measure(analysed: AnalysedRecording, joint: str | None) -> KinematicsResult:
    people, repetitions = analysed.review.people, analysed.repetitions(joint)
    joints = dict.fromkeys(people, joint or USUAL_JOINT)
    used = Counter((each.event.person, each.joint) for each in repetitions if each.joint)
    joints |= dict(key for key, _ in reversed(used.most_common()))
    return KinematicsResult({person: analysed.angles(person) for person in people}, repetitions, joints)
