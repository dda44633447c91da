"""Actions as entries of a model's manifest."""

from typing import Any, get_args

import numpy as np

from actspot.core.actions import Action, GameUse
from actspot.core.skeleton import JOINT_COUNT

# Format 1 stored no such fields: the release that wrote it knew them by these names.
_FORMAT_1_FIELDS: dict[str, dict[str, object]] = {
    name: {"in_games": "if_chosen"}
    for name in ("sit_down", "stand_up", "side_kick", "forward_kick", "baseball_swing", "pick_up_and_throw")
}
_FORMAT_1_FIELDS["walk"] = {"in_games": "if_chosen", "when_faster": (2.3, "jog")}


def encode_action(action: Action) -> dict[str, object]:
    return vars(action) | {"prototype": action.prototype.astype(float).round(3).tolist()}


def decode_action(facts: dict[str, Any], format: int) -> Action:
    """Raises ValueError, TypeError or LookupError if it is damaged."""
    if format == 1:
        facts = {"in_games": "yes", "when_faster": None} | _FORMAT_1_FIELDS.get(facts["name"], {}) | facts
    prototype, joints, faster = np.array(facts["prototype"], float), facts["joints"], facts["when_faster"]
    if (
        prototype.shape[1:] != (JOINT_COUNT, 3)
        or not (np.abs(prototype) < 1e3).all()
        or set(joints) - set(range(JOINT_COUNT))
        or facts["in_games"] not in get_args(GameUse)
    ):
        raise ValueError("bad action")
    return Action(
        str(facts["name"]),
        bool(facts["cyclic"]),
        bool(facts["needs_legs"]),
        tuple(map(int, joints)),
        prototype.astype(np.float32),
        facts["in_games"],
        (float(faster[0]), str(faster[1])) if faster else None,
    )
