"""Where a picture lands in a result, so that its labels can follow."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subtexel import _native
from subtexel._names import Anchor, CropRounding, Fit


class Placement(NamedTuple):
    """Where a picture lands in a result, as `placement` returns it.

    A point (x, y) of the source lands at (x, y) * scale + offset in the result. These points count
    from the picture's outer corner, as boxes do. A flip makes the scale of x negative.

    Example:
        >>> place = stx.Placement(scale=(0.5, 0.5), offset=(0, 25))
        >>> (np.array([200, 100]) * place.scale + place.offset).tolist()
        [100.0, 75.0]
    """

    scale: tuple[float, float]
    offset: tuple[float, float]

    @property
    def matrix(self) -> NDArray[Any]:
        """This is the same map as a (2, 3) matrix for `warp`, which counts from pixel centres."""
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
    """Find where `resize` and `preprocess` put a picture, so that its labels can follow.

    The options are those of `preprocess`, with one entry in place of each list: `crop` for `crops`,
    and so on. A box in the result maps back to the source as (box - offset) / scale.

    Example:
        >>> stx.placement(source_width=200, source_height=100, width=100, height=100, fit="pad")
        Placement(scale=(0.5, 0.5), offset=(0.0, 25.0))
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
