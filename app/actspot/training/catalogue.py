"""The actions that a recipe teaches a model. Each is one entry, with all that training must know about it."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from actspot.core.actions import GameUse


@dataclass(frozen=True)
class ActionTraits:
    """What an action is like. `cyclic`, `needs_legs`, `in_games` and `when_faster` go into the model's `Action`."""

    name: str
    cyclic: bool = False
    needs_legs: bool = False
    in_games: GameUse = "yes"
    when_faster: tuple[float, str] | None = None
    needs_arms: bool = False  # of an action of the legs: with other arm movements it would not be this one
    frontal: bool = False  # drawn in the air: one camera cannot tell it from the side
    on_floor: bool = False  # it can be told from any direction, and from any part of the body
    held: bool = False  # a pose that is kept, and no movement
    travels: bool = False  # so it cannot be played backwards
    mirror: str = ""  # what it is in a mirror, if not itself
    postures: tuple[str, str] = ("", "")  # before and after, if it changes them
    share: float = 1.0  # how often it is drawn
    lead: float = 0.1  # the share of a recording that is still to come when it can be named
    wait: float = 0.0  # or the seconds after its end until then: without that pause it would be part of another action


@dataclass(frozen=True)
class Catalogue:
    """A model's actions, in order."""

    actions: tuple[ActionTraits, ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(action.name for action in self.actions)

    def __getitem__(self, name: str | None) -> ActionTraits:
        """None, or a name that is not here, has no traits."""
        return self.actions[self.names.index(name)] if name in self.names else _NO_ACTION

    def label(self, name: str) -> int:
        """An action's class. 0 is "no action"."""
        return 1 + self.names.index(name)

    def mirrored(self, name: str) -> str:
        return self[name].mirror or name

    def only(self, names: Iterable[str]) -> "Catalogue":
        return Catalogue(tuple(replace(self[name], name=name) for name in names))


_NO_ACTION = ActionTraits("")

# A swipe is a control, and must feel prompt. Going down may yet become a squat, and bending a throw.
BUILT_IN = Catalogue(
    (
        ActionTraits("swipe_left", frontal=True, mirror="swipe_right", share=1.5, lead=0.22),
        ActionTraits("swipe_right", frontal=True, mirror="swipe_left", share=1.5, lead=0.22),
        ActionTraits("wave", cyclic=True, frontal=True, share=1.5),
        ActionTraits("clap", cyclic=True, frontal=True),
        ActionTraits("throw", share=1.5),
        ActionTraits("cross_arms", frontal=True),
        ActionTraits("basketball_shot"),
        ActionTraits("draw_x", frontal=True, share=1.5),
        ActionTraits("circle_clockwise", frontal=True, mirror="circle_counterclockwise"),
        ActionTraits("circle_counterclockwise", frontal=True, mirror="circle_clockwise"),
        ActionTraits("draw_triangle", frontal=True),
        ActionTraits("bowling", needs_legs=True, needs_arms=True),
        ActionTraits("boxing", cyclic=True),
        ActionTraits("baseball_swing", in_games="if_chosen"),
        ActionTraits("tennis_swing"),
        ActionTraits("arm_curl"),
        ActionTraits("tennis_serve"),
        ActionTraits("push"),
        ActionTraits("knock", frontal=True),
        ActionTraits("catch", frontal=True),
        ActionTraits("pick_up_and_throw", needs_legs=True, needs_arms=True, in_games="if_chosen"),
        ActionTraits("jog", cyclic=True, needs_legs=True, share=1.5),
        ActionTraits(
            "walk", cyclic=True, needs_legs=True, in_games="if_chosen", when_faster=(2.3, "jog"), travels=True, share=2
        ),
        ActionTraits("stand_up", needs_legs=True, in_games="if_chosen", postures=("sitting", "standing")),
        ActionTraits(
            "sit_down", needs_legs=True, in_games="if_chosen", postures=("standing", "sitting"), share=2, wait=0.15
        ),
        ActionTraits("lunge", needs_legs=True),
        ActionTraits("squat", needs_legs=True, share=1.5),
        ActionTraits("two_hand_wave", cyclic=True, frontal=True),
        ActionTraits("bend", needs_legs=True, needs_arms=True, wait=0.05),
        ActionTraits("forward_kick", needs_legs=True, in_games="if_chosen", share=1.5),
        ActionTraits("side_kick", needs_legs=True, in_games="if_chosen", frontal=True),
        ActionTraits("jumping_jack", needs_legs=True, needs_arms=True),
        ActionTraits("jump", needs_legs=True, share=1.5),
        ActionTraits("raise_hand", cyclic=True, held=True, share=1.2),
        ActionTraits("swipe_up", frontal=True, share=1.2, lead=0.22),
        ActionTraits("swipe_down", frontal=True, share=1.2, lead=0.22),
        ActionTraits("push_up", in_games="if_chosen", on_floor=True),
        ActionTraits("lie_down", needs_legs=True, in_games="if_chosen", on_floor=True, postures=("standing", "lying")),
        ActionTraits("fall", in_games="never", on_floor=True, postures=("standing", "lying")),
    )
)


def catalogue_of(names: Iterable[str], cyclic: Container[str] = (), needs_legs: Container[str] = ()) -> Catalogue:
    """A data set's own actions, all drawn equally often. One with a built-in action's name has its other traits."""
    traits = (replace(BUILT_IN[name], name=name, frontal=False, share=1) for name in names)
    return Catalogue(tuple(replace(t, cyclic=t.name in cyclic, needs_legs=t.name in needs_legs) for t in traits))


UTD = Catalogue(tuple(replace(action, share=1) for action in BUILT_IN.actions[:27]))

MSR = catalogue_of(
    [
        "wave",
        "horizontal_wave",
        "hammer",
        "hand_catch",
        "forward_punch",
        "throw",
        "draw_x",
        "draw_tick",
        "draw_circle",
        "clap",
        "two_hand_wave",
        "side_boxing",
        "bend",
        "forward_kick",
        "side_kick",
        "jog",
        "tennis_swing",
        "tennis_serve",
        "golf_swing",
        "pick_up_and_throw",
    ],
    cyclic=("wave", "clap", "two_hand_wave", "jog"),
    needs_legs=("bend", "forward_kick", "side_kick", "jog", "pick_up_and_throw"),
)

PRECOG = Catalogue(
    (
        *(
            ActionTraits(f"{side}_{name}", mirror=f"{other}_{name}")
            for name in ("punch", "front_kick", "side_kick")
            for side, other in (("right", "left"), ("left", "right"))
        ),
        ActionTraits("back_fist"),
        ActionTraits("elbow_strike"),
    )
)

UTKINECT = catalogue_of(
    ("walk", "sit_down", "stand_up", "pick_up", "carry", "throw", "push", "pull", "two_hand_wave", "clap"),
    cyclic=("walk", "carry", "two_hand_wave", "clap"),
)
