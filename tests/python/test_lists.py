"""Lists of images, and batches with a parameter for each image."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import subtexel as stx

SIZES = [(31, 47), (64, 20), (9, 90), (40, 40), (17, 5)]
SHEAR = [[0.9, 0.2, 1.5], [-0.1, 1.1, 2]]


def noise(*shape, dtype=np.uint8):
    return np.random.default_rng(sum(shape)).integers(0, 200, shape).astype(dtype)


def images_of(*channels, dtype=np.uint8):
    return [noise(*size, *channels, dtype=dtype) for size in SIZES]


@pytest.mark.parametrize("channels", [(), (1,), (3,)])
@pytest.mark.parametrize(
    ("dtype", "filter"), [("uint8", "lanczos"), ("float32", "linear"), ("int64", "nearest")]
)
def test_a_list_gives_its_results_stacked(place, channels, dtype, filter):
    images = images_of(*channels, dtype=dtype)
    placed = [place.put(image) for image in images]
    options = {"width": 24, "height": 18, "filter": filter}
    resized = np.stack([stx.resize(image, **options) for image in images])
    assert_array_equal(place.get(stx.resize(placed, **options)), resized, strict=True)
    out = place.put(np.zeros_like(resized))
    assert stx.resize(tuple(placed), filter=filter, out=out) is out
    assert_array_equal(place.get(out), resized)
    matrices = np.multiply.outer(np.linspace(0.5, 1.5, len(images)), SHEAR)
    warped = [stx.warp(*pair, **options) for pair in zip(images, matrices, strict=True)]
    assert_array_equal(place.get(stx.warp(placed, matrices, **options)), np.stack(warped))


def test_a_list_with_the_channels_first(place):
    images = [noise(3, *size) for size in SIZES]
    options = {"width": 24, "height": 18, "layout": "chw", "fit": "pad", "fill": (1, 2, 3)}
    result = stx.resize([place.put(image) for image in images], **options)
    assert_array_equal(place.get(result), np.stack([stx.resize(it, **options) for it in images]))


def test_each_image_has_its_angle(place):
    batch, angles = noise(4, 20, 30, 3), [0, 90, -17.5, 200]
    expected = np.stack([stx.rotate(*pair) for pair in zip(batch, angles, strict=True)])
    for given in (angles, np.array(angles), place.put(angles)):
        assert_array_equal(place.get(stx.rotate(place.put(batch), given)), expected)
    assert stx.rotate(batch[:2], angles[:2], expand=True).shape == (2, 30, 30, 3)


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_each_image_has_its_sigma(place, dtype):
    batch, sigmas = noise(4, 20, 30, 3, dtype=dtype), [0, 0.4, (2, 1), 12]
    blurred = [stx.gaussian_blur(*pair) for pair in zip(batch[1:], sigmas[1:], strict=True)]
    result = stx.gaussian_blur(place.put(batch), sigmas=sigmas)
    assert_array_equal(place.get(result), np.stack([batch[0], *blurred]))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: stx.resize([], width=4, height=4), ValueError, "empty list"),
        (lambda: stx.resize(images_of(3), width=9), ValueError, r"images\[1\] would become 9x29"),
        (lambda: stx.warp(images_of(3), SHEAR), ValueError, "give both width and height"),
        (
            lambda: stx.resize([noise(4, 4, 3), noise(4, 4)], width=2, height=2),
            ValueError,
            r"images\[1\] has 1 channels",
        ),
        (
            lambda: stx.resize([noise(4, 4), noise(4, 4, dtype="int16")], width=2, height=2),
            TypeError,
            "of int16",
        ),
        (lambda: stx.resize([noise(2, 4, 4, 3)], width=2, height=2), ValueError, "is a batch"),
        (lambda: stx.rotate(noise(3, 4, 4, 1), [1, 2]), ValueError, "2 angles were given for 3"),
        (lambda: stx.gaussian_blur(noise(3, 4, 4, 1), sigmas=[1]), ValueError, "1 entries for 3"),
        (lambda: stx.gaussian_blur(noise(4, 4), sigmas=[-1]), ValueError, r"sigmas\[0\]=-1"),
        (lambda: stx.gaussian_blur(noise(4, 4), 1, sigmas=[1]), TypeError, "exactly one"),
        (lambda: stx.gaussian_blur(noise(4, 4)), TypeError, "exactly one"),
    ],
)
def test_what_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()
