"""What all steps share: how their choices are drawn, given back as plain data, and replayed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from subtexel._pipeline.canvas import Canvas, Table

Choice = dict[str, Table]


@dataclass(frozen=True)
class Step(ABC):
    """Pickles hold a step's class name and its fields, which are plain data.

    So a class keeps its name, and any new field needs a default.
    """

    classes: ClassVar[dict[str, type["Step"]]] = {}

    def __init_subclass__(cls) -> None:
        Step.classes[cls.__name__] = cls

    @property
    def name(self) -> str:
        """This names the step in the choices that users see."""
        return type(self).__name__

    def draw(self, random: Generator, sizes: Table) -> Choice:
        return {}

    @abstractmethod
    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        """Change the canvas as `choice` says. Images that are not `active` stay as they are."""

    def state(self) -> tuple[str, dict[str, Any]]:
        return type(self).__name__, {it.name: getattr(self, it.name) for it in fields(self)}


@dataclass(frozen=True)
class RandomApply(Step):
    """Decides for each image whether the `count` steps that follow it are applied."""

    probability: float
    count: int

    def draw(self, random: Generator, sizes: Table) -> Choice:
        return {"applied": random.random(len(sizes)) < self.probability}

    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        pass


def run(steps: Sequence[Step], canvas: Canvas, choose: Callable[[Step, Table], Choice]) -> None:
    actives = [np.ones(len(canvas.sizes), bool)] * len(steps)
    for index, step in enumerate(steps):
        choice = choose(step, canvas.sizes)
        step.apply(canvas, choice, actives[index])
        if isinstance(step, RandomApply):
            for later in range(index + 1, index + 1 + step.count):
                actives[later] = actives[later] & choice["applied"]


def plain_choices(steps: Sequence[Step], sizes: Table, random: Generator) -> list[list[Any]]:
    choices: list[list[Any]] = [[] for _ in sizes]

    def choose(step: Step, sizes: Table) -> Choice:
        choice = step.draw(random, sizes)
        for own, *values in zip(choices, *(it.tolist() for it in choice.values()), strict=True):
            if values:
                own.append({"transform": step.name, **dict(zip(choice, values, strict=True))})
        return choice

    run(steps, Canvas(sizes), choose)
    return choices


class Replay:
    """Checks the choices that `plain_choices` made, and hands each step its own in turn."""

    def __init__(self, choices: Sequence[Sequence[Any]], count: int) -> None:
        if len(choices) != count:
            raise ValueError(
                f"choices has {len(choices)} entries for {count} images; give one each"
            )
        self._choices, self._used = choices, 0

    def __call__(self, step: Step, sizes: Table) -> Choice:
        like = step.draw(np.random.default_rng(0), sizes)
        if not like:
            return like
        try:
            entries = [own[self._used] for own in self._choices]
            choice = {key: np.array([it[key] for it in entries]) for key in like}
            is_sound = all(it["transform"] == step.name for it in entries)
        except (LookupError, TypeError, ValueError):
            is_sound = False
        if not is_sound or not all(_is_like(choice[key], like[key]) for key in like):
            raise ValueError(
                f"entry {self._used} of each image's choices must be for {step.name}, with "
                f"{', '.join(like)}; give what this pipeline's draw gave"
            )
        self._used += 1
        return {key: it.astype(like[key].dtype.type) for key, it in choice.items()}

    def check_used_up(self) -> None:
        if any(len(own) != self._used for own in self._choices):
            raise ValueError(
                f"choices has more than {self._used} entries for an image; give what this "
                "pipeline's draw gave"
            )


def _is_like(given: Table, drawn: Table) -> bool:
    kinds = "if" if drawn.dtype.kind == "f" else drawn.dtype.kind
    return given.shape == drawn.shape and (given.size == 0 or given.dtype.kind in kinds)
