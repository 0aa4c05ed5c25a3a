"""Values between pixels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from subtexel import _native
from subtexel._libraries import check_storage, is_on_gpu
from subtexel._names import Border, Fetch, Precision, SampleFilter
from subtexel._native import Call, Work
from subtexel._points import grid_axes, host_floats, points_in
from subtexel._types import TYPE_NAMES, Layout, keeps_kind, plain_name


@keeps_kind
def sample(
    image: Any,
    points: Any,
    *,
    filter: SampleFilter = "linear",
    border: Border = "replicate",
    fill: float | Sequence[float] = 0,
    normalized: bool = False,
    precision: Precision = "full",
    fetch: Fetch = "auto",
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Read an image or a batch at any points, as float32 in the image's own units.

    The result has the image's shape, with the points' leading axes in place of H and W.

    Args:
        points: Their shape is (..., 2), as (x, y). The centre of the first pixel is (0, 0).
        filter: This says how values between pixels are found.
        border: This says what lies outside the image.
        fill: The "constant" border has this value, and so has a point that is not finite.
        normalized: The points then run from 0 to 1 between the image's outer edges.
        precision: "texture" is a GPU texture unit's arithmetic, for "nearest" and "linear".
        fetch: This is a hint for how a GPU reads. It never changes an integer result.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> image = np.array([[0, 100], [50, 150]], np.uint8)
        >>> stx.sample(image, [[0.25, 0], [0.5, 0.5]]).tolist()
        [25.0, 75.0]
    """
    call = Call(image, layout, out, stream)
    grid = points_in(call, "points", points)
    if grid.shape[-1:] != (2,):
        raise ValueError(f"points has the shape {grid.shape}; give (..., 2), as (x, y)")
    axes = grid_axes(len(grid.shape) - 1)
    start = call.axes.index("h")
    shape = (*call.array.shape[:start], *grid.shape[:-1], *call.array.shape[start + 2 :])
    result = call.result(shape, "float32")
    if 0 not in grid.shape:
        target = result.images(call.axes.replace("hw", axes))
        _native.sample(
            call,
            grid.grids(axes + "c"),
            target,
            filter=filter,
            border=border,
            fill=fill,
            normalized=normalized,
            precision=precision,
            fetch=fetch,
        )
    return call.finish()


def lookup(
    table: Any,
    x: Any,
    *,
    domain: Sequence[float] | None = None,
    filter: SampleFilter = "linear",
    precision: Precision = "full",
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Read a table between its entries, as float32.

    The result has the shape of `x`, followed by any channels of the table. It is the kind of array
    that `x` is, or that the table is if that alone is an array or on a GPU.

    Args:
        table: Its shape is (L,) or (L, C).
        x: These numbers may have any shape. They are clamped to the domain, and NaN gives NaN.
        domain: These are the values of x at the first and last entries, by default 0 and L - 1.
        filter, precision: These are as in `sample`.
        out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> stx.lookup([0, 10, 40], [0.25, 0.75, 2], domain=(0, 1)).tolist()
        [5.0, 25.0, 40.0]
    """
    check_storage("x", x)
    values = table
    dtype = getattr(table, "dtype", None)
    own_type = getattr(dtype, "name", plain_name(dtype))
    if not is_on_gpu(table) and own_type not in TYPE_NAMES:
        values = host_floats("table", table).astype(np.float32)
    if is_on_gpu(x) or (hasattr(x, "__dlpack__") and not is_on_gpu(table)):
        leader = x
    else:
        leader = table if hasattr(table, "__dlpack__") else values
    work = Work("x" if leader is x else "table", _stand_in(leader), out, stream)
    entries = work.parameter("table", values)
    if len(entries.shape) not in (1, 2) or 0 in entries.shape:
        raise ValueError(f"table has the shape {entries.shape}; give (L,) or (L, C)")
    grid = points_in(work, "x", x)
    axes, channels = grid_axes(len(grid.shape)), "c" * (len(entries.shape) - 1)
    result = work.result(grid.shape + entries.shape[1:], "float32")
    if 0 not in grid.shape:
        source, target = entries.images("w" + channels), result.images(axes + channels)
        _native.lookup(
            work,
            source,
            grid.grids(axes),
            target,
            domain=domain,
            filter=filter,
            precision=precision,
        )
    return work.finish()


def _stand_in(leader: Any) -> Any:
    """Return a float array of the leader's kind, if the leader is on the host.

    There the leader only decides what kind of array the result is, and its own type may be one that
    `Work` would refuse.
    """
    if isinstance(leader, np.ndarray):
        return np.empty(0, np.float32)
    return leader if is_on_gpu(leader) or not hasattr(leader, "float") else leader.float()
