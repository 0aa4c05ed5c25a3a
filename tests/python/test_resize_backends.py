"""Every back end against Pillow and against float64."""

import numpy as np
import pytest

from backends import NAMES, resize_on
from references import (
    KERNELS,
    PILLOW_FILTERS,
    assert_same,
    assert_within,
    exact_resize,
    full_scale,
    noise,
    pillow_resize,
    random_jobs,
)

pytestmark = pytest.mark.parametrize("backend", NAMES)

# Half of the last place that is stored, plus float32's error at that scale.
BOUNDS = {"uint8": 0.501, "uint16": 0.55, "float16": 2**-11 + 1e-6, "float32": 1e-6}


@pytest.mark.parametrize("filter", PILLOW_FILTERS)
def test_bytes_are_pillows(backend, filter):
    for image, width, height in random_jobs(300, seed=list(PILLOW_FILTERS).index(filter)):
        expected = pillow_resize(image, width, height, PILLOW_FILTERS[filter])
        assert_same(resize_on(backend, image, width, height, filter), expected)


@pytest.mark.parametrize("filter", PILLOW_FILTERS)
@pytest.mark.parametrize(
    ("shape", "width", "height"),
    [
        ((500, 5, 3), 3, 77),
        ((501, 5, 3), 3, 77),  # from here on, Pillow shrinks the height first
        ((501, 5, 3), 9, 600),
        ((3, 5000, 1), 7, 2),
        ((375, 500, 3), 341, 256),
        ((90, 1283, 4), 2000, 31),
    ],
)
def test_awkward_shapes_are_pillows(backend, filter, shape, width, height):
    image = noise(shape)
    expected = pillow_resize(image, width, height, PILLOW_FILTERS[filter])
    assert_same(resize_on(backend, image, width, height, filter), expected)


def test_area_is_rounded_coverage(backend):
    for image, width, height in random_jobs(200, seed=7):
        expected = exact_resize(image, width, height, "area")
        assert_within(resize_on(backend, image, width, height, "area"), expected, BOUNDS["uint8"])


@pytest.mark.parametrize("dtype", ["uint16", "float16", "float32"])
@pytest.mark.parametrize("filter", ["area", *KERNELS])
def test_deeper_types_follow_float64(backend, dtype, filter):
    for image, width, height in random_jobs(20, seed=8, dtype=dtype):
        expected = exact_resize(image, width, height, filter)
        if dtype == "uint16":
            expected = expected.clip(0, full_scale(dtype))
        assert_within(resize_on(backend, image, width, height, filter), expected, BOUNDS[dtype])


def test_float_box_is_pillows(backend):
    for image, width, height in random_jobs(20, seed=9, dtype="float32"):
        expected = pillow_resize(image, width, height, PILLOW_FILTERS["box"])
        assert_within(resize_on(backend, image, width, height, "box"), expected, BOUNDS["float32"])


def test_nearest_follows_its_formula(backend):
    for image, width, height in random_jobs(60, seed=10):
        rows = (2 * np.arange(height) + 1) * image.shape[0] // (2 * height)
        columns = (2 * np.arange(width) + 1) * image.shape[1] // (2 * width)
        assert_same(resize_on(backend, image, width, height, "nearest"), image[rows][:, columns])
