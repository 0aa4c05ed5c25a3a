"""Edges and connected regions."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subtexel import _native
from subtexel._native import Call, Work
from subtexel._types import Layout, keeps_kind


@keeps_kind
def canny(
    image: Any,
    low: float,
    high: float,
    *,
    size: int = 3,
    l2: bool = False,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Find thin edges, as a mask of uint8 with one channel. It does not blur the image first.

    Args:
        image: A pixel with several channels takes the one with the strongest gradient.
        low, high: An edge's gradients are above `low`, and one of them is above `high`. They are
            in the units of `sobel`.
        size: Of Sobel's window: 3, 5 or 7.
        l2: Take a gradient's length, in place of the sum of its two absolute values.
    """
    call = Call(image, layout, out, stream)
    if out is None and len(call.axes) == 3 and call.source.channels > 1:
        target = call.result((call.source.height, call.source.width), "uint8").images("hw")
    else:
        target = call.target(channels=1, dtype="uint8")
    _native.canny(call, target, low=low, high=high, size=size, l2=l2)
    return call.finish()


@keeps_kind
def label(
    mask: Any,
    *,
    connectivity: int = 8,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Number the connected regions from 1, as int32, in the order of their first pixels.

    Args:
        mask: One channel of any type. Its zeros are the background, and get 0.
        connectivity: A pixel's neighbours: 4, or 8 with the diagonal ones.
    """
    call = Call(mask, layout, out, stream, "mask")
    _native.label(call, connectivity=connectivity)
    return call.finish()


class Regions(NamedTuple):
    """Arrays of the labels' own kind and device. Row i is for the label i + 1."""

    area: Any
    """(N,) of int64, in pixels."""
    box: Any
    """(N, 4) of int64, as (left, top, right, bottom). Right and bottom are just outside it."""
    centroid: Any
    """(N, 2) of float64, as (x, y). It is NaN for a label that no pixel has."""


def regions(labels: Any, *, layout: Layout | None = None, stream: Any = None) -> Any:
    """Measure each label from 1 to the greatest. This waits for the GPU.

    The result has `area`, `box` and `centroid`. A batch gives a list of those.
    """
    call = Call(labels, layout, None, stream, "labels")

    def like_labels(values: NDArray[Any], dtype: str) -> Any:
        work = Work("labels", labels, None, stream)
        result = work.result(values.shape, dtype)
        if values.size:
            axes = "hw"[-values.ndim :]
            source = work.parameter("values", np.ascontiguousarray(values, dtype))
            _native.copy_image(work, source.images(axes), result.images(axes))
        return work.finish()

    found = [
        Regions(
            like_labels(table[:, 0], "int64"),
            like_labels(table[:, 1:5], "int64"),
            like_labels(table[:, 5:], "float64"),
        )
        for table in _native.regions(call)
    ]
    return found if "n" in call.axes else found[0]
