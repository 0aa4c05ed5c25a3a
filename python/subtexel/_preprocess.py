from collections.abc import Sequence
from typing import Any

from subtexel import _native
from subtexel._files import read_options
from subtexel._libraries import detached, on_host
from subtexel._libraries.devices import Device, device_of
from subtexel._names import (
    Anchor,
    CropRounding,
    Damaged,
    Filter,
    FixedSizeFit,
    Format,
    Match,
    PixelFormat,
    YuvMatrix,
    YuvRange,
)
from subtexel._native import Call, Work
from subtexel._planes import YUV_FORMATS, is_in_planes, planes_of
from subtexel._points import for_each_image, host_floats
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
from subtexel._tracing import is_traced
from subtexel._types import RESULT_TYPE_NAMES, Layout, type_name
from subtexel._warnings import warn_caller

_SEQUENCES = (list, tuple)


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
    fill: float | Sequence[float] | str = 0,
    crops: Any = None,
    flips: Any = None,
    source: Format | None = "rgb",
    target: PixelFormat = "rgb",
    matrix: YuvMatrix = "bt709",
    range: YuvRange = "limited",
    mean: Any = None,
    std: Any = None,
    dtype: Any = "float32",
    out_layout: Layout = "chw",
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
    device: object = None,
    orient: bool = True,
    on_error: OnError | None = None,
    sizes: Any = None,
    anchor: Anchor = "center",
    enlarge: bool = True,
    boxes: Any = None,
    damaged: Damaged = "refuse",
) -> Any:
    """Convert, crop, resize, flip, normalise and stack images for a model, in one pass.

    The result equals those steps one by one. It is (N, C, H, W), or (C, H, W) for a single image.

    Args:
        images: Give a batch, one image, or a list of images of any sizes with one type and device.
            A YUV image may be a tuple of planes, as in `convert`. You may instead give one file or
            a list of files, as `read` takes them. Those are read as 8 bits of `target`, and of a
            JPEG only the part under the result is decoded.
        width, height: Each result has this size.
        shorter_side: The shorter side is resized to this, and the centre is then cropped or padded.
        crop_rounding: If d pixels are to go, "even" starts that crop at round(d / 2) as torchvision
            does, and "floor" at d // 2 as CLIP does.
        filter, antialias, match, fit: These are as in `resize`.
        fill: This is the padding, in the target's format and the images' units. It is normalised
            too. "mean" is the colour that normalises to 0.
        crops: Give (left, top, right, bottom) or None for each image.
        flips: Say for each image whether to mirror it left to right.
        source, target, matrix, range: These are as in `convert`. A source of None keeps any number
            of channels as they are.
        mean, std: Each has one value, or one for each channel. A value x becomes
            (x / white - mean) / std, where white is 255, 65535 or 1.
        dtype: The result is float32, float16 or bfloat16, or of an integer type, which is not
            normalised. In place of float32, the type of `out` is taken.
        out_layout: "hwc" puts the result's channels last.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.
            Here `layout` is only the images', and `out` may not overlap them.
        device: The work is done here; see `read`. By default it is done where the images or `out`
            are, or on the CPU. Images that lie elsewhere are copied there.
        orient, damaged: These apply to files, as in `read`.
        on_error: In place of raising, this is called with (index, error) for each file that fails.
            That file's result is `fill`.
        sizes: Give for each image the (width, height) that it is resized to within the result.
        anchor: "top_left" pads or cuts a picture on the right and below, and not on all sides.
        enlarge: If this is false, no side of a picture grows, and the rest is padding.
        boxes: Give for each image one (left, top, right, bottom) or an array of them, which may be
            fractional. Each box gives a result, with `fill` where it leaves the image. A single
            image takes its own entry, without a list around it.

    Example:
        >>> black, white = np.zeros((30, 40, 3), np.uint8), np.full((50, 20, 3), 255, np.uint8)
        >>> batch = stx.preprocess([black, white], width=8, height=8, mean=0.5, std=0.5)
        >>> batch.shape, batch[:, 0, 0, 0].tolist()
        ((2, 3, 8, 8), [-1.0, 1.0])
    """
    if is_traced(images):
        from subtexel.torch_ops import _call

        return _call(
            "preprocess",
            _moved(images, device),
            out,
            stream,
            width=width,
            height=height,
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
            dtype=dtype,
            out_layout=out_layout,
            layout=layout,
            sizes=sizes,
            anchor=anchor,
            enlarge=enlarge,
            boxes=boxes,
        )
    check_on_error(on_error)
    is_sequence = isinstance(images, _SEQUENCES)
    first = images[0] if is_sequence and images else images
    files = None
    if len(getattr(first, "shape", ())) < 2 and is_file(first):
        stacked = is_sequence
        files = native_sources("images", images) if stacked else [native_source("images", images)]
    else:
        work, entries, stacked = _gather(_moved(images, device), source, layout, out, stream)
    if crops is not None or flips is not None or sizes is not None or boxes is not None:
        empty = files is None and not isinstance(images, list) and work.array.shape[0] == 0
        crops = for_each_image("crops", crops, empty)
        flips = for_each_image("flips", flips, empty)
        sizes = for_each_image("sizes", sizes, empty)
        if boxes is not None:
            tables = _box_tables(for_each_image("boxes", boxes, empty) if stacked else [boxes])
            stacked, boxes = (
                stacked or tables[0].ndim == 2,
                [it.reshape(-1, 4).tolist() for it in tables],
            )
    pads_with_mean = isinstance(fill, str)
    if fill is None:
        raise TypeError("fill=None has the wrong type; give numbers, or 'mean'")
    if pads_with_mean and fill != "mean":
        raise ValueError(f"fill={fill!r} is unknown; give numbers, or 'mean'")
    if source is None and target != "rgb":
        raise ValueError(f"source=None keeps the channels as they are; leave out target={target!r}")
    mean, std = _flat("mean", mean), _flat("std", std)
    options = _native.PreprocessOptions(
        shorter_side=shorter_side,
        crop_rounding=crop_rounding,
        filter=filter,
        antialias=antialias,
        match=match,
        fit=fit,
        fill=None if isinstance(fill, str) else fill,
        crops=crops,
        flips=flips,
        source=source,
        target=target,
        matrix=matrix,
        range=range,
        mean=mean,
        std=std,
        sizes=sizes,
        anchor=anchor,
        enlarge=enlarge,
        boxes=boxes,
    )
    result_type = type_name(dtype, RESULT_TYPE_NAMES)
    if out is not None and result_type == "float32" and hasattr(out, "dtype"):
        result_type = type_name(out.dtype, RESULT_TYPE_NAMES)
    if (mean is not None or std is not None) and not (pads_with_mean and "int" in result_type):
        _warn_of_units(mean, std, "uint8" if files is not None else work.array.dtype, result_type)
    keeps_channels = source is None and files is None
    result = _native.PreprocessResult(
        options,
        stacked=stacked,
        channels=entries[0].channels if keeps_channels else None,
        width=width,
        height=height,
        dtype=result_type,
        out_layout=out_layout,
    )
    if files is None:
        _native.preprocess(work, entries, options, result)
        return work.finish()
    count = _native.count_results(options, len(files))
    work = _work_for_files(device, out, stream, tuple(result.shape(count)), result_type)
    targets, reading = result.targets(work, count), read_options(orient=orient, damaged=damaged)
    failures = _native.preprocess_files(
        work, files, targets, options, reading, on_error is not None
    )
    batch = work.finish()
    report_failures(files, failures, on_error)
    return batch


