"""Tables to test with, and their results in float64."""

import itertools

import numpy as np

import subtexel as stx
from choices import choices
from references import assert_within, full_scale, noise

FILTERS = choices(stx.apply_lut, "filter")
IMAGE = noise((120, 161, 3))
LEVELS = noise((256, 3), seed=1)
IDENTITY_ROWS = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n"


def identity(size):
    return np.moveaxis(np.indices([size] * 3), 0, -1) / (size - 1)


def rough_cube(size, seed=0):
    return stx.Lut(table_3d=noise((size, size, size, 3), "float32", seed))


def indexed(image, table):
    return table[image, np.arange(table.shape[1])]


def cells(colours, domain, size):
    low, high = np.array(domain)
    position = np.clip((colours - low) / (high - low), 0, 1) * (size - 1)
    corner = np.minimum(position.astype(int), size - 2)
    return corner, position - corner


def reference(image, lut, filter="tetrahedral"):
    """In float64, as weighted sums of a cell's corners. The result is not rounded."""
    scale = full_scale(image.dtype)
    colours = image[..., :3].astype(float) / scale
    if lut.table_1d is not None:
        corner, fraction = cells(colours, lut.domain_1d, len(lut.table_1d))
        below, above = indexed(corner, lut.table_1d), indexed(corner + 1, lut.table_1d)
        colours = (1 - fraction) * below + fraction * above
    if lut.table_3d is not None:
        corner, fraction = cells(colours, lut.domain_3d, len(lut.table_3d))
        colours = 0
        for step in itertools.product([False, True], repeat=3):
            if filter == "linear":
                weight = np.where(step, fraction, 1 - fraction).prod(-1)
            else:
                least_taken = fraction.min(-1, where=step, initial=1)
                most_left = fraction.max(-1, where=np.logical_not(step), initial=0)
                weight = np.maximum(least_taken - most_left, 0)
            points = lut.table_3d[tuple(np.moveaxis(corner + step, -1, 0))]
            colours = colours + weight[..., None] * points
    colours = colours if scale == 1 else np.clip(colours, 0, 1) * scale
    return np.concatenate([colours, image[..., 3:]], -1)


def float_error(lut):
    """The bound of docs/luts.md on the arithmetic, with white as 1."""
    error = 0
    for table, domain in ((lut.table_1d, lut.domain_1d), (lut.table_3d, lut.domain_3d)):
        if table is not None:
            low, high = np.array(domain)
            steps = sum(abs(np.diff(table, axis=axis)).max() for axis in range(table.ndim - 1))
            slope = steps * (len(table) - 1) / (high - low).min()
            error = slope * (error + 2**-21 * abs(np.array(domain)).max())
            error += 2**-21 * abs(table).max()
    return error


def assert_accurate(result, image, lut, filter, expected=None):
    expected = reference(image, lut, filter) if expected is None else expected
    assert result.dtype == image.dtype
    rounding = {"float32": 0, "float16": 2**-11 * abs(expected).max()}.get(image.dtype.name, 0.5)
    if image.dtype == np.uint8 and lut.table_3d is not None:
        rounding += max(1 / 256, abs(lut.table_3d).max() / 128)
    assert_within(result, expected, rounding + float_error(lut) * full_scale(image.dtype))
    if full_scale(image.dtype) > 1:
        assert_within(result, expected, 1)


def apply_on(place, image, lut, **options):
    return place.get(stx.apply_lut(place.put(image), lut, **options))


def assert_same_lut(actual, expected):
    for name in ("table_1d", "table_3d", "domain_1d", "domain_3d"):
        np.testing.assert_array_equal(getattr(actual, name), getattr(expected, name))


def rows_of(cube):
    return "".join(
        f"{r!r} {g!r} {b!r}\n" for r, g, b in cube.swapaxes(0, 2).reshape(-1, 3).tolist()
    )
