"""Matching a rectified pair."""

from typing import Any

from subtexel import _native
from subtexel._names import Cost, Method, Quality
from subtexel._native import Call
from subtexel._types import Layout


class _Pair(Call):
    def __init__(self, left: Any, right: Any, layout: Layout | None, out: Any, stream: Any) -> None:
        super().__init__(left, layout, out, stream, "left")
        array = self.parameter("right", right)
        if array.shape != self.array.shape:
            raise ValueError(
                f"left has the shape {self.array.shape}, but right has {array.shape}; give a "
                "rectified pair of one size"
            )
        self.right = array.images(self.axes)

    def floats(self, axes: str, channels: int = 1) -> _native.Images:
        lengths = dict(zip(self.axes, self.array.shape, strict=True), c=channels)
        return self.result(tuple(lengths[axis] for axis in axes), "float32").images(axes)


def match(
    left: Any,
    right: Any,
    *,
    num_disparities: int = 128,
    min_disparity: int = 0,
    method: Method = "sgm",
    quality: Quality = "balanced",
    window: int | None = None,
    fill_holes: bool = False,
    p1: int = 20,
    p2: int = 140,
    uniqueness: int = 5,
    max_lr_difference: int | None = 1,
    speckle_size: int = 60,
    speckle_range: float = 1,
    subpixel: bool = True,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """The (H, W) float32 disparities of a grey or RGB pair, with NaN where they are unknown.

    The left pixel x lies at x - d in the right image. A batch gives a batch with one channel.

    Args:
        num_disparities: 1 to 1024, from `min_disparity` on.
        method: Semi-global matching, or sums of absolute differences over a window.
        quality: "fast" leaves out one of sgm's four paths; "best" adds a colour-weighted median.
        window: An odd side up to 63: of bm's sums (9), or of what sgm's census spans (5).
        fill_holes: An unknown pixel takes the smaller of the nearest known ones in its row.
        p1, p2: sgm's penalties for a step of one disparity and for a larger one; p1 <= p2 <= 191.
        uniqueness: By how many percent a match must beat all but its neighbours; 0 accepts any.
        max_lr_difference: How far the right view's disparity may differ; None accepts any.
        speckle_size: Regions of up to this many pixels become unknown.
        speckle_range: Neighbours are in one region if their disparities differ by no more.
    """
    pair = _Pair(left, right, layout, out, stream)
    target = pair.floats(pair.axes if "n" in pair.axes else "hw")
    _native.match(
        pair,
        pair.right,
        target,
        num_disparities=num_disparities,
        min_disparity=min_disparity,
        method=method,
        quality=quality,
        window=window,
        fill_holes=fill_holes,
        p1=p1,
        p2=p2,
        uniqueness=uniqueness,
        max_lr_difference=max_lr_difference,
        speckle_size=speckle_size,
        speckle_range=speckle_range,
        subpixel=subpixel,
    )
    return pair.finish()


def cost_volume(
    left: Any,
    right: Any,
    *,
    num_disparities: int,
    min_disparity: int = 0,
    cost: Cost = "ad",
    window: int = 1,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """The (D, H, W) float32 costs of each left pixel x at each right pixel x - d.

    Costs are summed over the channels and over an odd `window`, and all borders replicate. A batch
    gives (N, D, H, W).

    Args:
        cost: The absolute or the squared difference, or the Hamming distance of a 5x5 census.
    """
    pair = _Pair(left, right, layout, out, stream)
    depth = _native.volume_depth(num_disparities=num_disparities)
    target = pair.floats("nchw" if "n" in pair.axes else "chw", depth)
    _native.cost_volume(
        pair, pair.right, target, min_disparity=min_disparity, cost=cost, window=window
    )
    return pair.finish()
