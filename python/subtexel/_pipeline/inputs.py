"""A pipeline's files or images, as Image.open(file).convert("RGB") would give them."""

import io
from importlib.util import find_spec
from typing import Any

import numpy as np

from subtexel import _native
from subtexel._convert import convert
from subtexel._libraries.devices import device_of, device_under
from subtexel._libraries.host import is_pillow
from subtexel._native import Work
from subtexel._runtime import use_threads
from subtexel._sources import NativeSource, OnError, is_file, native_sources
from subtexel._types import plain_name

# A file without a sound header fails when it is decoded. Until then it needs a size that any crop
# fits into.
_SIDE_OF_A_FAILURE = 2048


def _by_pillow(file: NativeSource, is_ours: bool) -> tuple[bytes, tuple[int, int]] | None:
    """Decode a file with Pillow if its pixels may differ from ours: CMYK, deep, or another format.

    The result is those pixels as a PNM file, and their size. None leaves the file to our reader.
    `is_ours` says that our reader understood its header.
    """
    from PIL import Image

    try:
        with Image.open(file if isinstance(file, str) else io.BytesIO(file)) as image:
            if is_ours and image.format in ("JPEG", "MPO") and image.mode in ("L", "RGB"):
                return None
            pixels = image.convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None  # our own reader gives the pixels, or names the cause
    return b"P6 %d %d 255\n" % pixels.size + pixels.tobytes(), pixels.size


def _as_rgb(index: int, image: Any) -> Any:
    if is_pillow(image):
        return np.asarray(image.convert("RGB"))
    shape = tuple(getattr(image, "shape", ()))
    formats: dict[tuple[int, ...], Any] = {(): "gray", (1,): "gray", (3,): "rgb", (4,): "rgba"}
    if len(shape) < 2 or shape[2:] not in formats:
        raise ValueError(
            f"images[{index}] is a {type(image).__name__} of the shape {shape}; give all files, or "
            "all images of (H, W) or (H, W, C)"
        )
    return image if shape[2:] == (3,) else convert(image, formats[shape[2:]], "rgb")


def _check_type(name: str, image: Any) -> None:
    if plain_name(image.dtype) != "uint8":
        raise TypeError(f"{name} has the type {image.dtype}; give uint8, as Pillow's RGB has")


class Inputs:
    def __init__(self, given: Any, device: Any, on_error: OnError | None) -> None:
        self.on_error = on_error
        self.files: list[NativeSource] | None = None
        rank = len(getattr(given, "shape", ()))
        self.is_single = not isinstance(given, list | tuple) and rank != 4
        entries = [given] if self.is_single else given
        if len(entries) == 0:
            raise ValueError("there are no files or images; give at least one")
        if rank != 4 and is_file(entries[0]):
            self.device = device_of("cpu" if device is None else device)
            self._take_files(native_sources("files", entries))
            return
        self.device = device_under(entries[0]) if device is None else device_of(device)
        if rank == 4 and given.shape[3] == 3:
            _check_type("images", given)
            self._arrays = self.device.take(given)
            self.sizes = np.tile(given.shape[2:0:-1], (len(given), 1))
            return
        self._arrays = [self.device.take(_as_rgb(*it)) for it in enumerate(entries)]
        for index, image in enumerate(self._arrays):
            _check_type(f"images[{index}]", image)
        self.sizes = np.array([image.shape[1::-1] for image in self._arrays])

    def images(self, work: Work) -> _native.Images:
        if isinstance(self._arrays, list):
            return work.each_image(self._arrays, None)
        return work.images("images", self._arrays, None)

    def _take_files(self, files: list[NativeSource]) -> None:
        context = self.device.context()
        use_threads(context)
        found = np.array(_native.survey_files(context, files)).reshape(-1, 3)
        for index in np.flatnonzero(found[:, 2] == 0):
            if find_spec("PIL") and (decoded := _by_pillow(files[index], found[index, 0] > 0)):
                files[index], found[index, :2] = decoded
        self.files, self.sizes = files, np.where(found[:, :2] > 0, found[:, :2], _SIDE_OF_A_FAILURE)
