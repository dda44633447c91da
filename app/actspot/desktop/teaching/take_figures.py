"""What the cards show of a draft's takes. It takes a moment to work out, so that is done in the background."""

from typing import NamedTuple

from actspot.core.actions import TICK_RATE, Action
from actspot.model.takes import Take
from actspot.recognition.taught.postures import postures
from actspot.teaching.draft import ModelDraft
from actspot.teaching.review import Review
from actspot.teaching.taught_actions import figure, performances


class TakeFigure(NamedTuple):
    """The part of a take that is taught, as a figure, and what there is to say about it."""

    take: Take
    action: Action
    title: str
    note: str = ""  # how many repetitions it holds
    problem: str = ""


def take_figures(draft: ModelDraft, review: Review) -> dict[str | None, list[TakeFigure]]:
    """By action. None stands for the counter-examples."""
    figures: dict[str | None, list[TakeFigure]] = {None: []}
    for index, take in enumerate(draft.counterexamples):
        action = Action("", False, False, (), figure(postures(take.track)))
        figures[None].append(TakeFigure(take, action, f"Take {index + 1}, {take.seconds:.1f} s"))
    for taught in draft.taught_actions:
        name = taught.action.name
        problems: dict[int | None, str] = {
            index: f"Left out, it was taken for “{answer}”." if answer else "Left out, it was not recognised."
            for index, answer in review.reports[name].answers.items()
            if answer != name
        }
        problems |= {warning.take: warning.text for warning in review.warnings if warning.action == name}
        figures[name] = []
        for index, take in enumerate(taught.takes):
            parts = performances(take, taught.kind)
            poses = parts[len(parts) // 2]
            action = Action(name, False, False, taught.action.joints, figure(poses))
            title = f"Take {index + 1}, {len(poses) / TICK_RATE:.1f} s"
            note = f"\u00d7{len(parts)}" * (taught.kind == "repetitive")
            figures[name].append(TakeFigure(take, action, title, note, problems.get(index, "")))
    return figures
