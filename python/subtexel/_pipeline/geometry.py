"""The steps that resize, crop, pad, flip and erase. Pairs are (width, height) or (x, y)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from subtexel._names import Border
from subtexel._pipeline.canvas import Canvas, Colour, Resampling, Table, size_text, whole_boxes
from subtexel._pipeline.sizes import RULES
from subtexel._pipeline.steps import Choice, Step

Pair = tuple[Any, Any]

_ATTEMPTS = 10


def _show(canvas: Canvas, boxes: Table, active: Table, border: Border, fill: Colour) -> None:
    """Crop to the boxes, and pad where they leave their images."""
    boxes = np.where(active[:, None], boxes, whole_boxes(canvas.sizes))
    if border == "constant":
        canvas.window(boxes, fill)
    else:
        canvas.extend(boxes, border)


def _boxes(corners: Table, sizes: Any) -> Table:
    return np.concatenate([corners, corners + sizes], axis=1)


def _padded(sizes: Table, margins: tuple[int, ...]) -> Table:
    """Return each whole image's box, grown by the (left, top, right, bottom) margins."""
    boxes: Table = whole_boxes(sizes) + np.multiply(margins, (-1, -1, 1, 1))
    return boxes


def _attempts(random: Generator, sizes: Table, scale: Pair, ratio: Pair) -> Table:
    """Draw (N, attempt, 2) sizes, with a uniform share of the area and a log-uniform aspect."""
    shape = (len(sizes), _ATTEMPTS)
    areas = sizes.prod(axis=1, keepdims=True) * random.uniform(*scale, shape)
    ratios = np.exp(random.uniform(np.log(ratio[0]), np.log(ratio[1]), shape))
    sides: Table = np.sqrt(np.stack([areas * ratios, areas / ratios], axis=2))
    return np.rint(sides).astype(int)


def _first_that_fits(attempts: Table, sides_that_fit: Table) -> tuple[Table, Table]:
    fits = sides_that_fit[..., 0] & sides_that_fit[..., 1]
    first = np.arange(len(fits)), fits.argmax(axis=1)
    return attempts[first], fits[first]


def _check_inside(name: str, boxes: Table, bounds: Table, active: Table) -> None:
    corners, ends = boxes[:, :2], boxes[:, 2:]
    outside = ((corners < bounds[:, :2]) | (ends > bounds[:, 2:]) | (ends < corners)).any(axis=1)
    if (outside & active).any():
        index = int((outside & active).argmax())
        raise ValueError(
            f"{name} takes {tuple(boxes[index].tolist())} from image {index}, which has only "
            f"{size_text(bounds[index, 2:] - bounds[index, :2])} pixels; resize or pad it first"
        )


@dataclass(frozen=True)
class Resize(Step):
    rule: str
    numbers: tuple[Any, ...]
    resampling: tuple[Any, ...]

    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        sizes = RULES[self.rule](canvas.sizes, *self.numbers).astype(int)
        canvas.resize(np.where(active[:, None], sizes, canvas.sizes), Resampling(*self.resampling))


@dataclass(frozen=True)
class CenterCrop(Step):
    """Crops or pads about the centre, which starts at half of the difference in size.

    `rounding` makes that half whole. It is "floor", "trunc", or torchvision's "even", which rounds
    to even when it crops and truncates when it pads.
    """

    size: Pair
    rounding: str = "even"
    border: Border = "constant"
    fill: Colour = (0, 0, 0)

    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        half = (canvas.sizes - self.size) / 2
        corners = np.floor(half) if self.rounding == "floor" else np.trunc(half)
        if self.rounding == "even":
            corners = np.where(half > 0, np.rint(half), corners)
        _show(canvas, _boxes(corners.astype(int), self.size), active, self.border, self.fill)


