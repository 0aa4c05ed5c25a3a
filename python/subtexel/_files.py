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
    """What a file's header says, as `read_metadata` returns it and `write` takes it.

    It describes the pixels that `read` gives by default.

    Attributes:
        format: It is "jpeg", "png", "tiff", "webp", "avif", "heic", "gif", "bmp", "pnm" or "pfm".
        width, height, channels: These give the shape of the image once it is upright.
        dtype, depth: These are the type of an element, and its bits.
        orientation: This says how the stored pixels lie, as EXIF numbers it from 1 (upright) to 8.
        icc_profile: This is the file's own profile, or one that is made from whatever else
            describes its colours. None means sRGB.
        exif: These are the EXIF bytes, from the TIFF header on.
        pages: This counts the file's pages or frames.
        resolution: It is in dots per inch, across and down.
        xmp: These are the bytes of the XMP packet.
        extra_bands: This many of the last channels are neither colour nor alpha.
        no_data: This value marks a GeoTIFF's holes.
        palette: With `palette="indices"`, it holds the (R, G, B, A) that each index stands for.

    Example:
        >>> from dataclasses import replace
        >>> image = np.zeros((8, 8), np.uint8)
        >>> plain = stx.read_metadata(stx.encode(image, "tiff"))
        >>> stx.write("scan.tif", image, metadata=replace(plain, resolution=(300, 300)))
        >>> stx.read_metadata("scan.tif").resolution
        (300.0, 300.0)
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
    """Decode an image file into (H, W) or (H, W, C), by default in RGB order and its own depth.

    The file may be JPEG, PNG, TIFF, WebP, AVIF, HEIC, GIF, BMP, PNM or PFM.

    Args:
        path_or_bytes: Give a path, a binary file object, or any buffer of bytes.
        orient: The image is turned upright, as its EXIF data says, unless this is false.
        color: "keep" gives the stored values, and "srgb" converts them through the file's profile.
            CMYK always becomes RGB.
        max_pixels: A larger image is refused from its header, and so is one of more than 16 times
            as many bytes.
        draft: A JPEG is decoded at 1/8, 1/4 or 1/2 of its size, the smallest whose shorter side
            still has this many pixels. Sides round up. Give twice the size that you will shrink
            the image to.
        target: The result gets these channels, as Pillow's `convert` makes them.
        dtype: The result gets this type, onto whose full range the file's is mapped. That range is
            0..1 for floats.
        device: None gives a NumPy array, a `torch.device` a tensor, and a `cupy.cuda.Device` a CuPy
            array. "cuda" or "cuda:1" means torch if it is installed, and else CuPy. A GPU decodes
            baseline JPEGs itself, with the same pixels as the CPU.
        page: This chooses a page, or a frame of an animation as it is shown. The first is 0.
        palette: "indices" gives the numbers that a file with a palette stores, as a segmentation
            mask needs.
        damaged: "recover" gives what can be decoded of a cut or damaged file, with the rest
            mid-grey or blank, and a warning.

    Example:
        >>> stx.write("red.png", np.array([[[255, 0, 0]]], np.uint8))
        >>> stx.read("red.png").tolist()
        [[[255, 0, 0]]]
        >>> stx.read("red.png", target="bgr", dtype="float32").tolist()
        [[[0.0, 0.0, 1.0]]]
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
        on_error: In place of raising, this is called with (index, error) for each file that fails.
            That file gives None.

    Example:
        >>> files = [stx.encode(np.zeros((4, 6), np.uint8), "jpeg"), b"not an image"]
        >>> first, second = stx.read_batch(files, on_error=lambda index, _: print(index, "failed"))
        1 failed
        >>> first.shape, second
        ((4, 6, 3), None)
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
    """Count the files that this process has read onto GPUs, by where they were decoded.

    "on_gpu" counts those that a GPU decoded. "on_cpu" counts those that are not baseline JPEGs, and
    so were decoded by the CPU and then uploaded, which is slower.

    Example:
        A file that stays on the host is in neither count.

        >>> before = stx.decode_counts()
        >>> image = stx.read(stx.encode(np.zeros((8, 8), np.uint8), "jpeg"))
        >>> {where: count - before[where] for where, count in stx.decode_counts().items()}
        {'on_gpu': 0, 'on_cpu': 0}
    """
    on_gpu, on_cpu = _native.decode_counts()
    return {"on_gpu": on_gpu, "on_cpu": on_cpu}


def read_metadata(path_or_bytes: Source, *, page: int = 0, palette: Palette = "colors") -> Metadata:
    """Describe an image file without decoding its pixels. The options are those of `read`.

    Example:
        >>> stx.write("photo.jpg", np.zeros((30, 40, 3), np.uint8))
        >>> metadata = stx.read_metadata("photo.jpg")
        >>> metadata.format, metadata.width, metadata.height, metadata.channels
        ('jpeg', 40, 30, 3)
    """
    options = read_options(orient=True, page=page, palette=palette)
    return Metadata(**_on_one_file(_native.read_metadata, path_or_bytes, options))
