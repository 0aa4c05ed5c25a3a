"""Matching a rectified pair."""

from typing import Any, Literal, NamedTuple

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

    def shape_for(self, axes: str, channels: int = 1) -> tuple[int, ...]:
        lengths = dict(zip(self.axes, self.array.shape, strict=True), c=channels)
        return tuple(lengths[axis] for axis in axes)

    def floats(self, axes: str, channels: int = 1) -> _native.Images:
        return self.result(self.shape_for(axes, channels), "float32").images(axes)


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
    mask: Any = None,
    confidence: bool = False,
    white: float | None = None,
    row_offset: float | Literal["auto"] = 0,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Find the disparities of a rectified pair of grey or RGB images.

    A disparity d says that the left image's pixel x lies at x - d in the right image. The result is
    (H, W) float32, with NaN where it is unknown. A batch gives a batch with one channel.

    Args:
        num_disparities, min_disparity: This many disparities are tried, 1 to 1024 of them, from
            `min_disparity` on.
        method: "sgm" is semi-global matching, and "bm" sums absolute differences over a window.
        quality: "fast" leaves out one of sgm's four paths. "best" matches the right view too, and
            adds a colour-weighted median.
        window: This odd side, up to 63 and by default 9, is that of bm's sums or of what sgm's
            census spans.
        fill_holes: Unknown pixels take their disparities from known ones nearby.
        p1, p2: These are sgm's penalties for a step of one disparity and for a larger step. They
            must keep p1 <= p2 <= 191.
        uniqueness: A match must beat all but its neighbours by this many percent. 0 accepts any.
        max_lr_difference: The right view's disparity may differ by this much. None accepts any.
        speckle_size: Regions of up to this many pixels become unknown.
        speckle_range: Neighbours are in one region if their disparities differ by no more.
        subpixel: Disparities are refined to fractions of a pixel, unless this is false.
        mask: Where this is false, the left image is not matched and always stays unknown.
        confidence: The call returns `(disparity, confidence)`, and takes such a pair as `out`. The
            second is uint8. It is 0 where no match passed the checks, and up to 255 where the
            pixels around agree.
        white: This is the value of full brightness. By default it is 255 for uint8, and is found
            from the pair for other types.
        row_offset: The right image shows each point this many rows lower. "auto" measures that.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.
            Here `out` may not overlap the images.

    Example:
        >>> scene = np.random.default_rng(0).integers(0, 256, (40, 85), np.uint8)
        >>> left, right = scene[:, :-5], scene[:, 5:]
        >>> disparity = stx.stereo.match(left, right, num_disparities=16)
        >>> round(float(np.nanmedian(disparity)))
        5
    """
    return match_through(
        None,
        left,
        right,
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
        mask=mask,
        confidence=confidence,
        white=white,
        row_offset=row_offset,
        layout=layout,
        out=out,
        stream=stream,
    )


def match_through(
    rig: _native.Rig | None,
    left: Any,
    right: Any,
    *,
    mask: Any,
    confidence: bool,
    row_offset: Any,
    layout: Layout | None,
    out: Any,
    stream: Any,
    **options: Any,
) -> Any:
    """Run `match`, which must be given every option. With a rig, the pair is rectified first."""
    if row_offset is None or (isinstance(row_offset, str) and row_offset != "auto"):
        raise ValueError(f"row_offset={row_offset!r} is unknown; give a number of rows, or 'auto'")
    out, confidence_out = pair_of_outs(out) if confidence else (out, None)
    pair = _Pair(left, right, layout, out, stream)
    axes = pair.axes if "n" in pair.axes else "hw"
    target = pair.floats(axes)
    confidences = None
    if confidence_out is not None:
        confidences = pair.second_out(confidence_out, pair.shape_for(axes), "uint8").images(axes)
    elif confidence:
        confidences = pair.second_result(pair.shape_for(axes), "uint8").images(axes)
    masks = None if mask is None else pair.images("mask", mask, layout)
    rows = None if isinstance(row_offset, str) else row_offset
    _native.match(pair, pair.right, target, confidences, masks, rig, row_offset=rows, **options)
    return pair.finish()


def pair_of_outs(out: Any) -> tuple[Any, Any]:
    if out is not None and not (isinstance(out, tuple | list) and len(out) == 2):
        raise TypeError(f"out is a {type(out).__name__}; give a pair of arrays")
    first, second = out or (None, None)
    return first, second


class Misalignment(NamedTuple):
    """What `misalignment` found out about a pair."""

    rows: float
    swapped: bool


def misalignment(
    left: Any,
    right: Any,
    *,
    num_disparities: int = 128,
    layout: Layout | None = None,
    stream: Any = None,
) -> Misalignment:
    """Check one pair that should be rectified. On a GPU, this waits for the result.

    The result has two fields. `rows` says how far down the right image lies, and so is what
    `match` needs as `row_offset`. It is NaN if the pair has no texture, or no common offset of
    under 8 rows. `swapped` is true if most disparities are negative, as when the right image is
    given first.

    Args:
        num_disparities: Disparities this far to either side of 0 are tried.
        layout, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> scene = np.random.default_rng(0).integers(0, 256, (102, 205), np.uint8)
        >>> found = stx.stereo.misalignment(scene[2:, :-5], scene[:-2, 5:], num_disparities=16)
        >>> round(found.rows), found.swapped
        (2, False)
    """
    pair = _Pair(left, right, layout, None, stream)
    if "n" in pair.axes and pair.array.shape[0] != 1:
        raise ValueError(f"left is a batch of {pair.array.shape[0]} images; give one pair")
    return Misalignment(*_native.misalignment(pair, pair.right, num_disparities=num_disparities))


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
    """Compare each left pixel x with the right pixel x - d, for each disparity d.

    The result is (D, H, W) float32, or (N, D, H, W) for a batch. Costs are summed over the channels
    and over the window, and all borders replicate.

    Args:
        num_disparities, min_disparity: There are this many disparities, from `min_disparity` on.
        cost: "ad" is the absolute difference, "sd" the squared one, and "census" the Hamming
            distance of a 5x5 census.
        window: This is the window's odd side.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        The bright pixel lies one to the left in the right image, so the disparity 1 costs nothing.

        >>> left, right = np.array([[[0, 0, 9, 0]], [[0, 9, 0, 0]]], np.uint8)
        >>> stx.stereo.cost_volume(left, right, num_disparities=3)[:, 0, 2].tolist()
        [9.0, 0.0, 9.0]
    """
    pair = _Pair(left, right, layout, out, stream)
    depth = _native.volume_depth(num_disparities=num_disparities)
    target = pair.floats("nchw" if "n" in pair.axes else "chw", depth)
    _native.cost_volume(
        pair, pair.right, target, min_disparity=min_disparity, cost=cost, window=window
    )
    return pair.finish()
