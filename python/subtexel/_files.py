"""From image files to arrays."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypedDict, overload

from numpy.typing import NDArray

from subtexel import _native
from subtexel._libraries.devices import device_of
from subtexel._names import Color, Damaged, Palette, PixelFormat
from subtexel._runtime import use_threads
from subtexel._sources import (
    NativeSource,
    OnError,
    Source,
    check_on_error,
    native_source,
    native_sources,
    report_failures,
)
from subtexel._types import type_name


@dataclass(frozen=True, kw_only=True)
class Metadata:
    """Describes the pixels that `read` gives by default.

    Attributes:
        format: "jpeg", "png", "tiff", "webp", "avif", "heic", "gif", "bmp", "pnm" or "pfm".
        width, height: When upright.
        dtype, depth: The element type, and its bits.
        orientation: Of the stored pixels, as EXIF numbers it: 1 (upright) to 8.
        icc_profile: The file's own, or one that is made from whatever else describes its colours.
            None means sRGB.
        exif: From the TIFF header on.
        pages: How many pages or frames the file has.
        resolution: Dots per inch, across and down.
        extra_bands: How many of the last channels are neither colour nor alpha.
        no_data: The value of a GeoTIFF's holes.
        palette: With `palette="indices"`, the (R, G, B, A) that each index stands for.
    """

    format: str
    width: int
    height: int
    channels: int
    dtype: str
    depth: int
    orientation: int
    icc_profile: bytes | None = field(repr=False)
    exif: bytes | None = field(repr=False)
    pages: int = 1
    resolution: tuple[float, float] | None = None
    xmp: bytes | None = field(default=None, repr=False)
    extra_bands: int = 0
    no_data: float | None = None
    palette: tuple[tuple[int, int, int, int], ...] | None = field(default=None, repr=False)


class DecodeCounts(TypedDict):
    on_gpu: int
    on_cpu: int


def read_options(
    *,
    orient: bool,
    color: Color = "keep",
    max_pixels: int = _native.MAX_PIXELS,
    draft: int | None = None,
    target: PixelFormat | None = None,
    dtype: Any = None,
    page: int = 0,
    palette: Palette = "colors",
    damaged: Damaged = "refuse",
) -> _native.ReadOptions:
    return _native.ReadOptions(
        orient=orient,
        color=color,
        max_pixels=max_pixels,
        draft=draft,
        target=target,
        dtype=None if dtype is None else type_name(dtype),
        page=page,
        palette=palette,
        damaged=damaged,
    )


@overload
def read(
    path_or_bytes: Source,
    *,
    orient: bool = ...,
    color: Color = ...,
    max_pixels: int = ...,
    draft: int | None = ...,
    target: PixelFormat | None = ...,
    dtype: Any = ...,
    device: None = None,
    page: int = ...,
    palette: Palette = ...,
    damaged: Damaged = ...,
) -> NDArray[Any]: ...
@overload
def read(
    path_or_bytes: Source,
    *,
    orient: bool = ...,
    color: Color = ...,
    max_pixels: int = ...,
    draft: int | None = ...,
    target: PixelFormat | None = ...,
    dtype: Any = ...,
    device: object,
    page: int = ...,
    palette: Palette = ...,
    damaged: Damaged = ...,
) -> Any: ...
def read(
    path_or_bytes: Source,
    *,
    orient: bool = True,
    color: Color = "keep",
    max_pixels: int = _native.MAX_PIXELS,
    draft: int | None = None,
    target: PixelFormat | None = None,
    dtype: Any = None,
    device: object = None,
    page: int = 0,
    palette: Palette = "colors",
    damaged: Damaged = "refuse",
) -> Any:
    """Decode an image into (H, W) or (H, W, C), by default in RGB order and the file's own depth.

    It may be JPEG, PNG, TIFF, WebP, AVIF, HEIC, GIF, BMP, PNM or PFM.

    Args:
        path_or_bytes: A path, a binary file object, or any buffer of bytes.
        orient: Turn the image upright, as its EXIF data says.
        color: "keep" gives the stored values; "srgb" converts through the file's profile. CMYK
            always becomes RGB.
        max_pixels: A larger image is refused from its header, and so is one of more than 16 times
            as many bytes.
        draft: Decode a JPEG at 1/8, 1/4 or 1/2 of its size, the smallest whose shorter side still
            has this many pixels. Sides round up. Give twice the size that you will shrink it to.
        target: The channels, as Pillow's `convert` makes them.
        dtype: The type, onto whose full range the file's is mapped. Floats have 0..1.
        device: None gives a NumPy array, a `torch.device` a tensor, and a `cupy.cuda.Device` a CuPy
            array. "cuda" or "cuda:1" means torch if it is installed, and else CuPy. A GPU decodes
            baseline JPEGs itself, with the same pixels as the CPU.
        page: The page, or the frame of an animation as it is shown.
        palette: "indices" gives the numbers that a file with a palette stores, as a segmentation
            mask needs.
        damaged: "recover" gives what can be decoded of a cut or damaged file, with the rest
            mid-grey or blank, and a warning.
    """
    options = read_options(
        orient=orient,
        color=color,
        max_pixels=max_pixels,
        draft=draft,
        target=target,
        dtype=dtype,
        page=page,
        palette=palette,
        damaged=damaged,
    )
    if device is None:
        return _on_one_file(_native.read, path_or_bytes, options)
    return _read_files([native_source("path_or_bytes", path_or_bytes)], options, device, None)[0]


def _on_one_file(
    function: Callable[[list[Any], _native.ReadOptions], tuple[Any, list[Any]]],
    path_or_bytes: Source,
    options: _native.ReadOptions,
) -> Any:
    sources = [native_source("path_or_bytes", path_or_bytes)]
    result, failures = function(sources, options)
    report_failures(sources, failures, None)
    return result


def read_batch(
    sources: Iterable[Source],
    *,
    target: PixelFormat | None = "rgb",
    dtype: Any = "uint8",
    device: object = None,
    orient: bool = True,
    color: Color = "keep",
    max_pixels: int = _native.MAX_PIXELS,
    draft: int | None = None,
    damaged: Damaged = "refuse",
    on_error: OnError | None = None,
) -> list[Any]:
    """Decode files of any formats and sizes into a list of images, much faster than one by one.

    The options are those of `read`, and None for `target` or `dtype` keeps each file's own.

    Args:
        on_error: Is called with (index, error) for each file that fails, in place of raising. That
            file gives None.
    """
    check_on_error(on_error)
    options = read_options(
        orient=orient,
        color=color,
        max_pixels=max_pixels,
        draft=draft,
        target=target,
        dtype=dtype,
        damaged=damaged,
    )
    return _read_files(native_sources("sources", sources), options, device, on_error)


def _read_files(
    sources: list[NativeSource], options: _native.ReadOptions, device: Any, on_error: OnError | None
) -> list[Any]:
    place = device_of(device)
    context = place.context()
    use_threads(context)
    empty = partial(place.library.empty_with_address, context, place.gpu)
    images, failures = _native.read_files(context, sources, options, empty, on_error is not None)
    for index, _, _ in failures:
        images[index] = None
    report_failures(sources, failures, on_error)
    if place.gpu is None:
        return [None if image is None else place.take(image) for image in images]
    return images


def decode_counts() -> DecodeCounts:
    """How many files this process has read onto GPUs, by where they were decoded.

    "on_cpu" counts those that are not baseline JPEGs, and so are decoded first and then uploaded.
    """
    on_gpu, on_cpu = _native.decode_counts()
    return {"on_gpu": on_gpu, "on_cpu": on_cpu}


def read_metadata(path_or_bytes: Source, *, page: int = 0, palette: Palette = "colors") -> Metadata:
    """Describe an image file without decoding its pixels. The options are those of `read`."""
    options = read_options(orient=True, page=page, palette=palette)
    return Metadata(**_on_one_file(_native.read_metadata, path_or_bytes, options))
