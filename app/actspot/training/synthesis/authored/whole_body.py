"""Actions of the whole body: getting about, sitting, and exercise."""

import numpy as np

from actspot.core.arrays import Floats
from actspot.simulation.geometry import smoothstep
from actspot.training.synthesis.authored.rig import HANGING, SkeletonRig

RESTING_HANDS = (
    (-0.02, -0.42, 0.27),  # in the lap
    (-0.08, -0.3, 0.33),  # on a desk
    (0.0, -0.43, 0.04),  # on the hip, or in a pocket
    (-0.14, -0.42, 0.16),  # clasped
    (-0.12, -0.25, 0.25),  # holding a phone
    (-0.12, -0.46, -0.14),  # behind the back
    (-0.28, -0.22, 0.16),  # folded
)


def resting_hand(rig: SkeletonRig) -> Floats:
    return rig.near(RESTING_HANDS[rig.rng.integers(len(RESTING_HANDS))], 0.02)


def step_about(rig: SkeletonRig, seconds: float, speed: float, turn: float, *, running: bool = False) -> None:
    """Steps at `speed` metres a second, while turning by `turn` degrees."""
    rate = rig.between(1.25, 1.6) if running else rig.between(0.62, 0.85) + 0.16 * speed
    phase = rig.phase(seconds)
    effort = smoothstep(phase * seconds / 0.3) * smoothstep((1 - phase) * seconds / 0.3)
    angle = 2 * np.pi * rate * seconds * phase
    stride = min(speed / rate / 4, 0.5)
    lift = rig.between(0.12, 0.25) + 0.06 * speed if running else rig.between(0.04, 0.14)
    lift += 0.12 * rig.between(0.4, 1.5) * (speed == 0 and not running)  # marching on the spot
    swing, bent = rig.between(0.03, 0.1) + 0.3 * stride * rig.between(0.2, 1), rig.between(-0.32, -0.15)
    limbs = {}
    for side, other, offset in (("right", "left", 0.0), ("left", "right", np.pi)):
        forward = -np.cos(angle + offset)
        raised = np.maximum(np.sin(angle + offset + min(speed, 1) * 0.6) + 0.25 * running, 0) ** 1.5
        foot = forward * (0, 0, stride) + raised * (0, lift, 0) - (0, 0, 0.3 * stride * running)
        limbs[f"{side}_foot"] = rig.now(f"{side}_foot") * (1 - 0.8 * effort) + foot * effort
        hand = rig.now(other)
        if running:
            limbs[other] = hand + (np.array([0, bent, 0.2]) + forward * (-0.04, 0.5 * swing, swing) - hand) * effort
        elif hand[1] < -0.49 and speed > 0.03:
            limbs[other] = hand + (forward * (0, 0, swing) + forward**2 * (0, swing**2, 0)) * effort
    bounce = rig.between(0.02, 0.05) if running else 0.004 + 0.25 * stride**2
    pelvis = np.cos(2 * angle) * (0, bounce if running else -bounce, 0) - (0, bounce, 0)
    pelvis = pelvis + np.sin(angle) * (rig.between(0.005, 0.03), 0, 0)
    heading = rig.now("heading") + turn * smoothstep(phase)
    travel = np.hstack([np.sin(np.radians(heading)), 0 * heading, np.cos(np.radians(heading))]) * speed * effort
    place = rig.now("place") + np.cumsum(travel, 0) * seconds / len(phase)
    lean, twist = effort * rig.between(0, 3 + 4 * speed), np.cos(angle) * effort * rig.between(0, 8)
    rig.play(phase, pelvis=pelvis * effort, heading=heading, place=place, lean=lean, twist=twist, **limbs)


def turn_to(rig: SkeletonRig, heading: float) -> None:
    turn = (heading - rig.now("heading")[0] + 180) % 360 - 180
    step_about(rig, 0.35 + abs(turn) / rig.between(90, 220), 0.05, turn)


def travel(rig: SkeletonRig, action: str) -> None:
    running = action == "jog"
    if not running and rig.chance(0.35):
        rig.move(0.6, right=resting_hand(rig), left=resting_hand(rig) if rig.chance(0.6) else HANGING)
    turn_to(rig, rig.rng.choice([0, 90, -90, 180, rig.between(-180, 180)]) + rig.between(-25, 25))
    speed = 0 if rig.chance(0.2) else rig.between(1.3, 4.2) if running else rig.between(0.35, 1.6)
    with rig.doing(action):
        seconds = rig.between(1.8, 3.2 if running else 4.5)
        step_about(rig, seconds, speed, rig.rng.normal(0, 25), running=running)
    rig.hold(0, 0.6)
    turn_to(rig, 0)


def _seat(rig: SkeletonRig) -> Floats:
    return np.array([0, -rig.between(0.3, 0.45), -rig.between(0.28, 0.45)], np.float32)


