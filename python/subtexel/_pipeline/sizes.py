"""How each library chooses the size of a resize, with its own rounding.

Sizes are rows of (width, height). Pickles hold the names in RULES.
"""

from collections.abc import Callable

import numpy as np

from subtexel._pipeline.canvas import Table, size_text


def _sides(sizes: Table) -> tuple[Table, Table]:
    return sizes.min(axis=1), sizes.max(axis=1)


def _oriented(sizes: Table, shorter: Table, longer: Table) -> Table:
    pairs = np.column_stack([shorter, longer])
    return np.where(sizes[:, :1] <= sizes[:, 1:], pairs, pairs[:, ::-1])


def _exactly(sizes: Table, width: int, height: int) -> Table:
    return np.tile((width, height), (len(sizes), 1))


def _shorter_side(sizes: Table, side: int, most: int | None = None) -> Table:
    shorter, longer = _sides(sizes)
    shorter, longer = np.full(len(sizes), side), np.trunc(side * longer / shorter)
    if most is not None:
        shorter = np.where(longer > most, np.trunc(most * side / longer), side)
        longer = np.minimum(longer, most)
    return _oriented(sizes, shorter, longer)


def _longer_side(sizes: Table, side: int) -> Table:
    shorter, longer = _sides(sizes)
    return _oriented(sizes, np.trunc(side * shorter / longer), np.full(len(sizes), side))


def _between_bounds(sizes: Table, side: int, most: int) -> Table:
    """Follow DETR, which finds the longer side from the shorter one before that is rounded."""
    shorter, longer = _sides(sizes)
    exact = np.where(longer / shorter * side > most, most * shorter / longer, side)
    scaled = _oriented(sizes, np.rint(exact), np.trunc(exact * longer / shorter))
    return np.where((np.rint(exact) == shorter)[:, None], sizes, scaled)


def _within(sizes: Table, width: int, height: int) -> Table:
    scaled: Table = np.trunc(sizes * ((width, height) / sizes).min(axis=1, keepdims=True))
    return scaled


def _longer_side_rounded(sizes: Table, side: int) -> Table:
    """Follow SAM, which scales the longer side to `side` and rounds halves up."""
    scaled: Table = np.trunc(sizes * (side / sizes.max(axis=1, keepdims=True)) + 0.5)
    return scaled


def _keeping_ratio(sizes: Table, width: int, height: int, longest: float) -> Table:
    """Follow timm: the image covers the frame at a `longest` of 0, and fits into it at 1."""
    least, most = _sides(sizes / (width, height))
    return np.rint(sizes / (most * longest + least * (1 - longest))[:, None])


def _in_patches(sizes: Table, factor: int, least: int, most: int) -> Table:
    """Follow Qwen2-VL: sides are multiples of `factor`, and the area lies between the bounds."""
    shorter, longer = _sides(sizes)
    if (too_long := longer / shorter > 200).any():
        index = int(too_long.argmax())
        raise ValueError(
            f"image {index} is {size_text(sizes[index])}; this processor takes sides of at most "
            "200 to 1"
        )
    area, nearest = sizes.prod(axis=1, keepdims=True), np.rint(sizes / factor) * factor
    shrunk = np.maximum(np.floor(sizes / np.sqrt(area / most) / factor), 1) * factor
    grown = np.ceil(sizes * np.sqrt(least / area) / factor) * factor
    rounded_area = nearest.prod(axis=1, keepdims=True)
    return np.where(rounded_area > most, shrunk, np.where(rounded_area < least, grown, nearest))


RULES: dict[str, Callable[..., Table]] = {
    "exactly": _exactly,
    "shorter_side": _shorter_side,
    "longer_side": _longer_side,
    "between_bounds": _between_bounds,
    "within": _within,
    "longer_side_rounded": _longer_side_rounded,
    "keeping_ratio": _keeping_ratio,
    "in_patches": _in_patches,
}
