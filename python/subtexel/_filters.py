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
    """Return a byte for each cell of the footprint (none without one), and the window's size."""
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
    """Blur an image or a batch with a Gaussian whose weights sum to one.

    Args:
        sigma: This is the standard deviation in pixels, or a pair of them as (x, y).
        sigmas: In place of `sigma`, give one of those for each image of a batch. Here 0 leaves the
            image as it is.
        size: The window has this odd side, or (width, height). By default the side is
            2 * ceil(3 * sigma) + 1.
        border: This says what lies outside the image.
        fill: The "constant" border has this value, or one for each channel.
        alpha: With "straight", the last of 2 or 4 channels weights the others.
        invalid: This value marks a hole, such as 0 or NaN. Holes weigh nothing, and a result is a
            hole where less than half of its weight is valid. The "constant" border is then all
            holes.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> line = np.array([[0, 0, 0, 0, 100, 0, 0, 0, 0]], np.uint8)
        >>> stx.gaussian_blur(line, 1).tolist()
        [[0, 0, 5, 24, 40, 24, 5, 0, 0]]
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
    """Replace each pixel with the mean of the window around it.

    `size` is the window's side, or its (width, height). The options are those of `gaussian_blur`.

    Example:
        >>> stx.box_blur(np.array([[0, 0, 90, 0, 0]], np.uint8), 3).tolist()
        [[0, 30, 30, 30, 0]]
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
    """Blur an image or a batch but keep its edges: a neighbour weighs less the more it differs.

    Args:
        size: The window is round, and has this odd diameter.
        sigma_color: The weight falls off with the sum of the channels' differences, as a Gaussian
            with this deviation. It is in the units of the image or the guide.
        sigma_space: The weight also falls off with distance, with this deviation in pixels.
        guide: The colours are compared in this other image, which has the same size.
        invalid: This marks holes as in `gaussian_blur`, in an image of one channel. Holes are
            filled only with a guide.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        The noise on each side shrinks, and the step between them stays sharp.

        >>> step = np.array([[10, 16, 10, 200, 206, 200]], np.uint8)
        >>> stx.bilateral(step, 3, 20, 5).tolist()
        [[12, 14, 11, 201, 204, 202]]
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
    """Make a Gaussian pyramid, as a list of `levels` arrays.

    The first is a copy of the image or batch, and each later one is half as wide and high as the
    one before it. Odd sides round up. `out` is a list with an array for each level.

    Example:
        >>> [level.shape for level in stx.pyramid(np.zeros((10, 16), np.uint8), 3)]
        [(10, 16), (5, 8), (3, 4)]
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
    """Replace each pixel with the median of the window around it. NaN is sorted last.

    `size` is the window's odd side, or its (width, height). The options are those of
    `gaussian_blur`. With `invalid`, the result is the lower median of the valid values.

    Example:
        >>> stx.median(np.array([[10, 10, 255, 10, 50, 50]], np.uint8), 3).tolist()
        [[10, 10, 10, 50, 50, 50]]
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
    """Replace each pixel with the least value of its window, so that bright shapes shrink.

    Args:
        size: This is the window's side, or its (width, height).
        border, fill: These say what lies outside the image, as in `gaussian_blur`.
        footprint: In place of `size`, give rows of cells. Those that are not zero make the window.
            It is not flipped, and its cell at size // 2 lies on the pixel.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> stx.erode(np.array([[0, 9, 9, 9, 0]], np.uint8), 3).tolist()
        [[0, 0, 9, 0, 0]]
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
    """Replace each pixel with the greatest value of its window, so that bright shapes grow.

    The arguments are those of `erode`.

    Example:
        >>> dot = np.array([[0, 0, 0], [0, 9, 0], [0, 0, 0]], np.uint8)
        >>> print(stx.dilate(dot, footprint=[[0, 1, 0], [1, 1, 1], [0, 1, 0]]))
        [[0 9 0]
         [9 9 9]
         [0 9 0]]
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
    """Replace each pixel with a weighted sum of the window around it.

    Args:
        kernel: Give rows of weights. They are not flipped, and the one at size // 2 lies on the
            pixel. Keep them on the host, since reading them from a GPU waits for that GPU.
        dtype: This is the type of the result. By default it is that of `out`, or float32, which
            clips nothing.
        border, fill: These say what lies outside the image, as in `gaussian_blur`.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> stx.correlate(np.array([[0, 0, 10, 0, 0]], np.uint8), [[-1, 0, 1]]).tolist()
        [[0.0, 10.0, 0.0, -10.0, 0.0]]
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
    """Filter with one list of weights along the rows, and another down the columns.

    The options are those of `correlate`.

    Example:
        >>> dot = np.array([[0, 0, 0], [0, 1, 0], [0, 0, 0]], np.uint8)
        >>> print(stx.correlate_separable(dot, [1, 2, 1], [1, 3, 1], border="constant"))
        [[1. 2. 1.]
         [3. 6. 3.]
         [1. 2. 1.]]
    """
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
    """Take the gradient of an image or a batch, with OpenCV's kernels and signs.

    Args:
        output: Choose the derivative along "x" or "y", or the "magnitude" of the two.
        size: The kernel's side is 3, 5 or 7.
        dtype: This is the type of the result. By default it is that of `out`, or one that clips
            nothing: int16 for uint8 up to size 5, and otherwise float32.
        border, fill: These say what lies outside the image, as in `gaussian_blur`.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> stx.sobel(np.array([[10, 10, 0, 0]], np.uint8), "x").tolist()
        [[0, -40, -40, 0]]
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
    """Sum all pixels above and to the left of each point.

    The result is one row and one column larger than the image, and starts with zeros on both.

    Args:
        dtype: By default this is the type of `out`, or int64 for integers and float64 for floats.
            Sums are taken in those, and then rounded to float32 or saturated to int32 if you ask
            for one of them.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> stx.integral(np.array([[1, 2], [3, 4]], np.uint8)).tolist()
        [[0, 0, 0], [0, 1, 3], [0, 4, 10]]
    """
    call = Call(image, layout, out, stream)
    width, height = (call.array.shape[call.axes.index(axis)] + 1 for axis in "wh")
    sums = _result_type(call, dtype, _native.integral_type(call), _SUM_TYPES)
    _native.integral(call, call.target(size=(width, height), dtype=sums))
    return call.finish()
