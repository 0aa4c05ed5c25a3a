"""Labels of any type, signed pixels, and the work that only moves pixels."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import subtexel as stx

LABEL_TYPES = [
    "bool",
    "int8",
    "int16",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float64",
    "complex64",
]
RANDOM = np.random.default_rng(13)
SIGNED = RANDOM.integers(-32768, 32768, (37, 53, 3)).astype(np.int16)


@pytest.mark.parametrize("dtype", LABEL_TYPES)
def test_nearest_keeps_any_element(place, dtype):
    values = np.random.default_rng(1).integers(-(2**62), 2**62, (21, 34))
    labels = values > 0 if dtype == "bool" else values.astype(dtype)
    placed = place.put(labels)
    doubled = place.get(stx.resize(placed, scale=2, filter="nearest"))
    assert_array_equal(doubled, labels.repeat(2, 0).repeat(2, 1), strict=True)
    turned = place.get(stx.rotate(placed, 90, expand=True, filter="nearest"))
    assert_array_equal(turned, np.rot90(labels), strict=True)
    # The indices of the pixels show which ones a warp picks.
    indices = np.arange(labels.size, dtype=np.uint16).reshape(labels.shape)
    picked = stx.rotate(indices, 25, filter="nearest", fill=labels.size)
    warped = place.get(stx.rotate(placed, 25, filter="nearest", fill=1))
    assert_array_equal(warped, np.append(labels, np.ones(1, dtype))[picked], strict=True)


@pytest.mark.parametrize("filter", ["linear", "cubic", "lanczos"])
def test_int16_is_float32_rounded(place, filter):
    for call in (
        lambda image: stx.resize(image, width=70, height=11, filter=filter),
        lambda image: stx.resize(image, width=20, height=11, filter="area"),
        lambda image: stx.rotate(image, 33, filter=filter, fill=-300),
    ):
        expected = np.rint(call(SIGNED.astype(np.float32))).clip(-32768, 32767).astype(np.int16)
        assert_array_equal(place.get(call(place.put(SIGNED))), expected, strict=True)


def test_int16_converts_with_32767_as_white(place):
    def converted(image, source, target, **options):
        return place.get(stx.convert(place.put(image), source, target, **options))

    floats = converted(SIGNED, "rgb", "rgb", dtype="float32")
    assert_array_equal(floats, SIGNED.astype(np.float32) / np.float32(32767))
    assert_array_equal(converted(floats, "rgb", "rgb", dtype="int16"), SIGNED)
    opaque = np.dstack([SIGNED[..., ::-1], np.full(SIGNED.shape[:2], 32767, np.int16)])
    assert_array_equal(converted(SIGNED, "rgb", "bgra"), opaque, strict=True)
    luma = (SIGNED @ np.array([19595, 38470, 7471]) + 2**15) >> 16
    assert_array_equal(converted(SIGNED, "rgb", "gray")[..., 0], luma)
    ends = np.array([[0, 255]], np.uint8)
    assert converted(ends, "gray", "rgba", dtype="int16").tolist() == [
        [[0, 0, 0, 32767], [32767] * 4]
    ]
    assert converted(np.int16([[-5, 32767]]), "gray", "gray", dtype="uint8").tolist() == [[0, 255]]


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_halving_by_area_rounds_ties_to_even(place, channels):
    image = np.random.default_rng(channels).integers(0, 256, (14, 302, channels), np.uint8)
    means = np.rint(image.reshape(7, 2, 151, 2, channels).mean(axis=(1, 3)))
    assert_array_equal(place.get(stx.resize(place.put(image), scale=0.5, filter="area")), means)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda a: stx.resize(a, scale=2), TypeError, "int64 cannot be blended.*'nearest'"),
        (lambda a: stx.rotate(a, 5), TypeError, "int64 cannot be blended"),
        (lambda a: stx.rotate(a, 5, filter="nearest", antialias=True), TypeError, "int64"),
        (lambda a: stx.rotate(a > 0, 5, filter="nearest", fill=2), ValueError, "does not fit bool"),
        (lambda a: stx.rotate(a, 5, filter="nearest", fill=2**63), ValueError, "not fit int64"),
        (lambda _: stx.resize(SIGNED, scale=2, linear_light=True), TypeError, "linear_light"),
        (lambda _: stx.rotate(SIGNED, 5, precision="texture"), TypeError, "texture"),
    ],
)
def test_what_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call(np.ones((4, 4), np.int64))
