"""Geometric transforms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subtexel import _native
from subtexel._libraries import on_host
from subtexel._names import Alpha, Border, Fetch, Precision, SampleFilter
from subtexel._native import Call
from subtexel._points import host_floats, points_in
from subtexel._tracing import is_traced
from subtexel._types import Layout, as_known_type, keeps_kind


def _matrices(matrix: Any) -> NDArray[np.float64]:
    array = host_floats("matrix", on_host("matrix", matrix))
    if array.ndim not in (2, 3) or array.shape[-2:] not in ((2, 3), (3, 3)):
        raise ValueError(f"matrix has the shape {array.shape}; give (2, 3), (3, 3), or N of those")
    return np.ascontiguousarray(array, np.float64)


def _angles(degrees: Any) -> list[float]:
    if isinstance(degrees, list | tuple) or getattr(degrees, "ndim", 0) > 0:
        array = host_floats("degrees", on_host("degrees", degrees))
        if array.ndim != 1 and array.size != 1:
            raise ValueError(f"degrees has the shape {array.shape}; give one angle, or N of them")
        return [*array.ravel().tolist()]
    return [_native.angle(degrees=degrees)]


def _target(
    call: Call, width: int | None, height: int | None, expand_for: Sequence[float] = ()
) -> _native.Images:
    if width is None and height is None and not expand_for:
        width, height = call.size_of_out() or (None, None)
    return call.target(_native.warped_size(call, expand_for, width=width, height=height))


@keeps_kind
def warp(
    image: Any,
    matrix: Any,
    *,
    width: int | None = None,
    height: int | None = None,
    inverse: bool = False,
    filter: SampleFilter = "linear",
    border: Border = "constant",
    fill: float | Sequence[float] = 0,
    antialias: bool = False,
    alpha: Alpha = "none",
    precision: Precision = "full",
    fetch: Fetch = "auto",
    invalid: float | None = None,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Apply an affine or perspective transform to an image, a batch or a list of images.

    Args:
        image: It is as in `resize`, so "nearest" takes any type, and a list's results are stacked.
        matrix: This (2, 3) or (3, 3) matrix maps source points to output points. A batch may have
            one for each image. Keep it on the host, since reading it from a GPU waits for that GPU.
        width, height: The result has this size, by default that of `out` or of the image.
        inverse: The matrix then maps output points to source points.
        filter, border, fill, precision, fetch: These are as in `sample`.
        antialias: Each output pixel then averages the area that it covers in the source.
        alpha, invalid: These are as in `gaussian_blur`.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> one_to_the_right = [[1, 0, 1], [0, 1, 0]]
        >>> stx.warp(np.array([[10, 20, 30]], np.uint8), one_to_the_right).tolist()
        [[0, 10, 20]]
    """
    if is_traced(image):
        from subtexel.torch_ops import _call

        return _call(
            "warp",
            image,
            out,
            stream,
            matrix=matrix,
            width=width,
            height=height,
            inverse=inverse,
            filter=filter,
            border=border,
            fill=fill,
            antialias=antialias,
            alpha=alpha,
            precision=precision,
            fetch=fetch,
            layout=layout,
            invalid=invalid,
        )
    image, out, restore_type = as_known_type(image, out, filter)
    call = Call(image, layout, out, stream, "image", True)
    options = _native.WarpOptions(
        inverse=inverse,
        filter=filter,
        border=border,
        fill=fill,
        antialias=antialias,
        alpha=alpha,
        precision=precision,
        fetch=fetch,
        invalid=invalid,
    )
    _native.warp(call, _matrices(matrix), _target(call, width, height), options)
    return restore_type(call.finish())


@keeps_kind
def rotate(
    image: Any,
    degrees: Any,
    *,
    expand: bool = False,
    width: int | None = None,
    height: int | None = None,
    inverse: bool = False,
    filter: SampleFilter = "linear",
    border: Border = "constant",
    fill: float | Sequence[float] = 0,
    antialias: bool = False,
    alpha: Alpha = "none",
    precision: Precision = "full",
    fetch: Fetch = "auto",
    invalid: float | None = None,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Turn images counter-clockwise about their centres, which become those of the results.

    `degrees` is one angle, or one for each image. With `expand`, the result is large enough for
    the whole of every image. The other arguments are those of `warp`.

    Example:
        >>> stx.rotate(np.array([[1, 2, 3]], np.uint8), 90, expand=True).tolist()
        [[3], [2], [1]]
    """
    image, out, restore_type = as_known_type(image, out, filter)
    call = Call(image, layout, out, stream, "image", True)
    angles = _angles(degrees)
    target = _target(call, width, height, angles if _native.expands(expand=expand) else ())
    options = _native.WarpOptions(
        inverse=inverse,
        filter=filter,
        border=border,
        fill=fill,
        antialias=antialias,
        alpha=alpha,
        precision=precision,
        fetch=fetch,
        invalid=invalid,
    )
    _native.rotate(call, angles, target, options)
    return restore_type(call.finish())


@keeps_kind
def remap(
    image: Any,
    points: Any,
    *,
    filter: SampleFilter = "linear",
    border: Border = "constant",
    fill: float | Sequence[float] = 0,
    antialias: bool = False,
    alpha: Alpha = "none",
    precision: Precision = "full",
    fetch: Fetch = "auto",
    invalid: float | None = None,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Make an image in which each pixel is read from its own point in the source.

    `points` is (H, W, 2) as (x, y), or (N, H, W, 2) with a grid for each image of a batch. Float32
    on the image's device is fastest. The options are those of `warp`.

    Example:
        >>> image = np.array([[10, 20, 30]], np.uint8)
        >>> stx.remap(image, [[[2, 0], [0.5, 0], [9, 0]]]).tolist()
        [[30, 15, 0]]
    """
    image, out, restore_type = as_known_type(image, out, filter)
    call = Call(image, layout, out, stream)
    grid = points_in(call, "points", points)
    shape = grid.shape
    if len(shape) not in (3, 4) or shape[-1] != 2:
        raise ValueError(f"points has the shape {shape}; give (H, W, 2) or (N, H, W, 2), as (x, y)")
    grids = grid.grids("nhwc"[-len(shape) :])
    options = _native.WarpOptions(
        inverse=False,
        filter=filter,
        border=border,
        fill=fill,
        antialias=antialias,
        alpha=alpha,
        precision=precision,
        fetch=fetch,
        invalid=invalid,
    )
    _native.remap(call, grids, call.target(size=(shape[-2], shape[-3])), options)
    return restore_type(call.finish())
