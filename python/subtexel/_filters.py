"""Filters. Each takes an image or a batch, of the four pixel types or int16."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subtexel import _native
from subtexel._libraries import detached, on_host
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


def _window(name: str, size: Size | None, footprint: Any) -> tuple[bytes, Size]:
    """The cells of a footprint, or none for a whole window, and its size."""
    if footprint is None and size is not None:
        return b"", size
    if footprint is None or size is not None:
        raise TypeError(f"{name} needs either size or footprint; give exactly one of them")
    cells = detached("footprint", footprint)
    try:
        cells = np.asarray(cells)
    except ValueError:
        raise ValueError("footprint has rows of different lengths; give them one length") from None
    if cells.dtype.kind not in "biuf":
        raise TypeError(f"footprint has the type {cells.dtype}; give booleans or numbers")
    if cells.ndim != 2 or cells.size == 0:
        raise ValueError(f"footprint has the shape {cells.shape}; give rows, as in [[0, 1, 0]]")
    return (cells != 0).tobytes(), cells.shape[::-1]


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
    invalid: float | None = None,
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
        invalid: The value of a hole, such as 0 or NaN. Holes weigh nothing, and a result is a hole
            where less than half of its weight is valid. The "constant" border is then all holes.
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
        invalid=invalid,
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
    invalid: float | None = None,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Take the mean of each window.

    `size` is a side, or (width, height). The options are those of `gaussian_blur`.
    """
    call = Call(image, layout, out, stream)
    _native.box_blur(call, size=size, border=border, fill=fill, alpha=alpha, invalid=invalid)
    return call.finish()


@keeps_kind
def bilateral(
    image: Any,
    size: int,
    sigma_color: float,
    sigma_space: float,
    *,
    guide: Any = None,
    invalid: float | None = None,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Blur, but keep edges: a neighbour weighs less the more its colour differs.

    Args:
        size: The odd diameter of a round window.
        sigma_color: Of the sum of the channels' differences, in the units of the image or guide.
        sigma_space: In pixels.
        guide: An image of the same size, in which the colours are compared.
        invalid: As in `gaussian_blur`, for one channel. Holes are filled only with a guide.
    """
    call = Call(image, layout, out, stream)
    guides = [] if guide is None else [call.images("guide", guide, layout)]
    _native.bilateral(
        call, guides, size=size, sigma_color=sigma_color, sigma_space=sigma_space, invalid=invalid
    )
    return call.finish()


def pyramid(
    image: Any,
    levels: int,
    *,
    layout: Layout | None = None,
    out: Sequence[Any] | None = None,
    stream: Any = None,
) -> list[Any]:
    """A Gaussian pyramid: a copy of the image, and then halves, `levels` arrays in all.

    Odd sides round up. `out` is a list with an array for each level.
    """
    sizes = _native.pyramid_sizes(Call(image, layout, None, stream), levels=levels)
    if out is not None and (not isinstance(out, list | tuple) or len(out) != len(sizes)):
        raise ValueError(f"out is not a list of {len(sizes)} arrays; give one for each level")
    calls = [Call(image, layout, it, stream) for it in out or [None] * len(sizes)]
    _native.pyramid(calls[0], [call.target(it) for call, it in zip(calls, sizes, strict=True)])
    return [call.finish() for call in calls]


@keeps_kind
def median(
    image: Any,
    size: Size,
    *,
    border: Border = "replicate",
    fill: Fill = 0,
    invalid: float | None = None,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Take the median of each window, with NaN last.

    `size` is odd, or (width, height). With `invalid`, as in `gaussian_blur`, it is the lower median
    of the valid values.
    """
    call = Call(image, layout, out, stream)
    _native.median(call, size=size, border=border, fill=fill, invalid=invalid)
    return call.finish()


@keeps_kind
def erode(
    image: Any,
    size: Size | None = None,
    *,
    border: Border = "replicate",
    fill: Fill = 0,
    footprint: Any = None,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Take the least value of each window.

    Args:
        size: A side, or (width, height).
        footprint: Instead, (rows, columns) whose cells that are not zero make the window. It is
            not flipped, and is anchored at its size // 2.
    """
    call = Call(image, layout, out, stream)
    cells, size = _window("erode", size, footprint)
    _native.erode(call, cells, size=size, border=border, fill=fill)
    return call.finish()


@keeps_kind
def dilate(
    image: Any,
    size: Size | None = None,
    *,
    border: Border = "replicate",
    fill: Fill = 0,
    footprint: Any = None,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Take the greatest value of each window.

    Args:
        size: A side, or (width, height).
        footprint: Instead, (rows, columns) whose cells that are not zero make the window. It is
            not flipped, and is anchored at its size // 2.
    """
    call = Call(image, layout, out, stream)
    cells, size = _window("dilate", size, footprint)
    _native.dilate(call, cells, size=size, border=border, fill=fill)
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
