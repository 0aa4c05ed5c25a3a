"""Where a picture lands in a result, so that its labels can follow."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subtexel import _native
from subtexel._names import Anchor, CropRounding, Fit


class Placement(NamedTuple):
    """A pixel edge (x, y) of the source lands at (x, y) * scale + offset in the result.

    A flip makes the scale of x negative.
    """

    scale: tuple[float, float]
    offset: tuple[float, float]

    @property
    def matrix(self) -> NDArray[Any]:
        """The same as (2, 3), for `warp` and for points, which count from the pixels' centres."""
        scale = np.array(self.scale)
        return np.column_stack([np.diag(scale), self.offset + (scale - 1) / 2])


def placement(
    *,
    source_width: int,
    source_height: int,
    width: int,
    height: int,
    fit: Fit = "stretch",
    shorter_side: int | None = None,
    crop_rounding: CropRounding = "even",
    crop: Sequence[int] | None = None,
    box: Sequence[float] | None = None,
    size: Sequence[int] | None = None,
    flip: bool = False,
    anchor: Anchor = "center",
    enlarge: bool = True,
) -> Placement:
    """Where `resize` and `preprocess` put a picture. Boxes map back as (box - offset) / scale.

    The options are those of `preprocess`, with one entry in place of each list.
    """
    return Placement(
        *_native.placement(
            source_width=source_width,
            source_height=source_height,
            width=width,
            height=height,
            fit=fit,
            shorter_side=shorter_side,
            crop_rounding=crop_rounding,
            crop=crop,
            box=box,
            size=size,
            flip=flip,
            anchor=anchor,
            enlarge=enlarge,
        )
    )
