"""The steps that change colours or blur."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from subtexel._pipeline.canvas import KINDS, Canvas, Table, step_rows
from subtexel._pipeline.steps import Choice, Step

JITTERS = ("brightness", "contrast", "saturation", "hue")


@dataclass(frozen=True)
class RandomStep(Step):
    """One step of `augment`, with a fixed amount. Without a probability it is always taken."""

    transform: str
    kind: str
    amount: float
    probability: float | None

    @property
    def name(self) -> str:
        return self.transform

    def draw(self, random: Generator, sizes: Table) -> Choice:
        if self.probability is None:
            return {}
        return {"applied": random.random(len(sizes)) < self.probability}

    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        chosen = np.flatnonzero(active & choice.get("applied", True))
        canvas.augment(step_rows(chosen, KINDS[self.kind], self.amount))


@dataclass(frozen=True)
class ColorJitter(Step):
    """Draws an amount from each of the ranges, and applies them in a random order."""

    ranges: dict[str, tuple[float, float]]

    def draw(self, random: Generator, sizes: Table) -> Choice:
        order = random.random((len(sizes), len(self.ranges))).argsort(axis=1)
        amounts = {name: random.uniform(*it, len(sizes)) for name, it in self.ranges.items()}
        return {"order": np.array([*self.ranges], str)[order], **amounts}

    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        if not np.isin(choice["order"], [*self.ranges]).all():
            raise ValueError(f"a choice for ColorJitter must order only {', '.join(self.ranges)}")
        for names in choice["order"].T:
            for name in self.ranges:
                chosen = np.flatnonzero(active & (names == name))
                canvas.augment(step_rows(chosen, KINDS[name], choice[name][chosen]))


@dataclass(frozen=True)
class GaussianBlur(Step):
    size: tuple[int, ...]
    sigma: tuple[float, float]

    def draw(self, random: Generator, sizes: Table) -> Choice:
        return {"sigma": random.uniform(*self.sigma, len(sizes))}

    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        canvas.blur(choice["sigma"] * active, self.size)
