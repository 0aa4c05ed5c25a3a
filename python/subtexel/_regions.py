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
    """Find thin edges, as a mask of uint8 with one channel. The image is not blurred first.

    Args:
        image: A pixel with several channels takes the one with the strongest gradient.
        low, high: All of an edge's gradients are above `low`, and one of them is above `high`. Both
            are in the units of `sobel`.
        size: The side of Sobel's window is 3, 5 or 7.
        l2: This takes a gradient's length, in place of the sum of its two absolute values.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> ramp = np.array([[0, 0, 50, 100, 100]] * 3, np.uint8)
        >>> stx.canny(ramp, 100, 200)[1].tolist()
        [0, 0, 255, 0, 0]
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
    """Number the connected regions of a mask from 1, as int32, in the order of their first pixels.

    Args:
        mask: It has one channel of any type. Its zeros are the background, and get 0.
        connectivity: A pixel has 4 neighbours, or 8 with the diagonal ones.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> print(stx.label(np.array([[1, 0, 0, 1], [0, 1, 0, 1]], bool)))
        [[1 0 0 2]
         [0 1 0 2]]
    """
    call = Call(mask, layout, out, stream, "mask")
    _native.label(call, connectivity=connectivity)
    return call.finish()


class Regions(NamedTuple):
    """What `regions` measured in one image of labels."""

    area: Any
    box: Any
    centroid: Any


def regions(labels: Any, *, layout: Layout | None = None, stream: Any = None) -> Any:
    """Measure each label from 1 to the greatest. On a GPU, this waits for the result.

    The result has three arrays of the labels' own kind and device, whose row i is for the label
    i + 1. A batch gives a list of such results.

    - `area` is (N,) of int64, and counts pixels.
    - `box` is (N, 4) of int64, as (left, top, right, bottom). Right and bottom lie just outside.
    - `centroid` is (N, 2) of float64, as (x, y). It is NaN for a label that no pixel has.

    Example:
        >>> found = stx.regions(np.array([[1, 1, 0, 2], [1, 1, 0, 0]], np.int32))
        >>> found.area.tolist(), found.box.tolist(), found.centroid.tolist()
        ([4, 1], [[0, 0, 2, 2], [3, 0, 4, 1]], [[0.5, 0.5], [3.0, 0.0]])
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
