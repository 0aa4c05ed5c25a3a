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
    """Count each channel's values in bins of equal width, as int64.

    The result is (bins,) for (H, W), (C, bins) for an image with channels, and (N, C, bins) for a
    batch. As in NumPy, a bin holds its lower edge, and the last one holds its upper edge too.

    Args:
        range: These are the outer edges of the bins. By default they hold all levels of an integer
            type, or 0..1 for floats.
        mask: Only the pixels where this is not zero are counted. It may have any type, and a batch
            may have one for each image.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> stx.histogram(np.array([[0, 10, 70, 255]], np.uint8), bins=4).tolist()
        [2, 1, 0, 1]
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
        level: Give a number in the image's units, or "otsu" for the level that best divides the
            image's histogram in two.
        invert: This exchanges 0 and 255.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> stx.threshold(np.array([[10, 20, 90, 100]], np.uint8), "otsu").tolist()
        [[0, 0, 255, 255]]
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
    """Make a mask as `threshold` does, but with a level that follows uneven light.

    Each pixel's level is the mean of the window around it, less `offset`. `size` is the window's
    odd side, or its (width, height). The image's border is replicated.

    Example:
        Both marks are found, though the second is brighter than the paper around the first.

        >>> page = np.array([[100, 60, 110, 120, 130, 140, 150, 115, 160]], np.uint8)
        >>> stx.threshold_adaptive(page, 3, 10, invert=True).tolist()
        [[0, 255, 0, 0, 0, 0, 0, 255, 0]]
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
        image: It holds uint8, uint16, or floats in 0..1. Each channel is treated by itself, so for
            a colour image give the first channel of its "lab".
        clip: A level counts at most this many times the mean count. 0 means no limit.
        tiles: The image is divided into this many tiles, as (across, down).
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> faint = np.array([[100, 101, 102, 103]], np.uint8)
        >>> stx.clahe(faint, clip=0, tiles=1).tolist()
        [[64, 128, 191, 255]]
    """
    call = Call(image, layout, out, stream)
    _native.clahe(call, clip=clip, tiles=tiles)
    return call.finish()
