"""Turns and shears, as the coefficients that torchvision and Pillow derive from their arguments.

The last bit of a coefficient can change a pixel. So the order of operations is theirs, and the
trigonometry is that of `math`, from which NumPy's may differ.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from subtexel._names import Filter
from subtexel._pipeline.canvas import Canvas, Colour, Table, affine_rows
from subtexel._pipeline.steps import Choice, Step


def each(function: Callable[[float], float], values: Table) -> Table:
    return np.fromiter(map(function, values.tolist()), float, len(values))


def _moved(coefficients: Table, points: Table) -> Table:
    """Apply (N, 2, 3) affine coefficients to (N, 2) points."""
    across, down, offsets = coefficients.transpose(2, 0, 1)
    moved: Table = across * points[:, :1] + down * points[:, 1:] + offsets
    return moved


def _about(centres: Table, shifts: Any, a: Table, b: Table, d: Table, e: Table) -> Table:
    """Make (N, 2, 3) coefficients that undo `shifts`, then apply [[a, b], [d, e]] about centres."""
    zero = np.zeros(len(a))
    coefficients = np.stack([a, b, zero, d, e, zero], axis=1).reshape(-1, 2, 3)
    coefficients[:, :, 2] = _moved(coefficients, -centres - shifts) + centres
    return coefficients


def affine(
    centres: Table, degrees: Table, shifts: Table, scales: Any, shears: Table, is_v2: bool = False
) -> Table:
    """Compute the coefficients of torchvision's `affine`, which map the result to the source.

    Its v1 and v2 group the same terms differently, and so round differently.
    """
    turn, shear_x, shear_y = (it * (math.pi / 180) for it in (degrees, *shears.T))
    slope, shortening = each(math.tan, shear_x), each(math.cos, shear_y)
    leaning = np.array([each(it, turn - shear_y) for it in (math.cos, math.sin)])
    e, minus_d = leaning / shortening
    sheared = leaning / shortening * slope if is_v2 else leaning * slope / shortening
    inverse = (each(math.cos, turn) - sheared[1], each(math.sin, turn) + sheared[0], -minus_d, e)
    coefficients = _about(centres, shifts, *(it / scales for it in inverse))
    if is_v2:
        terms = coefficients[:, :, :2] * (centres + shifts)[:, None]
        coefficients[:, :, 2] = centres - terms[:, :, 0] - terms[:, :, 1]
    return coefficients.reshape(-1, 6)


def rotation(centres: Table, degrees: Table) -> Table:
    """Compute the coefficients that Pillow's `rotate` uses."""
    angles = -(degrees % 360 * (math.pi / 180))
    cosine = each(lambda it: round(math.cos(it), 15), angles)
    sine = each(lambda it: round(math.sin(it), 15), angles)
    return _about(centres, 0, cosine, sine, -sine, cosine).reshape(-1, 6)


def _centres(centre: tuple[float, ...] | None, sizes: Table) -> Table:
    return sizes / 2 if centre is None else np.tile(np.array(centre, float), (len(sizes), 1))


@dataclass(frozen=True)
class RandomAffine(Step):
    degrees: tuple[float, float]
    translate: tuple[float, float]  # the greatest shifts, as parts of the sides
    scale: tuple[float, float]
    shear: tuple[float, ...]  # the range in x, and that in y
    centre: tuple[float, ...] | None
    filter: Filter
    fill: Colour
    is_v2: bool

    def draw(self, random: Generator, sizes: Table) -> Choice:
        count, reach = len(sizes), sizes * self.translate
        return {
            "angle": random.uniform(*self.degrees, count),
            "translate": np.rint(random.uniform(-reach, reach)).astype(int),
            "scale": random.uniform(*self.scale, count),
            "shear": random.uniform(self.shear[::2], self.shear[1::2], (count, 2)),
        }

    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        angle, shift, scale, shear = (
            choice[it][active] for it in ("angle", "translate", "scale", "shear")
        )
        centres = _centres(self.centre, canvas.sizes[active])
        coefficients = affine(centres, angle, shift, scale, shear, self.is_v2)
        canvas.augment(affine_rows(np.flatnonzero(active), coefficients, self.filter, self.fill))


@dataclass(frozen=True)
class RandomRotation(Step):
    degrees: tuple[float, float]
    expand: bool
    centre: tuple[float, ...] | None
    filter: Filter
    fill: Colour

    def draw(self, random: Generator, sizes: Table) -> Choice:
        return {"angle": random.uniform(*self.degrees, len(sizes))}

    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        own, degrees = canvas.sizes[active], choice["angle"][active]
        coefficients, sizes = rotation(_centres(self.centre, own), degrees), None
        if self.expand:
            matrices, sizes = coefficients.reshape(-1, 2, 3), canvas.sizes.copy()
            corners = [_moved(matrices, own * it) for it in ((0, 0), (1, 0), (1, 1), (0, 1))]
            spans = np.ceil(np.max(corners, axis=0)) - np.floor(np.min(corners, axis=0))
            is_quarter_turn = (degrees % 180 == 90) & (self.centre is None)
            sizes[active] = np.where(is_quarter_turn[:, None], own[:, ::-1], spans)
            matrices[:, :, 2] = _moved(matrices, -(sizes[active] - own) / 2)
        rows = affine_rows(np.flatnonzero(active), coefficients, self.filter, self.fill)
        canvas.augment(rows, sizes)
