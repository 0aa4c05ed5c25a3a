from collections.abc import Sequence
from typing import Any, NamedTuple

from subtexel import _native
from subtexel._files import read_options
from subtexel._libraries.devices import device_of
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
from subtexel._runtime import use_threads
from subtexel._sources import (
    OnError,
    check_on_error,
    is_file,
    native_source,
    native_sources,
    report_failures,
)
from subtexel._streams import stream_handle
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
    device: object = None,
    orient: bool = True,
    on_error: OnError | None = None,
) -> Any:
    """Convert, crop, resize, flip, normalise and stack images for a model, in one pass.

    The result equals those steps one by one. It is (N, C, H, W), or (C, H, W) for a single image.

    Args:
        images: A batch, one image, or a list of images of any sizes, all of one type and device.
            A YUV image may be a tuple of planes, as in `convert`. Or one file or a list of files,
            as `read` takes them. Those are read as 8 bits of `target`, and of a JPEG only the part
            under the result is decoded.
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
        device: Where the work is done, as in `read`. By default that is where the images or `out`
            are, or the CPU. Images that lie elsewhere are copied there.
        orient: Turn files upright, as their EXIF data says.
        on_error: Is called with (index, error) for each file that fails, in place of raising. That
            file's result is `fill`.
    """
    check_on_error(on_error)
    is_sequence = isinstance(images, _SEQUENCES)
    first = images[0] if is_sequence and images else images
    files = None
    if len(getattr(first, "shape", ())) < 2 and is_file(first):
        stacked = is_sequence
        files = native_sources("images", images) if stacked else [native_source("images", images)]
    else:
        work, entries, stacked = _gather(_moved(images, device), source, layout, out, stream)
    if crops is not None or flips is not None:
        empty = files is None and not isinstance(images, list) and work.array.shape[0] == 0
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
    result_type = type_name(dtype, _RESULT_TYPES)
    result = _native.PreprocessResult(
        options,
        stacked=stacked,
        width=width,
        height=height,
        dtype=result_type,
        out_layout=out_layout,
    )
    if files is None:
        _native.preprocess(work, entries, options, result)
        return work.finish()
    work = _work_for_files(device, out, stream, tuple(result.shape(len(files))), result_type)
    targets, reading = result.targets(work, len(files)), read_options(orient=orient)
    failures = _native.preprocess_files(
        work, files, targets, options, reading, on_error is not None
    )
    batch = work.finish()
    report_failures(files, failures, on_error)
    return batch


def _work_for_files(device: Any, out: Any, stream: Any, shape: tuple[int, ...], dtype: str) -> Work:
    """Files are no arrays, so the result leads the work."""
    place = device_of(device)
    if out is None:
        handle = None if stream is None else stream_handle(stream)
        out, _ = place.library.empty(place.context(), shape, dtype, place.gpu, handle)
    work = Work("result", out, out, stream)
    if device is not None and work.array.gpu != place.gpu:
        raise ValueError(f"out is not on device={device!r}; leave one of the two out")
    use_threads(work.context)
    return work


def _moved(images: Any, device: Any) -> Any:
    if device is None:
        return images
    if isinstance(images, _SEQUENCES):
        moved = [_moved(it, device) for it in images]
        return tuple(moved) if isinstance(images, tuple) else moved
    return device_of(device).take(images)


def _gather(
    images: Any, source: str, layout: Layout | None, out: Any, stream: Any
) -> tuple[Work, list[Any], bool]:
    """The work, its images or their planes, and whether the result has an axis for them."""
    if not isinstance(images, _SEQUENCES):
        call = Call(images, layout, out, stream, "images")
        return call, [call.source], len(call.axes) == 4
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
