"""Histograms and thresholds. Each takes an image or a batch, whose channels are independent."""

from collections.abc import Sequence
from typing import Any

from subtexel import _native
from subtexel._native import Call
from subtexel._types import Layout, keeps_kind


@keeps_kind
def histogram(
    image: Any,
    *,
    bins: int = 256,
    range: Sequence[float] | None = None,
    mask: Any = None,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Count the values in bins of equal width, as int64.

    The result is (bins,) for (H, W), (C, bins) for an image with channels, and (N, C, bins) for a
    batch. As in NumPy, a bin holds its lower edge, and the last one its upper edge too.

    Args:
        range: The outer edges. By default they hold all levels of an integer type, or 0..1.
        mask: Of any type. Only pixels where it is not zero count. A batch may have one for each.
    """
    call = Call(image, layout, out, stream)
    masks = [] if mask is None else [call.images("mask", mask, layout)]
    shape = [call.array.shape[call.axes.index(it)] for it in "nc" if it in call.axes]
    counts = call.result([*shape, _native.checked_bins(bins=bins)], "int64")
    _native.histogram(call, counts.images("nhw"[-len(shape) - 1 :]), masks, range=range)
    return call.finish()


@keeps_kind
def threshold(
    image: Any,
    level: float | str,
    *,
    invert: bool = False,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Make a mask of uint8, with 255 where the image is above `level` and 0 elsewhere.

    Args:
        level: In the image's units, or "otsu" for the one that best divides its histogram in two.
        invert: Exchange 0 and 255.
    """
    call = Call(image, layout, out, stream)
    if not isinstance(level, str):
        _native.threshold(call, level=level, invert=invert)
    elif level == "otsu":
        _native.threshold_otsu(call, invert=invert)
    else:
        raise ValueError(f"level={level!r} is unknown; give a number, or 'otsu'")
    return call.finish()


@keeps_kind
def threshold_adaptive(
    image: Any,
    size: int | Sequence[int],
    offset: float,
    *,
    invert: bool = False,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """`threshold` at each window's mean less `offset`, which follows uneven light.

    `size` is odd, or (width, height). The border is replicated.
    """
    call = Call(image, layout, out, stream)
    _native.threshold_adaptive(call, size=size, offset=offset, invert=invert)
    return call.finish()


@keeps_kind
def clahe(
    image: Any,
    *,
    clip: float = 2.0,
    tiles: int | Sequence[int] = (8, 8),
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Raise the local contrast, by contrast-limited adaptive histogram equalisation.

    Args:
        image: Of uint8, uint16, or floats in 0..1. For colour, give the first channel of "lab".
        clip: The most that a level may count, as a multiple of the mean count. 0 means no limit.
        tiles: How many there are, as (across, down).
    """
    call = Call(image, layout, out, stream)
    _native.clahe(call, clip=clip, tiles=tiles)
    return call.finish()
