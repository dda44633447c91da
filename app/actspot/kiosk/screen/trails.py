"""The light that movement leaves behind: trails from the hands, sparks, and a haze."""

import cv2
import numpy as np

from actspot.core.arrays import Floats
from actspot.kiosk.screen.raster import Pixels, add_blobs, draw_dots, draw_lines

_TRAIL_SECONDS, _STRANDS = 2.8, 10
_SPREAD = np.linspace(0.05, 1, _STRANDS, dtype=np.float32)[:, None, None]  # how fast each strand drifts outwards
_MAX_SPARKS, _SPARK_SECONDS = 1600, 4.0
_HAZE_CELL, _HAZE_SECONDS = 10, 1.7  # pixels; the time in which it fades to a third
_RNG = np.random.default_rng(0)


def wind(points: Floats, seconds: float) -> Floats:
    """Pixels a second at (..., 2) points: slow eddies, which neither gather nor thin out what they carry."""
    x, y = points[..., 0] / 260, points[..., 1] / 260
    one, other = np.cos(x + 0.8 * y + 0.5 * seconds), np.cos(1.7 * x - 1.3 * y - 0.37 * seconds)
    return np.asarray(np.stack([44 * one - 34 * other, -55 * one - 44 * other - 18], -1), np.float32)


class HandTrail:
    """One hand's recent path, drawn many times over as it widens away from the body."""

    def __init__(self) -> None:
        self._samples = np.zeros((0, 8), np.float32)  # position, direction of drift, drift by the wind, strength, age

    def update(self, hand: Floats, drift: Floats, strength: float, dt: float, seconds: float) -> None:
        samples = self._samples[self._samples[:, 7] < _TRAIL_SECONDS]
        samples[:, 4:6] += wind(samples[:, :2] + samples[:, 4:6], seconds) * dt
        samples[:, 7] += dt
        samples[1:-1, :7] += np.diff(samples[:, :7], 2, axis=0) * min(5 * dt, 0.25)  # corners and jitter melt away
        self._samples = np.vstack([samples, np.array([*hand, *drift, 0, 0, strength, 0], np.float32)])

    def draw(self, frame: Pixels, colors: Floats, occlusion: float) -> None:
        """`colors` are four, from the newest part to the oldest."""
        if len(samples := self._samples) < 3 or samples[:, 6].max() < 0.02:
            return
        for _ in range(2):  # Chaikin's corner cutting
            cuts = np.stack([0.75 * samples[:-1] + 0.25 * samples[1:], 0.25 * samples[:-1] + 0.75 * samples[1:]], 1)
            samples = np.concatenate([cuts.reshape(-1, 8), samples[-1:]])
        age = samples[:, 7:]
        points = samples[:, :2] + samples[:, 2:4] * age * (0.35 + 0.55 * _SPREAD) + samples[:, 4:6] * (0.4 + _SPREAD)
        life = np.clip(1 - age[:, 0] / _TRAIL_SECONDS, 0, 1)
        opacities = samples[:, 6] * life * (1 - 0.5 * _SPREAD[..., 0])
        palette = np.stack([np.interp(np.arange(32), (0, 3, 10, 20), colors[:, channel]) for channel in range(3)], 1)
        shades = palette.astype(np.float32)[((1 - life) * (14 + 17 * _SPREAD[..., 0])).astype(int)]
        draw_lines(frame, points, opacities, shades, 2.6, occlusion)


