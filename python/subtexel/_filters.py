"""Filters. Each takes an image or a batch, of the four pixel types or int16."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subtexel import _native
from subtexel._libraries import on_host
from subtexel._names import Alpha, Border, Gradient
from subtexel._native import Call
from subtexel._points import for_each_image, host_floats
from subtexel._types import FILTER_TYPE_NAMES, Layout, keeps_kind, type_name

Size = int | Sequence[int]  # a side, or (width, height)
Fill = float | Sequence[float]

_SUM_TYPES = ("int32", "int64", "float32", "float64")


def _result_type(call: Call, dtype: Any, usual: str, choices: tuple[str, ...]) -> str:
    return (call.dtype_of_out() or usual) if dtype is None else type_name(dtype, choices)


def _weights(name: str, values: Any, rank: int) -> NDArray[np.float32]:
    array = host_floats(name, on_host(name, values))
    if rank == 1 and array.ndim == 2 and 1 in array.shape:
        array = array.ravel()
    if array.ndim != rank or array.size == 0:
        wanted = "a list of weights" if rank == 1 else "rows of weights, as in [[1, 2, 1]]"
        raise ValueError(f"{name} has the shape {array.shape}; give {wanted}")
    with np.errstate(over="ignore"):  # infinite weights are refused by name
        return np.ascontiguousarray(array, np.float32)


@keeps_kind
def gaussian_blur(
    image: Any,
    sigma: float | Sequence[float] | None = None,
    *,
    sigmas: Any = None,
    size: Size | None = None,
    border: Border = "reflect101",
    fill: Fill = 0,
    alpha: Alpha = "none",
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Blur with a Gaussian whose weights sum to one.

    Args:
        sigma: In pixels, or (x, y).
        sigmas: Instead, one of those for each image of a batch. Here 0 leaves the image as it is.
        size: Odd, or (width, height); by default 2 * ceil(3 * sigma) + 1.
        border: What lies outside the image.
        fill: The "constant" border.
        alpha: With "straight", the last of 2 or 4 channels weights the others.
    """
    call = Call(image, layout, out, stream)
    if (sigma is None) == (sigmas is None):
        raise TypeError("gaussian_blur needs either sigma or sigmas; give exactly one of them")
    _native.gaussian_blur(
        call,
        sigma=sigma,
        sigmas=None if sigmas is None else for_each_image("sigmas", sigmas, True),
        size=size,
        border=border,
        fill=fill,
        alpha=alpha,
    )
    return call.finish()


@keeps_kind
def box_blur(
    image: Any,
    size: Size,
    *,
    border: Border = "reflect101",
    fill: Fill = 0,
    alpha: Alpha = "none",
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Take the mean of each window. `size` is a side, or (width, height)."""
    call = Call(image, layout, out, stream)
    _native.box_blur(call, size=size, border=border, fill=fill, alpha=alpha)
    return call.finish()


@keeps_kind
def median(
    image: Any,
    size: Size,
    *,
    border: Border = "replicate",
    fill: Fill = 0,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Take the median of each window, with NaN last. `size` is odd, or (width, height)."""
    call = Call(image, layout, out, stream)
    _native.median(call, size=size, border=border, fill=fill)
    return call.finish()


@keeps_kind
def erode(
    image: Any,
    size: Size,
    *,
    border: Border = "replicate",
    fill: Fill = 0,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Take the least value of each window. `size` is a side, or (width, height)."""
    call = Call(image, layout, out, stream)
    _native.erode(call, size=size, border=border, fill=fill)
    return call.finish()


@keeps_kind
def dilate(
    image: Any,
    size: Size,
    *,
    border: Border = "replicate",
    fill: Fill = 0,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Take the greatest value of each window. `size` is a side, or (width, height)."""
    call = Call(image, layout, out, stream)
    _native.dilate(call, size=size, border=border, fill=fill)
    return call.finish()


@keeps_kind
def correlate(
    image: Any,
    kernel: Any,
    *,
    dtype: Any = None,
    border: Border = "reflect101",
    fill: Fill = 0,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Take a weighted sum of each window.

    Args:
        kernel: (rows, columns), not flipped, and anchored at size // 2. Keep it on the host:
            reading one from a GPU waits for that GPU.
        dtype: Of the result; by default that of `out`, or float32, which clips nothing.
    """
    call = Call(image, layout, out, stream)
    weights = _weights("kernel", kernel, 2)
    target = call.target(dtype=_result_type(call, dtype, "float32", FILTER_TYPE_NAMES))
    _native.correlate(call, weights, target, size=weights.shape[::-1], border=border, fill=fill)
    return call.finish()


@keeps_kind
def correlate_separable(
    image: Any,
    kernel_x: Any,
    kernel_y: Any,
    *,
    dtype: Any = None,
    border: Border = "reflect101",
    fill: Fill = 0,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """`correlate` with one list of weights along the rows, and one down the columns."""
    call = Call(image, layout, out, stream)
    across, down = _weights("kernel_x", kernel_x, 1), _weights("kernel_y", kernel_y, 1)
    target = call.target(dtype=_result_type(call, dtype, "float32", FILTER_TYPE_NAMES))
    _native.correlate_separable(call, across, down, target, border=border, fill=fill)
    return call.finish()


@keeps_kind
def sobel(
    image: Any,
    output: Gradient = "magnitude",
    *,
    size: int = 3,
    dtype: Any = None,
    border: Border = "reflect101",
    fill: Fill = 0,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Take the gradient, with OpenCV's kernels and signs.

    Args:
        size: 3, 5 or 7.
        dtype: Of the result; by default that of `out`, or one that clips nothing: int16 for uint8
            up to size 5, and otherwise float32.
    """
    call = Call(image, layout, out, stream)
    usual = _native.sobel_type(call, size=size)
    target = call.target(dtype=_result_type(call, dtype, usual, FILTER_TYPE_NAMES))
    _native.sobel(call, target, output=output, size=size, border=border, fill=fill)
    return call.finish()


@keeps_kind
def integral(
    image: Any,
    *,
    dtype: Any = None,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Sum all pixels above and to the left. The result has a first row and column of zeros.

    Args:
        dtype: By default that of `out`, or int64 for integers and float64 for floats. Sums are
            taken in those, and then rounded to float32 or saturated to int32 if that is asked.
    """
    call = Call(image, layout, out, stream)
    width, height = (call.array.shape[call.axes.index(axis)] + 1 for axis in "wh")
    sums = _result_type(call, dtype, _native.integral_type(call), _SUM_TYPES)
    _native.integral(call, call.target(size=(width, height), dtype=sums))
    return call.finish()
