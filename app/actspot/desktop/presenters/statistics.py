"""The figures beside the image."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from actspot.core.records import Event, Person
from actspot.desktop.presenters.scene import Scene

NOTABLE_SCORE = 0.02  # below this, actions would only swap places for no reason


def person_in_focus(scene: Scene, before: int | None) -> Person | None:
    """Whoever is doing something; else the same person as before; else the largest."""

    def priority(person: Person) -> tuple[bool, bool, bool, float]:
        return person.attended, bool(person.action), person.id == before, person.box.bottom - person.box.top

    return max(scene.people, key=priority, default=None)


def top_scores(
    scene: Scene, person: Person | None, disabled: Collection[str], before: Sequence[str], limit: int
) -> list[tuple[str, float]]:
    """The highest first. Actions that were listed `before` stay until others have a reason to take their places."""
    if not person or len(person.scores) != len(scene.actions):  # the second when the model has just been changed
        return []
    scores = {
        name: score for name, score in zip(scene.actions, person.scores.tolist(), strict=True) if name not in disabled
    }
    ranked = sorted(scores, key=lambda name: -scores[name])
    notable = [name for name in ranked if scores[name] >= NOTABLE_SCORE]
    listed = dict.fromkeys((*notable, *(name for name in before if name in scores), *ranked))
    return [(name, round(scores[name], 2)) for name in listed][:limit]


def counts(events: Iterable[Event]) -> list[tuple[str, int]]:
    """The most frequent first, and then in order of first appearance."""
    return Counter(event.action for event in events).most_common()