def sit(rig: SkeletonRig, action: str) -> None:
    seat, seconds, stoop = _seat(rig), rig.between(0.9, 2.2), rig.between(15, 48)
    lap = rig.near(RESTING_HANDS[0], 0.04) if rig.chance(0.8) else resting_hand(rig)
    braced = rig.near((0.03, -0.42, 0.25), (0.04, 0.05, 0.12))
    recline = rig.between(-14, 12)
    if action == "sit_down":
        with rig.doing(action):
            rig.move(seconds * 0.6, pelvis=seat * (1, 0.9, 0.8), lean=stoop, right=braced, left=braced)
            rig.move(seconds * 0.4, pelvis=seat, lean=recline, right=lap, left=lap)
        return
    rig.start(pelvis=seat, lean=recline, right=lap, left=lap)
    with rig.doing(action):
        rig.move(seconds * 0.35, pelvis=seat * (1, 0.93, 0.8), lean=stoop, right=braced, left=braced)
        rig.move(seconds * 0.55, pelvis=(0, 0, 0), lean=0, right=HANGING, left=HANGING)


def squat(rig: SkeletonRig, action: str) -> None:
    holds = [(0, 0.05, 0.53), (-0.15, -0.08, 0.22), (-0.08, 0.2, -0.08), (0.17, 0.06, -0.03), (-0.3, -0.05, 0.14)]
    holds += [RESTING_HANDS[2], HANGING, (0.1, 0.52, 0.05)]
    held = rig.near(holds[rig.rng.integers(len(holds))], 0.025)
    upright = held if rig.chance(0.65) else np.array(HANGING)
    stance = (rig.between(0.02, 0.2), 0, 0)
    rig.move(0.7, right=upright, left=upright, right_foot=stance, left_foot=stance, elbows=rig.between(0, 1))
    rig.hold(0, 0.8)
    drop, lean, seconds = rig.between(0.27, 0.58), rig.between(15, 48), rig.log_between(0.4, 2)
    longest = 4.5 if held[1] > -0.2 else 0.7  # held for long with the hands low, it would look like sitting
    lowered = held + (np.array([0, lean / 170, 0]) if held[2] > 0.4 else 0)
    for _ in range(rig.rng.integers(1, 4)):
        with rig.doing(action):
            rig.move(seconds, pelvis=(0, -drop, -lean / 170), lean=lean, right=lowered, left=lowered)
            rig.hold(0, rig.rng.choice([0.15, 0.7, longest], p=[0.5, 0.2, 0.3]))
            rig.move(seconds * rig.between(0.7, 1.1), pelvis=(0, 0, 0), lean=0, right=upright, left=upright)
        rig.hold(0, 0.8 * rig.chance(0.6))
    rig.move(0.7, right=HANGING, left=HANGING)


def jumping_jack(rig: SkeletonRig, action: str) -> None:
    seconds, spread = rig.log_between(0.42, 1.8), rig.between(0.15, 0.38)
    top, length = np.radians(rig.between(125, 195)), rig.between(0.44, 0.55)
    rig.start(elbows=1, right_foot=(-0.03, 0, 0), left_foot=(-0.03, 0, 0))
    for _ in range(rig.rng.integers(1, int(2 + 4 / seconds))):
        phase = rig.phase(seconds)
        opened = (1 - np.cos(2 * np.pi * phase)) / 2
        raised = 0.12 + (top - 0.12) * opened
        hands = np.hstack([np.sin(raised), -np.cos(raised), 0.1 + 0 * raised]) * (0.55 + (length - 0.55) * opened)
        hop = np.sin(2 * np.pi * phase) ** 2 * (0, rig.between(0.06, 0.14), 0)
        feet = smoothstep(opened * 1.4 - 0.2) * (spread, 0, 0) + hop * 0.6 - (0.03, 0, 0)
        with rig.doing(action):
            pelvis = hop - opened * (0, 0.05, 0) - (0, 0.03, 0)
            rig.play(phase, right=hands, left=hands, right_foot=feet, left_foot=feet, pelvis=pelvis)
    rig.move(0.3, pelvis=(0, 0, 0))


