"""YUV frames as one array or as a tuple of planes."""

from typing import Any, get_args

from subtexel import _native
from subtexel._names import YuvFormat
from subtexel._native import Work
from subtexel._types import Layout

YUV_FORMATS = get_args(YuvFormat)


def is_in_planes(name: str, frame: Any, format: str) -> bool:
    if format not in YUV_FORMATS or not isinstance(frame, tuple | list):
        return False
    if len(frame) not in (2, 3):
        raise ValueError(f"{name} has {len(frame)} planes; give (y, uv) or (y, u, v)")
    return True


def planes_of(work: Work, name: str, planes: Any, layout: Layout | None) -> list[_native.Images]:
    return [work.images(f"{name}[{index}]", it, layout) for index, it in enumerate(planes)]


def picture_size(format: str, first: _native.Images, in_planes: bool) -> tuple[int, int]:
    """The width and height of a frame. `first` is its one array, or its luma."""
    if format not in YUV_FORMATS or in_planes:
        return first.width, first.height
    if format == "yuyv":
        return first.width * first.channels // 2, first.height
    return first.width, first.height // 3 * 2


def fits_one_array(format: str, width: int, height: int) -> bool:
    return format not in YUV_FORMATS or (width % 2 == 0 and (height % 2 == 0 or format == "yuyv"))


def array_shapes(
    format: str, width: int, height: int, channels: int, in_planes: bool
) -> list[tuple[int, int, int]]:
    """The height, width and channels of each array of a frame."""
    half_width, half_height = (width + 1) // 2, (height + 1) // 2
    if not in_planes:
        return [(height * 3 // 2 if format in ("nv12", "i420") else height, width, channels)]
    if format == "nv12":
        return [(height, width, 1), (half_height, half_width, 2)]
    return [(height, width, 1), *[(height if format == "yuyv" else half_height, half_width, 1)] * 2]
