from typing import Any, get_args

from subtexel import _native
from subtexel._names import (
    BitPacking,
    Chroma,
    Demosaic,
    Format,
    PixelFormat,
    Siting,
    YuvMatrix,
    YuvRange,
)
from subtexel._native import Call, Work, axes_of
from subtexel._planes import (
    YUV_FORMATS,
    array_shapes,
    is_in_planes,
    picture_size,
    planes_of,
)
from subtexel._types import FILTER_TYPE_NAMES, Layout, keeps_kind, type_name

_PIXEL_FORMATS = get_args(PixelFormat)


@keeps_kind
def convert(
    image: Any,
    source: Format,
    target: Format,
    *,
    dtype: Any = None,
    fill: float | None = None,
    matrix: YuvMatrix = "bt709",
    range: YuvRange = "limited",
    chroma: Chroma = "nearest",
    bits: int | None = None,
    packing: BitPacking | None = None,
    demosaic: Demosaic = "bilinear",
    siting: Siting = "center",
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Change the pixel format or the type of an image or a batch, on the device that holds it.

    YUV frames are uint8, apart from "p010". A 4:2:0 frame is (H * 3 / 2, W), a 4:2:2 frame is
    (H, W, 2), and "i444" is (H * 3, W). Each may instead be a tuple of planes, (y, uv) or
    (y, u, v), and is returned as one when an odd size needs that. "hsv" and "lab" have OpenCV's
    ranges.

    Args:
        image: Its shape is (H, W), (H, W, C) or (N, H, W, C), and its type is uint8, uint16,
            int16, float16 or float32.
        source: This is the format that the image has.
        target: This is the format of the result. From "rgb" and its like, "gray" keeps the
            channel axis.
        dtype: This is the type of the result, by default that of `out` or of the image. Full range
            maps to full range, which is 0..1 for floats.
        fill: A new alpha channel gets this value, in the result's units. By default it is opaque.
        matrix, range: These describe whichever side is YUV.
        chroma: This says how the chroma of a YUV source is enlarged.
        bits: This says how many bits the sensor fills. With 12, the image's white is 4095.
        packing: The image holds the bytes of rows that pack 10 or 12 bits for each pixel. The
            result is then uint16 by default.
        demosaic: For a Bayer source, "malvar" is sharper and has less false colour.
        siting: This says where chroma lies along a row. "left" is usual in H.264 and HEVC.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.
            Here `out` may be a tuple of planes.

    Example:
        >>> red = np.array([[[255, 0, 0]]], np.uint8)
        >>> stx.convert(red, "rgb", "bgra", dtype="float32").tolist()
        [[[0.0, 0.0, 1.0, 1.0]]]
    """
    options = _native.ConvertOptions(
        source=source,
        target=target,
        fill=fill,
        matrix=matrix,
        range=range,
        chroma=chroma,
        bits=bits,
        packing=packing,
        demosaic=demosaic,
        siting=siting,
    )
    wanted = None if dtype is None else type_name(dtype, FILTER_TYPE_NAMES)
    if packing is not None or source not in _PIXEL_FORMATS or target not in _PIXEL_FORMATS:
        return _convert_frame(image, source, target, wanted, options, layout, out, stream)
    call = Call(image, layout, out, stream)
    result = call.target(channels=options.target_channels, dtype=wanted or call.dtype_of_out())
    _native.convert(call, result, options)
    return call.finish()


def _convert_frame(
    image: Any,
    source: str,
    target: str,
    dtype: str | None,
    options: _native.ConvertOptions,
    layout: Layout | None,
    out: Any,
    stream: Any,
) -> Any:
    """Run `convert` where one side is YUV, Bayer, HSV, Lab or packed, so shapes may differ."""
    from_planes = is_in_planes("image", image, source)
    leader = image[0] if from_planes else image
    outs = out if is_in_planes("out", out, target) else [out]
    works = [Work("image", leader, it, stream) for it in outs]
    work = works[0]
    axes = axes_of("image", work.array, layout)
    sources = planes_of(work, "image", image, layout) if from_planes else [work.array.images(axes)]
    width, height = picture_size(source, sources[0], from_planes)
    shapes = array_shapes(
        target, options.unpacked_width(width), height, options.target_channels, len(works) > 1
    )
    if out is None:
        works += [Work("image", leader, None, stream) for _ in shapes[1:]]
    elif len(works) == 1 and len(shapes) > 1:
        raise ValueError(f"{target} of {width}x{height} is not one array; give out as its planes")
    elif len(shapes) != len(works):
        raise ValueError(f"out has {len(works)} planes; give {len(shapes)} for {target}")
    usual = "uint16" if options.is_packed else work.array.dtype
    if target in YUV_FORMATS:
        usual = "uint16" if target == "p010" else "uint8"
    dtype = dtype or (usual if work.out is None else work.out.dtype)
    batch = work.array.shape[:1] if "n" in axes else ()
    targets = []
    for each, (rows, columns, channels) in zip(works, shapes, strict=True):
        shape: tuple[int, ...] = (rows, columns)
        if each.out is not None:
            shape = each.out.shape  # native code checks it, and accepts any shape that a source has
        elif batch or channels > 1:
            shape = (*batch, channels, *shape) if layout == "chw" else (*batch, *shape, channels)
        result = each.result(shape, dtype)
        targets.append(result.images(axes_of("out", result, layout)))
    _native.convert_planes(work, sources, targets, options)
    results = tuple(each.finish() for each in works)
    return results[0] if len(results) == 1 else (results if out is None else out)
