"""Points, matrices and other arrays of real numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from subtexel import _native
from subtexel._libraries import check_storage, is_on_gpu
from subtexel._native import Work

POINT_TYPES = ("float32", "float64")


def host_floats(name: str, values: Any) -> NDArray[Any]:
    """Convert to a NumPy array of floats. Float32 is kept, and other numbers become float64."""
    check_storage(name, values)
    try:
        array = np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise TypeError(f"{name} is not an array of numbers ({error}); give one") from None
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} has the type {array.dtype}; give real numbers")
    if array.ndim > 3:  # so that its leading axes can merge
        array = np.ascontiguousarray(array)
    return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)


def for_each_image(name: str, values: Any, may_be_empty: bool) -> Any:
    """Check an option that has an entry for each image. An array becomes a list, and None stays."""
    check_storage(name, values)
    entries = values.tolist() if hasattr(values, "tolist") else values
    if entries is not None and not isinstance(entries, list | tuple):
        raise TypeError(f"{name}={values!r} has the wrong type; give an entry for each image")
    if entries is not None and not entries and not may_be_empty:
        raise ValueError(f"{name} is empty; give an entry for each image, or None")
    return entries


def points_in(work: Work, name: str, values: Any) -> _native.Array:
    array = work.parameter(name, values if is_on_gpu(values) else host_floats(name, values))
    if array.dtype not in POINT_TYPES:
        raise TypeError(f"{name} has the type {array.dtype}; give float32 or float64")
    return array


def grid_axes(rank: int) -> str:
    """Name the axes of a grid of points: the last is the width, and all others merge as rows."""
    return "h" * (rank - 1) + "w" * min(rank, 1)
