"""Values between pixels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from subtexel import _native
from subtexel._libraries import check_storage, is_on_gpu
from subtexel._names import Border, Fetch, Precision, SampleFilter
from subtexel._native import Call, Work
from subtexel._points import grid_axes, host_floats, points_in
from subtexel._types import TYPE_NAMES, Layout, keeps_kind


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
        points: (..., 2), as (x, y). The centre of the first pixel is (0, 0).
        border: What lies outside the image.
        fill: The "constant" border, and the result for a point that is not finite.
        normalized: Points run from 0 to 1 between the image's outer edges.
        precision: "texture" is a GPU texture unit's arithmetic, for "nearest" and "linear".
        fetch: A hint for how a GPU reads.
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
    """Read a table between its entries, as float32 with the shape of `x`, and then C.

    The result is of the kind of `x`, or of the table if that alone is an array or on a GPU.

    Args:
        table: (L,) or (L, C).
        x: Numbers in any shape. They are clamped to the domain, and NaN gives NaN.
        domain: The values of x at the first and last entries; by default (0, L - 1).
        precision: "texture" is a GPU texture unit's arithmetic, for "nearest" and "linear".
    """
    check_storage("x", x)
    values = table
    dtype = getattr(table, "dtype", None)
    own_type = getattr(dtype, "name", str(dtype).removeprefix("torch."))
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
    """A host array leads only by its kind, so its type may be one that no kernel reads."""
    if isinstance(leader, np.ndarray):
        return np.empty(0, np.float32)
    return leader if is_on_gpu(leader) or not hasattr(leader, "float") else leader.float()
