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
    """Make the rows of `augment` steps that native code takes, for the images `chosen`.

    A row holds the image's index, the kind of step and its amount, and then an affine step's six
    coefficients, its filter and the three values of its fill.
    """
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
    """Follows only each image's (width, height), which is enough to draw the random choices.

    Its subclass `Batch` also works on the pixels.
    """

    def __init__(self, sizes: Table) -> None:
        self.sizes = sizes

    def resize(self, sizes: Table, resampling: Resampling) -> None:
        self._take_sizes(sizes)

    def window(self, boxes: Table, fill: Colour | None = (0, 0, 0)) -> None:
        """Crop to (left, top, right, bottom), and pad with `fill` where that leaves the image.

        A `fill` of None is the colour that normalises to 0.
        """
        self._take_sizes(boxes[:, 2:] - boxes[:, :2])

    def extend(self, boxes: Table, border: Border) -> None:
        """Crop as `window` does, but pad with the image's own pixels, as `border` says."""
        self._take_sizes(boxes[:, 2:] - boxes[:, :2])

    def flip(self, axis: int, chosen: Table) -> None:
        """Mirror the chosen images: left to right for axis 0, and top to bottom for axis 1."""

    def augment(self, rows: Table, sizes: Table | None = None) -> None:
        """Take the steps in `rows`. If `sizes` changes, each image has at most one, an affine."""
        if sizes is not None:
            self._take_sizes(sizes)

    def blur(self, sigmas: Table, size: tuple[int, ...]) -> None:
        """Blur with a Gaussian. A sigma of 0 leaves its image as it is."""

    def erase(self, chosen: Table, boxes: Table, value: Colour) -> None:
        """Fill boxes with `value`. That is in the result's units, so only erasing may follow."""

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
