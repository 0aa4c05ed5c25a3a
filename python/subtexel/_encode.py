"""From images to files."""

import os
from collections.abc import Sequence
from typing import Any

from subtexel import _native
from subtexel._files import Metadata
from subtexel._libraries import library_of
from subtexel._names import Subsampling
from subtexel._native import Call, Work, axes_of
from subtexel._runtime import use_threads
from subtexel._sources import file_name
from subtexel._types import Layout


class HostImage:
    """One image on the host that is to be written. `images` is valid only while this lives."""

    def __init__(self, name: str, image: Any) -> None:
        self._array = array = library_of(name, image).describe(name, image, None)
        if array.gpu is not None:
            raise ValueError(f"{name} is on GPU {array.gpu}; copy it to the host to write it")
        axes = axes_of(name, array, None)
        _refuse_batch(name, array, axes)
        self.images = array.images(axes)


def _refuse_batch(name: str, array: _native.Array, axes: str) -> None:
    if "n" in axes:
        raise ValueError(f"{name} is a batch, of the shape {array.shape}; write one at a time")


def _options(
    metadata: Metadata | None,
    quality: int,
    subsampling: Subsampling | None,
    background: float | Sequence[float] | None,
) -> _native.WriteOptions:
    if metadata is not None and not isinstance(metadata, Metadata):
        raise TypeError(f"metadata is a {type(metadata).__name__}; give read_metadata's result")
    given = [] if metadata is None else [metadata]
    return _native.WriteOptions(
        given, quality=quality, subsampling=subsampling, background=background
    )


def write(
    path: str | os.PathLike[str],
    image: Any,
    *,
    quality: int = 90,
    subsampling: Subsampling | None = None,
    metadata: Metadata | None = None,
    background: float | Sequence[float] | None = None,
    layout: Layout | None = None,
    stream: Any = None,
) -> None:
    """Store an image, from the host or a GPU, in the format that the path's extension names.

    A file is replaced whole or not at all. A type that the format cannot hold is scaled to one that
    it can, with floats in 0..1. Values that this clips give a warning, and so do metadata and bands
    that the format has no place for.

    Args:
        quality: It runs from 1 to 100, for JPEG, WebP and AVIF. In the last two, 100 is lossless.
        subsampling: This sets the resolution of a JPEG's or an AVIF's chroma. By default it is
            "4:2:0" below a quality of 90, and "4:4:4" from there on.
        metadata: Give what `read_metadata` returned. Its profile, EXIF and XMP data, resolution,
            bands and palette are stored, with the image's own size and orientation.
        background: If the image has alpha and the format does not, the image is laid over this
            grey or (R, G, B), which is in the image's units.
        layout, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> stx.write("depth.png", np.array([[0, 40000]], np.uint16))
        >>> stx.read("depth.png").tolist()
        [[0, 40000]]
    """
    name = file_name(path)
    options = _options(metadata, quality, subsampling, background)
    call = Call(image, layout, None, stream)
    _refuse_batch("image", call.array, call.axes)
    _native.write(call, name, call.source, options)


def encode(
    image: Any,
    format: str,
    *,
    quality: int = 90,
    subsampling: Subsampling | None = None,
    metadata: Metadata | Sequence[Metadata | None] | None = None,
    background: float | Sequence[float] | None = None,
    layout: Layout | None = None,
    stream: Any = None,
) -> Any:
    """Return the bytes that `write` would store. A batch or a list of images gives a list of them.

    A GPU encodes its own images as JPEG, and gives the same file as the CPU. For any other format
    they are copied to the host. The call waits for its stream. The options are those of `write`.

    Args:
        format: Give "jpeg", "png", "tiff", "webp", "avif", "pnm" or "pfm", or an extension of one.
        metadata: A list of these has an entry for each image.

    Example:
        >>> file = stx.encode(np.zeros((8, 8, 3), np.uint8), "png")
        >>> file[1:4], stx.read(file).shape
        (b'PNG', (8, 8, 3))
    """
    each: Any = metadata if isinstance(metadata, list | tuple) else [metadata]
    options = [_options(it, quality, subsampling, background) for it in each]
    if isinstance(image, list | tuple):
        if not image:
            return []
        work = Work("images[0]", image[0], None, stream)
        images, is_single = work.each_image(image, layout), False
    else:
        work = call = Call(image, layout, None, stream)
        images, is_single = call.source, "n" not in call.axes
    use_threads(work.context)
    files = _native.encode(work, images, options, format=format)
    return files[0] if is_single else files