class Sparks:
    """Points of light that fly off, slow down and drift on the wind."""

    def __init__(self) -> None:
        self._sparks = np.zeros((0, 9), np.float32)  # position, velocity, colour, radius, seconds left

    def emit(
        self, point: Floats, velocity: Floats, color: Floats, count: float, scatter: float, size: float = 1
    ) -> None:
        """`count` may be a fraction, which is then a chance. `scatter` is in pixels a second."""
        if number := int(count + _RNG.random()):
            new = np.empty((number, 9), np.float32)
            new[:, :2] = point + _RNG.normal(0, 9, (number, 2))
            new[:, 2:4] = velocity * _RNG.random((number, 1)) + _RNG.normal(0, scatter, (number, 2))
            new[:, 4:7] = color + (255 - color) * 0.5 * _RNG.random((number, 1))
            new[:, 7] = size * (2.2 + 5 * _RNG.random(number) ** 4)
            new[:, 8] = _SPARK_SECONDS * _RNG.uniform(0.4, 1, number)
            self._sparks = np.vstack([self._sparks, new])[-_MAX_SPARKS:]

    def update(self, dt: float, seconds: float) -> None:
        sparks = self._sparks = self._sparks[self._sparks[:, 8] > dt]
        sparks[:, 2:4] += (wind(sparks[:, :2], seconds) - sparks[:, 2:4]) * min(1.3 * dt, 1)
        sparks[:, :2] += sparks[:, 2:4] * dt
        sparks[:, 8] -= dt

    def draw(self, frame: Pixels, occlusion: float) -> None:
        points, colors, radii, left = (self._sparks[:, part].copy() for part in (np.s_[:2], np.s_[4:7], 7, 8))
        twinkle = 0.75 + 0.25 * np.sin(left * 9 + radii * 40)
        draw_dots(frame, points, radii, np.minimum(left / 1.5, 1) * twinkle, colors, occlusion)


class Haze:
    """Coloured mist on a coarse grid. It spreads from the middle of the screen and fades; `glow` lasts one frame."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._shape = -(-size[1] // _HAZE_CELL), -(-size[0] // _HAZE_CELL)
        self._mist, self._glow = np.zeros((2, *self._shape, 4), np.float32)
        self._cells = np.moveaxis(np.indices(self._shape, np.float32)[::-1], 0, -1).copy()
        self._outwards = (self._cells - np.array([self._shape[1] / 2, self._shape[0] * 0.6], np.float32)) * 0.32
        self._layer = np.zeros((size[1], size[0], 4), np.uint8)

    def add(self, points: Floats, radius: float, amounts: Floats, color: Floats) -> None:
        add_blobs(self._mist, *_blobs(points, (radius, radius), amounts), color)

    def glow(self, points: Floats, radii: tuple[float, float], amounts: Floats | float, color: Floats) -> None:
        add_blobs(self._glow, *_blobs(points, radii, amounts), color)

    def update(self, dt: float, seconds: float) -> None:
        flow = cv2.resize(wind(self._cells[::3, ::3] * _HAZE_CELL, seconds), self._shape[::-1]) * (1.5 / _HAZE_CELL)
        sources = self._cells - (flow + self._outwards) * np.float32(dt)
        moved = cv2.remap(self._mist, sources[..., 0], sources[..., 1], cv2.INTER_LINEAR)
        self._mist = np.asarray(np.maximum(moved * np.float32(np.exp(-dt / _HAZE_SECONDS)) - 0.01, 0), np.float32)
        self._glow[:] = self._mist

    def layer(self, occlusion: float) -> Pixels:
        """At the frame's size, premultiplied."""
        coarse = cv2.convertScaleAbs(cv2.GaussianBlur(self._glow, (3, 3), 0))
        # Qt's blending wraps round unless alpha is at least the brightest channel.
        coarse[..., 3] = np.maximum(
            np.maximum(coarse[..., 0], coarse[..., 1]), np.maximum(coarse[..., 2], coarse[..., 3] * occlusion)
        )
        cv2.resize(coarse, self._layer.shape[1::-1], self._layer)
        return self._layer


def _blobs(points: Floats, radii: tuple[float, float], amounts: Floats | float) -> tuple[Floats, Floats, Floats]:
    sizes = np.full((len(points), 2), np.divide(radii, _HAZE_CELL), np.float32)
    return np.asarray(points / _HAZE_CELL - 0.5, np.float32), sizes, np.full(len(points), amounts, np.float32)