@dataclass(frozen=True)
class Pad(Step):
    margins: tuple[int, ...]  # left, top, right, bottom
    border: Border
    fill: Colour

    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        _show(canvas, _padded(canvas.sizes, self.margins), active, self.border, self.fill)


@dataclass(frozen=True)
class RandomCrop(Step):
    """Crops anywhere in the padded image. Its box counts from the image before the padding."""

    size: Pair
    margins: tuple[int, ...]
    pads_if_needed: bool
    border: Border
    fill: Colour

    def _bounds(self, sizes: Table) -> Table:
        bounds = _padded(sizes, self.margins)
        lacking = np.maximum(self.size - (bounds[:, 2:] - bounds[:, :2]), 0) * self.pads_if_needed
        return np.concatenate([bounds[:, :2] - lacking, bounds[:, 2:] + lacking], axis=1)

    def draw(self, random: Generator, sizes: Table) -> Choice:
        bounds = self._bounds(sizes)
        last = np.maximum(bounds[:, 2:] - self.size, bounds[:, :2])
        return {"box": _boxes(random.integers(bounds[:, :2], last + 1), self.size)}

    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        _check_inside(self.name, choice["box"], self._bounds(canvas.sizes), active)
        _show(canvas, choice["box"], active, self.border, self.fill)


@dataclass(frozen=True)
class RandomResizedCrop(Step):
    size: Pair
    scale: Pair
    ratio: Pair
    resampling: tuple[Any, ...]

    def draw(self, random: Generator, sizes: Table) -> Choice:
        attempts = _attempts(random, sizes, self.scale, self.ratio)
        fits = (attempts > 0) & (attempts <= sizes[:, None])
        drawn, has_fitted = _first_that_fits(attempts, fits)
        # The last resort is the largest centred box with an allowed ratio.
        allowed = np.rint(sizes[:, ::-1] * (max(self.ratio), 1) / (1, min(self.ratio)))
        largest = np.clip(allowed.astype(int), 1, sizes)
        chosen = np.where(has_fitted[:, None], drawn, largest)
        anywhere = random.integers(0, sizes - chosen + 1)
        return {
            "box": _boxes(np.where(has_fitted[:, None], anywhere, (sizes - chosen) // 2), chosen)
        }

    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        _check_inside(self.name, choice["box"], whole_boxes(canvas.sizes), active)
        _show(canvas, choice["box"], active, "constant", (0, 0, 0))
        Resize("exactly", self.size, self.resampling).apply(canvas, choice, active)


@dataclass(frozen=True)
class RandomFlip(Step):
    axis: int
    probability: float

    @property
    def name(self) -> str:
        return ("RandomHorizontalFlip", "RandomVerticalFlip")[self.axis]

    def draw(self, random: Generator, sizes: Table) -> Choice:
        return {"applied": random.random(len(sizes)) < self.probability}

    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        canvas.flip(self.axis, active & choice["applied"])


@dataclass(frozen=True)
class RandomErasing(Step):
    probability: float
    scale: Pair
    ratio: Pair  # of the height to the width
    value: Colour

    def draw(self, random: Generator, sizes: Table) -> Choice:
        attempts = _attempts(random, sizes, self.scale, self.ratio)[..., ::-1]
        drawn, has_fitted = _first_that_fits(attempts, attempts < sizes[:, None])
        applied = has_fitted & (random.random(len(sizes)) < self.probability)
        drawn = drawn * applied[:, None]
        corners = random.integers(0, sizes - drawn + 1) * applied[:, None]
        return {"applied": applied, "box": _boxes(corners, drawn)}

    def apply(self, canvas: Canvas, choice: Choice, active: Table) -> None:
        boxes, active = choice["box"], active & choice["applied"]
        _check_inside(self.name, boxes, whole_boxes(canvas.sizes), active)
        chosen = np.flatnonzero(active & (boxes[:, 2:] > boxes[:, :2]).all(axis=1))
        canvas.erase(chosen, boxes[chosen], self.value)
