"""Who trains and who is tested. It imports nothing heavy, because --help lists the protocols."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from actspot.core.errors import ActspotError
from actspot.core.text import one_line

if TYPE_CHECKING:
    from actspot.training.samples import ClipSet, Sample

PROTOCOLS = {
    "all": "every subject trains; for `train` only",
    "odd": "odd subjects train, and even ones are tested",
    "first-half": "the first half of the subjects trains: 1-5 in MSR Action3D",
    "action-sets": "MSR Action3D's AS1, AS2 and AS3 in turn; odd subjects train",
    "five-splits": "five ways of halving the subjects",
    "leave-one-out": "each subject is tested in turn",
    "kth": "KTH's own nine test subjects",
    "manifest": "as manifest.csv splits them: train and validation subjects train, and test subjects are tested",
    "development": "for making choices: of the odd subjects, 7, 17 and so on are tested; or a manifest's validation",
}
_ACTION_SETS = {
    "AS1": (2, 3, 5, 6, 10, 13, 18, 20),
    "AS2": (1, 4, 7, 8, 9, 11, 12, 14),
    "AS3": (6, 14, 15, 16, 17, 18, 19, 20),
}
# Of a manifest: the splits that train, and those that are tested.
_SPLITS = {"manifest": (("train", "validation"), ("test",)), "development": (("train",), ("validation",))}
_KTH_TESTED = (2, 3, 5, 6, 7, 8, 9, 10, 22)


def is_validation(subject: int) -> bool:
    """Subjects 7, 17 and so on, whom the first stage of training leaves out."""
    return subject % 10 == 7


# Who trains. Every data set numbers its own subjects, and the same rule applies to each.
SUBJECTS: dict[str, Callable[[int], bool]] = {
    "all": lambda subject: True,
    "odd": lambda subject: subject % 2 == 1,
    "development": lambda subject: subject % 2 == 1 and not is_validation(subject),
}


def is_tested(trained_on: str, subject: int) -> bool:
    """Choices are made with "development", which never looks at an even subject."""
    return is_validation(subject) if trained_on == "development" else not SUBJECTS[trained_on](subject)


@dataclass(frozen=True)
class Fold:
    """One split of a data set's subjects into training and test."""

    name: str
    trains: frozenset[int]  # subjects
    tests: frozenset[int]
    actions: tuple[str, ...]

    def training(self, clips: "ClipSet") -> "ClipSet":
        """Nothing in it comes from a subject who does not train. An action that none of them did is left out."""
        samples = self._samples(clips, self.trains)
        done = {sample.action for sample in samples}
        catalogue = clips.catalogue.only(name for name in self.actions if name in done)
        actions = tuple(action for action in clips.actions if action.name in done)
        background = tuple(each for each in clips.background if each.subject in self.trains)
        return replace(
            clips, catalogue=catalogue, samples=samples, actions=actions, background=background, untrimmed=()
        )

    def tested(self, clips: "ClipSet") -> "tuple[Sample, ...]":
        return self._samples(clips, self.tests)

    def _samples(self, clips: "ClipSet", subjects: frozenset[int]) -> "tuple[Sample, ...]":
        return tuple(each for each in clips.samples if each.subject in subjects and each.action in self.actions)


def folds_of(protocol: str, clips: "ClipSet") -> list[Fold]:
    """Each has something to learn from and, unless the protocol is "all", someone to test."""
    folds = list(_folds(protocol, clips))
    for fold in folds:
        few = len(fold.training(clips).catalogue.names) < 2
        if few or not (fold.tested(clips) or protocol == "all"):
            subjects = ", ".join(one_line(clips.subject_name(n)) for n in sorted({s.subject for s in clips.samples}))
            remedy = "Change the manifest's splits" if clips.splits else "Add clips"
            raise ActspotError(
                f"--protocol {protocol} leaves {'fewer than two actions to learn' if few else 'nobody to test'} in "
                f"{clips.name}, whose subjects are {subjects}. {remedy}, or choose another protocol."
            )
    return folds


def _folds(protocol: str, clips: "ClipSet") -> Iterator[Fold]:
    subjects, names = sorted({sample.subject for sample in clips.samples}), clips.catalogue.names
    everyone = frozenset(sample.subject for sample in (*clips.samples, *clips.background))  # some may only idle
    first_half = subjects[: (len(subjects) + 1) // 2]

    def split(name: str, trains: Callable[[int], bool]) -> Fold:
        training = frozenset(filter(trains, everyone))
        return Fold(name, training, everyone - training, names)

    needed = {"action-sets": "MSR-Action3D", "kth": "KTH"}.get(protocol, clips.name)
    if clips.name != needed:
        raise ActspotError(f"--protocol {protocol} is for {needed}, not {clips.name}. Choose another.")
    if protocol == "manifest" and not clips.splits:
        raise ActspotError(f"--protocol manifest needs a manifest.csv with a column split, and {clips.name} has none.")
    if clips.splits and protocol in _SPLITS:
        trains, tests = (frozenset(n for n in everyone if clips.splits[n] in side) for side in _SPLITS[protocol])
        yield Fold(protocol, trains, tests, names)
    elif protocol in SUBJECTS:
        fold = split(protocol, SUBJECTS[protocol])
        yield replace(fold, tests=frozenset(subject for subject in fold.tests if is_tested(protocol, subject)))
    elif protocol == "first-half":
        yield split(protocol, first_half.__contains__)
    elif protocol == "action-sets":
        for name, numbers in _ACTION_SETS.items():
            yield replace(split(name, SUBJECTS["odd"]), actions=tuple(names[number - 1] for number in numbers))
    elif protocol == "five-splits":  # Rao et al. name only the first two
        yield split("first half", first_half.__contains__)
        yield split("even", lambda subject: subject % 2 == 0)
        yield split("second half", lambda subject: subject not in first_half)
        yield split("odd", SUBJECTS["odd"])
        yield split("alternate pairs", (subjects[::4] + subjects[3::4]).__contains__)
    elif protocol == "leave-one-out":
        yield from (split(f"subject {subject}", subject.__ne__) for subject in subjects)
    else:
        yield split(protocol, lambda subject: subject not in _KTH_TESTED)
