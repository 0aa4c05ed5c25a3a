"""What the steps of a pipeline do to a batch. Every argument has a row for each image."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subtexel import _native
from subtexel._names import Border, Filter, Match

Table = NDArray[Any]
Colour = tuple[float, ...]

KINDS = {name: index for index, name in enumerate(_native.step_kinds())}
_FILTERS = _native.filters()
_LONGEST_SIDE = 1 << 24


class Resampling(NamedTuple):
    filter: Filter
    match: Match | None
    antialias: bool = True


def step_rows(chosen: Table, kinds: Any, amounts: Any = 0) -> Table:
    """The rows of `augment` steps for the images with these indices, as native code takes them."""
    rows = np.zeros((len(chosen), 13))
    rows[:, 0], rows[:, 1], rows[:, 2] = chosen, kinds, amounts
    return rows


def affine_rows(chosen: Table, coefficients: Table, filter: Filter, fill: Colour) -> Table:
    rows = step_rows(chosen, KINDS["affine"])
    rows[:, 3:9], rows[:, 9], rows[:, 10:] = coefficients, _FILTERS.index(filter), fill
    return rows


def whole_boxes(sizes: Table) -> Table:
    return np.concatenate([np.zeros_like(sizes), sizes], axis=1)


class Canvas:
    """This one follows only the images' sizes, as (width, height). `Batch` also has pixels."""

    def __init__(self, sizes: Table) -> None:
        self.sizes = sizes

    def resize(self, sizes: Table, resampling: Resampling) -> None:
        self._take_sizes(sizes)

    def window(self, boxes: Table, fill: Colour | None = (0, 0, 0)) -> None:
        """Crop to (left, top, right, bottom), and pad past the edges. None normalises to 0."""
        self._take_sizes(boxes[:, 2:] - boxes[:, :2])

    def extend(self, boxes: Table, border: Border) -> None:
        """The same, with the image's own pixels past its edges."""
        self._take_sizes(boxes[:, 2:] - boxes[:, :2])

    def flip(self, axis: int, chosen: Table) -> None:
        """Axis 0 is x."""

    def augment(self, rows: Table, sizes: Table | None = None) -> None:
        """With `sizes`, each image has at most one step, which is affine."""
        if sizes is not None:
            self._take_sizes(sizes)

    def blur(self, sigmas: Table, size: tuple[int, ...]) -> None:
        """A sigma of 0 leaves its image as it is."""

    def erase(self, chosen: Table, boxes: Table, value: Colour) -> None:
        """`value` is in the result's units, so nothing but this may follow."""

    def _take_sizes(self, sizes: Table) -> None:
        if sizes.size and (sizes.min() < 1 or sizes.max() > _LONGEST_SIDE):
            index = int(((sizes < 1) | (sizes > _LONGEST_SIDE)).any(axis=1).argmax())
            raise ValueError(
                f"image {index} would go from {size_text(self.sizes[index])} to "
                f"{size_text(sizes[index])}; a side must have 1 to {_LONGEST_SIDE} pixels"
            )
        self.sizes = sizes


def size_text(size: Table) -> str:
    return f"{size[0]}x{size[1]}"
