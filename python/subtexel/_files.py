"""Image files."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray

from subtexel import _native
from subtexel._libraries import library_of
from subtexel._names import Color
from subtexel._native import axes_of
from subtexel._types import Layout

PathOrBytes = str | os.PathLike[str] | bytes | bytearray | memoryview
_T = TypeVar("_T")


@dataclass(frozen=True, kw_only=True)
class Metadata:
    """Describes the pixels that `read` gives by default.

    Attributes:
        format: "png", "jpeg", "tiff", "webp", "pnm" or "pfm".
        width, height: When upright.
        dtype, depth: The element type, and its bits.
        orientation: Of the stored pixels, as EXIF numbers it: 1 (upright) to 8.
        exif: From the TIFF header on.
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


def file_name(path: str | os.PathLike[str]) -> str:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path is a {type(path).__name__}; give the path first, as text or a Path")
    name = os.fsdecode(path)
    if "\0" in name:
        raise ValueError(f"path={name!r} has a null character; leave it out")
    return name


class HostImage:
    """One image to write. `images` is valid while this lives."""

    def __init__(self, name: str, image: Any, layout: Layout | None) -> None:
        self._array = array = library_of(name, image).describe(name, image, None)
        if array.gpu is not None:
            raise ValueError(f"{name} is on GPU {array.gpu}; copy it to the host to write it")
        axes = axes_of(name, array, layout)
        if "n" in axes:
            raise ValueError(f"{name} is a batch, of the shape {array.shape}; write one at a time")
        self.images = array.images(axes)


def decode_file(path_or_bytes: PathOrBytes, decoder: Callable[[bytes], _T]) -> _T:
    if isinstance(path_or_bytes, bytes | bytearray | memoryview):
        name, content = "the bytes", bytes(path_or_bytes)
    elif isinstance(path_or_bytes, str | os.PathLike):
        path = os.fsdecode(path_or_bytes)
        name, content = f"'{path}'", Path(path).read_bytes()
    else:
        raise TypeError(
            f"path_or_bytes is a {type(path_or_bytes).__name__}; give a path, or a file's bytes"
        )
    try:
        return decoder(content)
    except OSError as error:
        raise OSError(f"cannot read {name}: {error}") from None


def read(
    path_or_bytes: PathOrBytes,
    *,
    orient: bool = True,
    color: Color = "keep",
    max_pixels: int = _native.MAX_PIXELS,
    draft: int | None = None,
) -> NDArray[Any]:
    """Decode an image into (H, W) or (H, W, C), in RGB order and the file's own depth.

    It may be PNG, JPEG, TIFF, WebP, PNM or PFM. Of several pages or frames, this gives the first.

    Args:
        orient: Turn the image upright, as its EXIF data says.
        color: "keep" gives the stored values; "srgb" converts through the file's profile. CMYK
            always becomes RGB.
        max_pixels: A larger image is refused from its header.
        draft: Decode a JPEG at 1/8, 1/4 or 1/2 of its size, the smallest whose shorter side still
            has this many pixels. Sides round up. Give twice the size that you will shrink it to.
    """
    return decode_file(
        path_or_bytes,
        lambda file: _native.read(
            file, orient=orient, color=color, max_pixels=max_pixels, draft=draft
        ),
    )


def read_metadata(path_or_bytes: PathOrBytes) -> Metadata:
    """Describe an image file without decoding its pixels."""
    return Metadata(**decode_file(path_or_bytes, _native.read_metadata))


def write(
    path: str | os.PathLike[str],
    image: Any,
    *,
    quality: int = 90,
    metadata: Metadata | None = None,
    background: float | Sequence[float] | None = None,
    layout: Layout | None = None,
) -> None:
    """Store a host image in the format that the extension names.

    A file is replaced whole or not at all. A type that the format cannot hold is scaled to one that
    it can, with floats in 0..1.

    Args:
        quality: 1 to 100, for JPEG and WebP; 100 is lossless in WebP.
        metadata: From `read_metadata`. Its profile and EXIF data are stored, with the orientation
            reset.
        background: A grey or (R, G, B) in the image's units, to lay the image over if it has
            alpha and the format does not.
        layout: "chw" if the channels come first.
    """
    name = file_name(path)
    if metadata is not None and not isinstance(metadata, Metadata):
        raise TypeError(f"metadata is a {type(metadata).__name__}; give read_metadata's result")
    pixels = HostImage("image", image, layout)
    profile, exif = (metadata.icc_profile, metadata.exif) if metadata else (None, None)
    _native.write(
        name, pixels.images, profile or b"", exif or b"", quality=quality, background=background
    )
