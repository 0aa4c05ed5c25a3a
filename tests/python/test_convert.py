import itertools

import numpy as np
import pytest
from PIL import Image

import subtexel as stx
from references import TYPES, assert_same, assert_within, full_scale, noise

COLOUR_FORMATS = ["rgb", "bgr", "rgba", "bgra"]


@pytest.fixture
def convert(place):
    return lambda image, *formats, **options: place.get(
        stx.convert(place.put(image), *formats, **options)
    )


@pytest.mark.parametrize("dtype", TYPES)
def test_channels_move_by_name(convert, dtype):
    for source, target in itertools.product(COLOUR_FORMATS, repeat=2):
        image = noise((9, 67, len(source)), dtype)
        opaque = np.full((9, 67), full_scale(dtype), dtype)
        planes = [image[..., source.index(name)] if name in source else opaque for name in target]
        assert_same(convert(image, source, target), np.dstack(planes))


def test_grey_is_pillows(convert):
    image = noise((300, 301, 3))
    expected = np.array(Image.fromarray(image).convert("L"))[..., None]
    assert_same(convert(image, "rgb", "gray"), expected)
    assert_same(convert(image[..., ::-1], "bgr", "gray"), expected)


def test_grey_gains_a_channel_axis_where_the_layout_has_it(convert):
    grey = noise((5, 7))
    assert_same(convert(grey, "gray", "gray"), grey)
    assert_same(convert(grey, "gray", "rgba", fill=9), np.dstack([grey] * 3 + [grey * 0 + 9]))
    assert_same(convert(grey, "gray", "rgb", layout="chw"), np.stack([grey] * 3))


def test_grey_may_go_into_an_array_without_a_channel_axis(place):
    image = noise((5, 7, 3))
    out = stx.convert(place.put(image), "rgb", "gray", out=place.put(np.zeros((5, 7), np.uint8)))
    assert_same(place.get(out), np.array(Image.fromarray(image).convert("L")))


@pytest.mark.parametrize(("source", "target"), list(itertools.permutations(TYPES, 2)))
def test_full_range_maps_to_full_range(convert, source, target):
    image = noise((64, 65, 3), source)
    result = convert(image, "rgb", "rgb", dtype=target)
    assert result.dtype == target
    bound = {"uint8": 0.5001, "uint16": 0.51, "float16": 2**-12 + 1e-7, "float32": 1e-7}[target]
    assert_within(result, image.astype(float) / full_scale(source) * full_scale(target), bound)


def test_depth_rounds_to_nearest(convert):
    row = np.array([[0, 255, 256, 32768, 65535]], np.uint16)
    assert convert(row, "gray", "gray", dtype=np.uint8).tolist() == [[0, 1, 1, 128, 255]]


def test_the_type_may_come_from_out_or_from_the_arrays_library(place):
    image = place.put(np.full((2, 2), 255, np.uint8))
    out = place.put(np.zeros((2, 2), np.float32))
    ones = np.ones((2, 2), np.float32)
    assert_same(place.get(stx.convert(image, "gray", "gray", out=out)), ones)
    assert_same(place.get(stx.convert(image, "gray", "gray", dtype=out.dtype)), ones)
