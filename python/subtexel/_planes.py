"""YUV frames as one array or as a tuple of planes."""

from typing import Any, get_args

from subtexel import _native
from subtexel._names import YuvFormat
from subtexel._native import Work
from subtexel._types import Layout

YUV_FORMATS = get_args(YuvFormat)
_SEMI_PLANAR = ("nv12", "nv21", "p010")
_PACKED = ("yuyv", "uyvy")


def is_in_planes(name: str, frame: Any, format: str) -> bool:
    if format not in YUV_FORMATS or not isinstance(frame, tuple | list):
        return False
    if len(frame) not in (2, 3):
        raise ValueError(f"{name} has {len(frame)} planes; give (y, uv) or (y, u, v)")
    return True


def planes_of(work: Work, name: str, planes: Any, layout: Layout | None) -> list[_native.Images]:
    return [work.images(f"{name}[{index}]", it, layout) for index, it in enumerate(planes)]


def picture_size(format: str, first: _native.Images, in_planes: bool) -> tuple[int, int]:
    """Return a frame's width and height. `first` is the frame's only array, or its luma plane."""
    if format not in YUV_FORMATS or in_planes:
        return first.width, first.height
    if format in _PACKED:
        return first.width * first.channels // 2, first.height
    if format == "i444":
        return first.width, first.height * first.channels // 3
    return first.width, first.height // 3 * 2


def array_shapes(
    format: str, width: int, height: int, channels: int, in_planes: bool
) -> list[tuple[int, int, int]]:
    """Return the height, width and channels of each array that a frame needs.

    There is only one array, unless `in_planes` is set or the frame's size is odd where chroma is
    halved.
    """
    if format not in YUV_FORMATS:
        return [(height, width, channels)]
    across = 1 if format == "i444" else 2  # pixels for each sample of chroma
    down = 1 if format in _PACKED else across
    if not in_planes and width % across == 0 and height % down == 0:
        return [
            (height if format in _PACKED else height + 2 * height // across**2, width, channels)
        ]
    chroma = -(-height // down), -(-width // across)
    planes = [(*chroma, 2)] if format in _SEMI_PLANAR else [(*chroma, 1)] * 2
    return [(height, width, 1), *planes]
