"""From a finished batch to what the original returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from subtexel import _native
from subtexel._native import Work
from subtexel._pipeline.batch import Batch
from subtexel._pipeline.canvas import Colour, Table, size_text, whole_boxes


@dataclass(frozen=True)
class Ending:
    """How a finished batch is normalised and returned. Pickles hold these fields by name.

    Attributes:
        form: "tensor" returns the batch itself. The others return a processor's dict: "plain" has
            only pixels, "masked" is DETR's, "sized" is SAM's and "patches" is Qwen2-VL's.
        pads: Images are padded on the right and below, to `frame` or else to the largest image.
        patches: It holds the side of a patch, the patches on a side of a merged group, and the
            frames in a patch.
    """

    form: str = "tensor"
    dtype: str = "uint8"
    layout: str = "hwc"
    mean: Colour | None = None
    std: Colour | None = None
    pads: bool = False
    frame: tuple[int, int] | None = None
    patches: tuple[int, ...] = ()

    def result_of(self, batch: Batch, original_sizes: Table) -> Any:
        if self.form == "patches":
            return self._in_patches(batch)
        sizes = batch.sizes
        if self.pads:
            self._pad(batch)
        pixels = batch.stacked(self.dtype, self.layout, self.mean, self.std)
        if self.form == "tensor":
            return pixels
        result = {"pixel_values": pixels}
        if self.form == "masked" and self.pads:
            result["pixel_mask"] = _mask(batch, sizes)
        if self.form == "sized":
            result["original_sizes"] = batch.device.take(original_sizes[:, ::-1].copy())
            result["reshaped_input_sizes"] = batch.device.take(sizes[:, ::-1].copy())
        return result

    def _pad(self, batch: Batch) -> None:
        frame = batch.sizes.max(axis=0) if self.frame is None else np.array(self.frame)
        if (too_large := (batch.sizes > frame).any(axis=1)).any():
            index = int(too_large.argmax())
            raise ValueError(
                f"image {index} becomes {size_text(batch.sizes[index])}, which does not fit the "
                f"processor's pad_size of {size_text(frame)}"
            )
        batch.window(whole_boxes(np.tile(frame, (len(batch.sizes), 1))), None)

    def _in_patches(self, batch: Batch) -> dict[str, Any]:
        """Give each patch a row, group by group. The image is repeated for each frame."""
        side, group, frames = self.patches
        if (batch.sizes % (side * group)).any():
            raise ValueError(f"without do_resize, each side must be a multiple of {side * group}")
        images, grids = batch.packed(self.dtype, self.mean, self.std), batch.sizes // side
        ends = grids.prod(axis=1).cumsum().tolist()
        rows = batch.device.empty((ends[-1], 3 * frames * side * side), self.dtype)
        for index, (across, down) in enumerate((grids // group).tolist()):
            image = images.part(index).reshape(down, group, side, across, group, side, 3, 1)
            reordered = getattr(image, "permute", image.transpose)(0, 3, 1, 4, 6, 7, 2, 5)
            own = rows[ends[index] - across * down * group * group : ends[index]]
            own.reshape(down, across, group, group, 3, frames, side, side)[...] = reordered
        counts = np.column_stack([np.ones(len(grids), int), grids[:, ::-1]])
        return {"pixel_values": rows, "image_grid_thw": batch.device.take(counts)}


def _mask(batch: Batch, sizes: Table) -> Any:
    """Make DETR's mask, which is 1 on each picture and 0 on its padding."""
    width, height = batch.sizes[0].tolist()
    mask = batch.device.empty((len(sizes), height, width, 1), "int64")
    work = Work("mask", mask, mask, None)
    for value, own in enumerate([batch.sizes, sizes]):
        rows = np.column_stack([np.arange(len(own)), whole_boxes(own)]).astype(np.int32)
        _native.fill_rectangles(work, work.images("mask", mask, None), rows, [value])
    return work.finish().reshape(len(sizes), height, width)