def options_for_placing(
    filter: Filter, match: Match | None, antialias: bool, fill: Any, mean: Any, std: Any
) -> _native.PreprocessOptions:
    """Make a pipeline's options for RGB images, whose crops and positions come in a separate table.

    A `fill` of None is the colour that normalises to 0.
    """
    return _native.PreprocessOptions(
        shorter_side=None,
        crop_rounding="even",
        filter=filter,
        antialias=antialias,
        match=match,
        fit="stretch",
        fill=fill,
        crops=None,
        flips=None,
        source="rgb",
        target="rgb",
        matrix="bt709",
        range="limited",
        mean=mean,
        std=std,
        sizes=None,
        anchor="center",
        enlarge=True,
        boxes=None,
    )


def _flat(name: str, values: Any) -> Any:
    """Flatten an array of any shape, such as (3, 1, 1), to a list. Other values are kept."""
    if not hasattr(values, "shape"):
        return values
    return host_floats(name, detached(name, values)).ravel().tolist()


def _box_tables(entries: Sequence[Any]) -> list[Any]:
    tables = [host_floats("boxes", on_host("boxes", it)) for it in entries]
    for table in tables:
        if table.size and (table.ndim > 2 or table.shape[-1:] != (4,)):
            raise ValueError(f"boxes has an entry of the shape {table.shape}; give (4,) or (K, 4)")
    return [it if it.size else it.reshape(0, 4) for it in tables]


def _warn_of_units(mean: Any, std: Any, source_type: str, result_type: str) -> None:
    if "int" in result_type:
        message = f"mean and std are ignored for dtype={result_type!r}; ask for floats"
    elif "int" in source_type and max(_largest(mean), _largest(std)) > 2:
        message = (
            f"mean={mean} and std={std} look like levels, but {source_type} is scaled to 0..1 "
            "first; divide both by white, such as 255"
        )
    else:
        return
    warn_caller(message)


def _largest(values: Any) -> Any:
    return max(values) if isinstance(values, _SEQUENCES) else values or 0


def _work_for_files(device: Any, out: Any, stream: Any, shape: tuple[int, ...], dtype: str) -> Work:
    """Start the work from the result, since files have no array to give the device and the kind."""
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
    return images if device is None else _taken_by(device_of(device), images)


def _taken_by(place: Device, images: Any) -> Any:
    if not isinstance(images, _SEQUENCES):
        return place.take(images)
    taken = [_taken_by(place, it) for it in images]
    return tuple(taken) if isinstance(images, tuple) else taken


def _gather(
    images: Any, source: Any, layout: Layout | None, out: Any, stream: Any
) -> tuple[Work, list[Any], bool]:
    """Return the work, its images or their planes, and whether the result gets a batch axis."""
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
