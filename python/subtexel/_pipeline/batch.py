"""The pixels of a pipeline's call.

Work is put off so that it can be joined. A crop, a resize, a window and flips become one stage,
which also decodes files and normalises. Neighbouring `augment` steps become another.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from subtexel import _native
from subtexel._filters import gaussian_blur
from subtexel._libraries.devices import Device
from subtexel._names import Border
from subtexel._native import Work
from subtexel._pipeline.canvas import Canvas, Colour, Resampling, Table, size_text, whole_boxes
from subtexel._pipeline.inputs import Inputs
from subtexel._preprocess import options_for_placing
from subtexel._sources import report_failures
from subtexel._warp import warp


class Packed:
    """RGB images, one after the other in a flat array."""

    def __init__(self, device: Device, sizes: Table, dtype: str = "uint8") -> None:
        self.sizes = sizes
        self.array = device.empty((3 * int(sizes.prod(axis=1).sum()),), dtype)

    def images(self, work: Work) -> _native.Images:
        memory = work.parameter("images", self.array)
        return _native.packed_images(memory, self.sizes.astype(np.int32))

    def part(self, first: int, count: int = 1) -> Any:
        """View `count` images of one size, from `first` on, as an (N, H, W, 3) batch."""
        width, height = self.sizes[first].tolist()
        start = 3 * int(self.sizes[:first].prod(axis=1).sum())
        return self.array[start : start + 3 * count * width * height].reshape(-1, height, width, 3)


class Placing:
    """Geometry that waits to be done in one stage, with a row for each image.

    An image is cut to `crops`, resized to `scaled`, put into its frame with its top left corner at
    `corners`, and then flipped.
    """

    def __init__(self, sizes: Table) -> None:
        self.crops, self.scaled, self.corners = whole_boxes(sizes), sizes, np.zeros_like(sizes)
        self.flips = np.zeros(sizes.shape, bool)
        self.resampling: Resampling | None = None
        self.fill: Colour | None = (0, 0, 0)
        self.is_cut = self.is_padded = False

    def table(self) -> Table:
        flips = self.flips[:, :1] + 2 * self.flips[:, 1:]
        return np.concatenate([self.crops, self.scaled, self.corners, flips], 1).astype(np.int32)


class Batch(Canvas):
    def __init__(self, inputs: Inputs) -> None:
        super().__init__(inputs.sizes)
        self.device = inputs.device
        self._source: Inputs | Packed = inputs
        self._placing: Placing | None = Placing(self.sizes)
        self._rows: list[Table] = []
        self._erasures: list[tuple[Table, Colour]] = []

    def resize(self, sizes: Table, resampling: Resampling) -> None:
        placing = self._placing
        # Rounding is not symmetric, so a resize cannot be moved before a flip that precedes it.
        if not placing or placing.resampling or placing.is_padded or placing.flips.any():
            placing = self._new_placing()
        placing.crops = np.concatenate([-placing.corners, self.sizes - placing.corners], axis=1)
        placing.scaled, placing.corners = sizes, np.zeros_like(sizes)
        placing.resampling, placing.is_cut = resampling, False
        super().resize(sizes, resampling)

    def window(self, boxes: Table, fill: Colour | None = (0, 0, 0)) -> None:
        starts, margins = boxes[:, :2], self.sizes - boxes[:, 2:]
        pads = min(starts.min(), margins.min()) < 0
        placing = self._placing
        if not placing or (pads and (placing.is_cut or placing.is_padded)):
            placing = self._new_placing()
        placing.corners = placing.corners - np.where(placing.flips, margins, starts)
        placing.is_cut |= max(starts.max(), margins.max()) > 0
        if pads:
            placing.is_padded, placing.fill = True, fill
        super().window(boxes, fill)

    def flip(self, axis: int, chosen: Table) -> None:
        (self._placing or self._new_placing()).flips[:, axis] ^= chosen

    def extend(self, boxes: Table, border: Border) -> None:
        source = self._settled()
        super().extend(boxes, border)
        shifts = np.tile(np.eye(2, 3), (len(boxes), 1, 1))
        shifts[:, :, 2] = -boxes[:, :2]
        self._by_batches(
            source,
            lambda images, part, out: warp(
                images, shifts[part], filter="nearest", border=border, out=out
            ),
        )

    def blur(self, sigmas: Table, size: tuple[int, ...]) -> None:
        self._by_batches(
            self._settled(),
            lambda images, part, out: gaussian_blur(
                images, sigmas=sigmas[part], size=size, out=out
            ),
        )

    def augment(self, rows: Table, sizes: Table | None = None) -> None:
        if sizes is None and len(rows) == 0:
            return
        if self._placing or sizes is not None:
            self._settled()
        self._rows.append(rows)
        if sizes is not None:
            super().augment(rows, sizes)
            self._settled()

    def erase(self, chosen: Table, boxes: Table, value: Colour) -> None:
        self._erasures.append((np.column_stack([chosen, boxes]).astype(np.int32), value))

    def stacked(self, dtype: str, layout: Any, mean: Colour | None, std: Colour | None) -> Any:
        """Finish the work, and return the images as (N, C, H, W) or (N, H, W, C)."""
        differs = (self.sizes != self.sizes[0]).any(axis=1)
        if differs.any():
            index = int(differs.argmax())
            raise ValueError(
                f"image {index} becomes {size_text(self.sizes[index])}, but image 0 "
                f"{size_text(self.sizes[0])}; they are stacked, so resize or crop them to one size"
            )
        width, height = self.sizes[0].tolist()
        shape = (3, height, width) if layout == "chw" else (height, width, 3)
        result = self.device.empty((len(self.sizes), *shape), dtype)
        placing = self._placing or self._new_placing()
        work = Work("result", result, result, None)
        targets = work.images("result", result, layout)
        self._place(placing, work, targets, mean, std)
        for rows, value in self._erasures:
            _native.fill_rectangles(work, targets, rows, value)
        work.finish()
        return result

    def packed(self, dtype: str, mean: Colour | None, std: Colour | None) -> Packed:
        """Finish the work, and return the images in one flat array, so their sizes may differ."""
        placing = self._placing or self._new_placing()
        return self._write(lambda work, to: self._place(placing, work, to, mean, std), dtype)

    def _new_placing(self) -> Placing:
        self._settled()
        self._placing = Placing(self.sizes)
        return self._placing

    def _settled(self) -> Packed:
        """Do the work that was put off, and return the pixels as they then are."""
        if self._placing:
            self._source = self.packed("uint8", None, None)
        elif self._rows:
            rows, source = np.concatenate(self._rows), self._source
            self._source = self._write(
                lambda work, to: _native.take_steps(work, source.images(work), to, rows)
            )
        self._placing, self._rows = None, []
        assert isinstance(self._source, Packed)
        return self._source

    def _write(self, stage: Callable[[Work, _native.Images], None], dtype: str = "uint8") -> Packed:
        target = Packed(self.device, self.sizes, dtype)
        work = Work("result", target.array, target.array, None)
        stage(work, target.images(work))
        work.finish()
        return target

    def _place(
        self,
        placing: Placing,
        work: Work,
        targets: _native.Images,
        mean: Colour | None,
        std: Colour | None,
    ) -> None:
        # Either filter copies an image that keeps its size, and each is the faster on its device.
        copying = Resampling("nearest" if self.device.gpu is None else "linear", None)
        options = options_for_placing(*(placing.resampling or copying), placing.fill, mean, std)
        source = self._source
        if isinstance(source, Packed) or source.files is None:
            _native.place_images(work, source.images(work), targets, placing.table(), options)
            return
        goes_on = source.on_error is not None
        failures = _native.place_files(
            work, source.files, targets, placing.table(), options, goes_on
        )
        report_failures(source.files, failures, source.on_error)

    def _by_batches(self, source: Packed, operation: Callable[[Any, slice, Any], object]) -> None:
        """Run `operation` once if all images have one size, and otherwise once for each image."""
        self._source = target = Packed(self.device, self.sizes)
        are_alike = all((it.sizes == it.sizes[0]).all() for it in (source, target))
        count = len(self.sizes) if are_alike else 1
        for first in range(0, len(self.sizes), count):
            part = slice(first, first + count)
            operation(source.part(first, count), part, target.part(first, count))
