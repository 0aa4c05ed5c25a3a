"""Which of our resizes gives the bytes of another library's."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from subtexel._names import Filter

# By torchvision's names, and by Pillow's numbers.
_FILTERS: dict[Any, Filter] = {
    "nearest": "nearest",
    "nearest-exact": "nearest",
    "bilinear": "linear",
    "bicubic": "cubic",
    "box": "box",
    "hamming": "hamming",
    "lanczos": "lanczos",
    0: "nearest",
    1: "lanczos",
    2: "linear",
    3: "cubic",
    4: "box",
    5: "hamming",
}


def filter_of(interpolation: Any) -> Filter:
    value = getattr(interpolation, "value", interpolation)
    if not isinstance(value, str | int) or value not in _FILTERS:
        raise ValueError(f"it has the interpolation {interpolation!r}")
    return _FILTERS[value]


def as_pillow(interpolation: Any) -> tuple[Any, ...]:
    """Return the fields of a Resampling that follows the installed Pillow, or else the newest."""
    is_old = find_spec("PIL") and int(import_module("PIL").__version__.split(".")[0]) < 13
    return filter_of(interpolation), "pillow" if is_old else "pillow13", True


def as_torch(interpolation: Any, antialias: bool) -> tuple[Any, ...]:
    """Return the fields of a Resampling that follows torch's resize of 8-bit tensors on a CPU."""
    filter, value = filter_of(interpolation), getattr(interpolation, "value", interpolation)
    if filter in ("box", "hamming") or value in (0, "nearest-exact"):
        raise ValueError(f"it resizes tensors with the interpolation {interpolation!r}")
    return filter, "torch", antialias
