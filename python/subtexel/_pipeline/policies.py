"""RandAugment, TrivialAugmentWide and AutoAugment, which choose among the same operations."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from subtexel._names import Filter
from subtexel._pipeline.affine import affine, each, rotation
from subtexel._pipeline.canvas import KINDS, Canvas, Colour, Table, affine_rows, step_rows
from subtexel._pipeline.steps import Choice, Step

# Magnitudes that grow with the image are given for this side.
REFERENCE_SIDE = 331

# Each operation's step, and what is added to its magnitude to give that step's amount.
OPERATIONS = {
    "AutoContrast": ("autocontrast", 0),
    "Brightness": ("brightness", 1),
    "Color": ("saturation", 1),
    "Contrast": ("contrast", 1),
    "Equalize": ("equalize", 0),
    "Identity": ("affine", 0),
    "Invert": ("invert", 0),
    "Posterize": ("posterize", 0),
    "Rotate": ("affine", 0),
    "Sharpness": ("sharpness", 1),
    "ShearX": ("affine", 0),
    "ShearY": ("affine", 0),
    "Solarize": ("solarize", 0),
    "TranslateX": ("affine", 0),
    "TranslateY": ("affine", 0),
}
_NAMES = np.array([*OPERATIONS])  # in alphabetical order, for searching
_INDEX = {name: index for index, name in enumerate(OPERATIONS)}
_KINDS = np.array([KINDS[kind] for kind, _ in OPERATIONS.values()])
_OFFSETS = np.array([offset for _, offset in OPERATIONS.values()])
_SHEARS = [_INDEX["ShearX"], _INDEX["ShearY"]]
_SHIFTS = [_INDEX["TranslateX"], _INDEX["TranslateY"]]


@dataclass(frozen=True)
class Policy(Step):
    """Applies `count` random operations, or a random one of `sub_policies` if there are any.

    The operations have the magnitude of `level`, or of a random level if that is None. In a choice,
    "Identity" stands for an operation that was passed over, and Solarize's magnitude is a grey
    level.
    """

    transform: str
    magnitudes: dict[str, list[float]]  # of each operation, at each level
    signed: list[str]
    shifts_grow: bool
    count: int
    level: int | None
    sub_policies: list[list[tuple[str, float, int]]] | None  # operation, probability, level
    filter: Filter
    fill: Colour

    @property
    def name(self) -> str:
        return self.transform

    @cached_property
    def _tables(self) -> tuple[Table, Table, Table, Table]:
        own = np.array([_INDEX[name] for name in self.magnitudes])
        magnitudes = np.zeros((len(_NAMES), max(map(len, self.magnitudes.values()))))
        magnitudes[own] = [*self.magnitudes.values()]
        steps = [[(_INDEX[name], *rest) for name, *rest in it] for it in self.sub_policies or ()]
        return own, magnitudes, np.isin(_NAMES, self.signed), np.array(steps)

    def draw(self, random: Generator, sizes: Table) -> Choice:
        own, table, is_signed, sub_policies = self._tables
        shape = (len(sizes), self.count)
        levels: Any = self.level
        if self.sub_policies:
            chosen = sub_policies[random.integers(len(sub_policies), size=len(sizes))]
            is_taken = random.random(shape) < chosen[..., 1]
            operations = np.where(is_taken, chosen[..., 0].astype(int), _INDEX["Identity"])
            levels = chosen[..., 2].astype(int)
        else:
            operations = own[random.integers(len(own), size=shape)]
        if levels is None:
            levels = random.integers(table.shape[1], size=shape)
        magnitudes = table[operations, levels]
        for axis, shift in enumerate(_SHIFTS if self.shifts_grow else ()):
            magnitudes *= np.where(operations == shift, sizes[:, axis, None] / REFERENCE_SIDE, 1)
        magnitudes[is_signed[operations] & (random.random(shape) < 0.5)] *= -1
        return {"operations": _NAMES[operations], "magnitudes": magnitudes}

    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        names = choice["operations"]
        operations = _NAMES.searchsorted(names) % len(_NAMES)
        if (unknown := names[_NAMES[operations] != names]).size:
            raise ValueError(f"{self.name} has no operation '{unknown[0]}'; use one that it draws")
        taken = active[:, None] & (operations != _INDEX["Identity"])
        chosen, operations, magnitudes = (
            taken.nonzero()[0],
            operations[taken],
            choice["magnitudes"][taken],
        )
        rows = step_rows(chosen, _KINDS[operations], magnitudes + _OFFSETS[operations])
        moves = _KINDS[operations] == KINDS["affine"]
        cases = np.column_stack([operations, magnitudes, canvas.sizes[chosen]])[moves]
        # The trigonometry is slow and most cases repeat, so each distinct one is computed once.
        _, firsts, places = np.unique(
            cases.view("V32")[:, 0], return_index=True, return_inverse=True
        )
        coefficients = _coefficients(cases[firsts, 0], cases[firsts, 1], cases[firsts, 2:])[places]
        rows[moves] = affine_rows(chosen[moves], coefficients, self.filter, self.fill)
        canvas.augment(rows)


def _coefficients(operations: Table, magnitudes: Table, sizes: Table) -> Table:
    """Compute the affine coefficients of shears, shifts and turns.

    A shear keeps the top left corner in place, and its magnitude is a slope.
    """
    is_shear, is_shift = operations[:, None] == _SHEARS, operations[:, None] == _SHIFTS
    shears = is_shear * each(lambda it: math.degrees(math.atan(it)), magnitudes)[:, None]
    shifts = is_shift * np.trunc(magnitudes)[:, None]
    coefficients = affine(np.zeros(sizes.shape), np.zeros(len(sizes)), shifts, 1, shears)
    turns = operations == _INDEX["Rotate"]
    coefficients[turns] = rotation(sizes[turns] / 2, magnitudes[turns])
    return coefficients