def jump(rig: SkeletonRig, action: str) -> None:
    """From a small hop to a leap, on the spot or forwards. The flight is ballistic."""
    height = rig.log_between(0.08, 0.5)
    dip, flight = rig.between(0.04, 0.14) + height * rig.between(0, 0.5), np.sqrt(8 * height / 9.8)
    lean, swing = dip * rig.between(20, 110), rig.rng.choice([0, 0.3, 1])
    hanging = rig.now("right")
    back = hanging + swing * np.array([0.03, 0.1, -0.3])
    up = hanging + swing * (rig.near((0.1, rig.between(-0.2, 0.5), 0.25), 0.05) - hanging)
    tuck, travel = rig.between(-0.3, 0.6), rig.between(0, 2.5) * height * rig.chance(0.25)
    crouch, stance = (0, -dip, -lean / 300), rig.now("right_foot")
    rig.move(0.15 + dip * rig.between(0.8, 2), right=back, left=back, pelvis=crouch, lean=lean)
    start = 0.0
    for _ in range(rig.rng.choice([1, 1, 1, 2, 4])):
        push = 0.08 + 0.4 * dip
        phase = rig.phase(2 * push + flight)
        airborne = (phase * (2 * push + flight) - push) / flight
        rise = np.maximum(4 * height * airborne * (1 - airborne), 0)
        bent = np.clip(np.maximum(-airborne, airborne - 1) * flight / push, 0, 1)
        bent = np.sin(np.pi / 2 * bent)
        feet, hands = stance + rise * (0, 1 + tuck, -tuck / 2), up + (back - up) * bent
        place = rig.now("place") + np.clip(airborne, 0, 1) * (0, 0, travel)
        pelvis = rise * (0, 1, 0) + bent * crouch
        limbs = {"right": hands, "left": hands, "right_foot": feet, "left_foot": feet}
        rig.play(phase, pelvis=pelvis, lean=lean * bent, place=place, **limbs)
        rig.label(action, start, rig.time + 0.1, rig.time - 0.05)
        start = rig.time
    rig.move(0.15 + dip * rig.between(0.8, 2), pelvis=(0, 0, 0), lean=0, right=HANGING, left=HANGING)


def bend(rig: SkeletonRig, action: str) -> None:
    lean, seconds = rig.between(55, 105), rig.between(0.6, 1.3)
    down = (0, -0.53 * np.cos(np.radians(lean)), 0.53 * np.sin(np.radians(lean)))
    with rig.doing(action):
        pelvis = (0, -rig.between(0.01, 0.2), -0.15)
        rig.move(seconds, lean=lean, pelvis=pelvis, right=down, left=down if rig.chance(0.6) else HANGING)
        rig.hold(0, 0.8 if rig.chance(0.7) else 2.5)
        rig.move(seconds, lean=0, pelvis=(0, 0, 0), right=HANGING, left=HANGING)


def _martial_kick(rig: SkeletonRig, action: str) -> None:
    """From a guard and a staggered stance: the knee rises, and the foot snaps out and back."""
    angle, seconds = np.radians(rig.between(60, 110)), rig.between(0.13, 0.3)
    out, up = 0.82 * np.sin(angle), 0.84 - 0.82 * np.cos(angle)
    sideways, sway = action == "side_kick", -rig.between(5, 30)
    foot = (out, up, rig.between(0, 0.2)) if sideways else (rig.between(-0.2, 0.1), up, out)
    stance, drawn = (0.05, 0, -rig.between(0, 0.4)), (0.15 * sideways, rig.between(0.35, 0.55), 0.12)
    guard, turned = rig.near((-0.04, -0.12, 0.22), 0.06), rig.rng.normal(0, 25)
    rig.move(0.5, right=guard, left=guard, right_foot=stance, pelvis=(0, -rig.between(0.02, 0.1), 0), heading=turned)
    with rig.doing(action):
        rig.move(seconds * 1.5, right_foot=drawn, tilt=sway * sideways / 2)
        rig.move(seconds, right_foot=foot, tilt=sway * sideways, lean=sway * (not sideways) / 2)
        rig.move(seconds, right_foot=drawn, lean=0)
        rig.move(seconds * 1.7, right_foot=stance, tilt=0)
    rig.hold(0, 0.5)
    rig.move(0.5, right=HANGING, left=HANGING, right_foot=(0, 0, 0), pelvis=(0, 0, 0), heading=0)


def kick(rig: SkeletonRig, action: str) -> None:
    angle, seconds = np.radians(rig.between(28, 95)), rig.between(0.22, 0.55)
    out, up = 0.8 * np.sin(angle), 0.82 - 0.8 * np.cos(angle)
    sideways, sway = action == "side_kick", -rig.between(3, 20)
    stand = rig.now("right_foot")
    if rig.chance(0.25):
        _martial_kick(rig, action)
        return
    with rig.doing(action):
        foot = (out, up, rig.between(0, 0.2)) if sideways else (rig.between(-0.25, 0.12), up, out)
        if not sideways and rig.chance(0.45):  # at a ball
            rig.move(rig.between(0.25, 0.6), right_foot=rig.near((0.05, 0.2, -0.35), 0.07), lean=rig.between(0, 15))
        elif rig.chance(0.25):  # from a raised knee
            rig.move(rig.between(0.2, 0.35), right_foot=(0.15 * sideways, 0.35, 0.1))
        arms = {side: rig.near((0.12, -0.35, 0.15), 0.1) for side in ("right", "left")}
        rig.move(seconds, right_foot=foot, tilt=sway * sideways, lean=sway * (not sideways), **arms)
        rig.move(seconds * 1.2, right_foot=stand, tilt=0, lean=0, right=HANGING, left=HANGING)


WHOLE_BODY = {
    "walk": travel,
    "jog": travel,
    "sit_down": sit,
    "stand_up": sit,
    "squat": squat,
    "jumping_jack": jumping_jack,
    "jump": jump,
    "bend": bend,
    "forward_kick": kick,
    "side_kick": kick,
}
