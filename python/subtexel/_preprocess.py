from collections.abc import Sequence
from typing import Any, NamedTuple

from subtexel import _native
from subtexel._names import (
    CropRounding,
    Filter,
    Fit,
    FixedSizeFit,
    Format,
    Match,
    PixelFormat,
    YuvMatrix,
    YuvRange,
)
from subtexel._native import Call, Work
from subtexel._planes import YUV_FORMATS, is_in_planes, planes_of
from subtexel._points import for_each_image
from subtexel._types import TYPE_NAMES, Layout, type_name

_RESULT_TYPES = (*TYPE_NAMES, "bfloat16")
_SEQUENCES = (list, tuple)


class Placement(NamedTuple):
    """A pixel edge (x, y) of the source lands at (x, y) * scale + offset in the result."""

    scale: tuple[float, float]
    offset: tuple[float, float]


def placement(
    *,
    source_width: int,
    source_height: int,
    width: int,
    height: int,
    fit: Fit,
) -> Placement:
    """Where `resize` and `preprocess` put a picture. Boxes map back as (box - offset) / scale."""
    return Placement(
        *_native.placement(
            source_width=source_width,
            source_height=source_height,
            width=width,
            height=height,
            fit=fit,
        )
    )


def preprocess(
    images: Any,
    *,
    width: int,
    height: int,
    shorter_side: int | None = None,
    crop_rounding: CropRounding = "even",
    filter: Filter = "linear",
    antialias: bool = True,
    match: Match | None = None,
    fit: FixedSizeFit = "stretch",
    fill: float | Sequence[float] = 0,
    crops: Any = None,
    flips: Any = None,
    source: Format = "rgb",
    target: PixelFormat = "rgb",
    matrix: YuvMatrix = "bt709",
    range: YuvRange = "limited",
    mean: float | Sequence[float] | None = None,
    std: float | Sequence[float] | None = None,
    dtype: Any = "float32",
    out_layout: Layout = "chw",
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Convert, crop, resize, flip, normalise and stack images for a model, in one pass.

    The result equals those steps one by one. It is (N, C, H, W), or (C, H, W) for a single image.

    Args:
        images: A batch, one image, or a list of images of any sizes, all of one type and device.
            A YUV image may be a tuple of planes, as in `convert`.
        width, height: The size of each result.
        shorter_side: Resize the shorter side to this, and then crop or pad the centre.
        crop_rounding: That crop starts at round(d / 2) as in torchvision, or at d // 2 as in CLIP.
        filter, antialias, match, fit: As in `resize`.
        fill: The padding, in the target's format and the images' units. It is normalised too.
        crops: (left, top, right, bottom) or None for each image.
        flips: For each image, whether to mirror it left to right.
        source, target, matrix, range: As in `convert`.
        mean, std: One value, or one for each channel, for (x / white - mean) / std. White is 255,
            65535 or 1.
        dtype: float32, float16 or bfloat16. An integer type is not normalised.
        out_layout: "hwc" puts the result's channels last.
        layout: "chw" if the images have their channels first.
        out: An array to write into and return.
        stream: A CUDA stream, in place of the array library's current one.
    """
    if isinstance(images, _SEQUENCES):
        work, entries, stacked = _gather(images, source, layout, out, stream)
    else:
        work = call = Call(images, layout, out, stream, "images")
        entries, stacked = [call.source], len(call.axes) == 4
    if crops is not None or flips is not None:
        empty = not isinstance(images, list) and work.array.shape[0] == 0
        crops, flips = (
            for_each_image("crops", crops, empty),
            for_each_image("flips", flips, empty),
        )
    options = _native.PreprocessOptions(
        shorter_side=shorter_side,
        crop_rounding=crop_rounding,
        filter=filter,
        antialias=antialias,
        match=match,
        fit=fit,
        fill=fill,
        crops=crops,
        flips=flips,
        source=source,
        target=target,
        matrix=matrix,
        range=range,
        mean=mean,
        std=std,
    )
    _native.preprocess(
        work,
        entries,
        options,
        stacked=stacked,
        width=width,
        height=height,
        dtype=type_name(dtype, _RESULT_TYPES),
        out_layout=out_layout,
    )
    return work.finish()


def _gather(
    images: Sequence[Any], source: str, layout: Layout | None, out: Any, stream: Any
) -> tuple[Work, list[Any], bool]:
    """The work, its images or their planes, and whether the result has an axis for them."""
    if isinstance(images, tuple) and is_in_planes("images", images, source):
        work = Work("images", images[0], out, stream)
        planes = planes_of(work, "images", images, layout)
        return work, [planes], len(work.array.shape) == 4
    if not images:
        raise ValueError("images is empty; give at least one")
    first = images[0][0] if is_in_planes("images[0]", images[0], source) else images[0]
    work = Work("images[0]", first, out, stream)
    if source not in YUV_FORMATS:
        return work, [work.each_image(images, layout)], True
    frames: list[Any] = []
    for index, frame in enumerate(images):
        name = f"images[{index}]"
        in_planes = is_in_planes(name, frame, source)
        frames.append((planes_of if in_planes else Work.images)(work, name, frame, layout))
    return work, frames, True
