"""The bilateral filter, footprints and pyramids against OpenCV and float64."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

import subtexel as stx
from references import SCIPY_MODES, TYPES, assert_same, assert_within, full_scale, noise, scenes

pytestmark = pytest.mark.filterwarnings("error")


def plain_bilateral(image, guide, size, sigma_color, sigma_space):
    radius = size // 2
    values, colours = (
        np.lib.stride_tricks.sliding_window_view(
            np.pad(it.astype(float), [(radius, radius)] * 2 + [(0, 0)], "reflect"),
            (size, size),
            (0, 1),
        )
        for it in (image, guide)
    )
    squares = (np.mgrid[:size, :size] - radius) ** 2
    spatial = np.exp(-squares.sum(0) / 2 / sigma_space**2) * (squares.sum(0) <= radius**2)
    distances = abs(colours - guide.astype(float)[..., None, None]).sum(2, keepdims=True)
    weights = spatial * np.exp(-(distances**2) / 2 / sigma_color**2)
    return (weights * values).sum((3, 4)) / weights.sum((3, 4))


def test_bilateral_is_within_a_level_of_opencv(place, photo):
    for index, image in enumerate([*scenes(photo, 9), *scenes(photo, 9, "rgb")]):
        arguments = [(9, 50, 5), (3, 10, 1), (15, 200, 30)][index % 3]
        result = place.get(stx.bilateral(place.put(image), *arguments))
        assert_within(result, cv2.bilateralFilter(image, *arguments), 1)


@pytest.mark.parametrize("dtype", [*TYPES, "int16"])
def test_bilateral_follows_its_guide(place, dtype):
    image, guide = noise((20, 70, 2), dtype), noise((20, 70, 3), seed=1)
    bound = 0.6 if "int" in dtype else {"float16": 3e-4, "float32": 2e-6}[dtype]
    result = stx.bilateral(place.put(image), 7, 90, 2, guide=place.put(guide))
    assert_within(place.get(result), plain_bilateral(image, guide, 7, 90, 2), bound)
    sigma = full_scale(dtype) / 4
    result = stx.bilateral(place.put(image), 7, sigma, 2)
    assert_within(place.get(result), plain_bilateral(image, image, 7, sigma, 2), bound)


def test_one_guide_serves_a_batch_and_each_image_may_have_its_own():
    batch, guides = noise((3, 9, 12, 1)), noise((3, 9, 12, 3), seed=1)[..., ::-1]
    expected = stx.bilateral(batch[2], 5, 60, 2, guide=guides[2])
    assert_same(stx.bilateral(batch, 5, 60, 2, guide=guides)[2], expected)
    assert_same(stx.bilateral(batch, 5, 60, 2, guide=guides[2])[2], expected)


def test_bilateral_keeps_flat_floats_and_what_is_not_finite():
    image = np.full((9, 9), 1234.567, np.float32)
    image[2, 2], image[6, 6], image[2, 6] = np.nan, np.inf, -3e38
    np.testing.assert_array_equal(stx.bilateral(image, 5, 10, 3), image)
    np.testing.assert_array_equal(stx.bilateral(image, 5, 1e-30, 1e-30), image)


@pytest.mark.parametrize(("ours", "theirs"), [(stx.erode, cv2.erode), (stx.dilate, cv2.dilate)])
def test_footprints_are_opencvs(place, photo, ours, theirs):
    for index, image in enumerate([*scenes(photo, 12), *scenes(photo, 4, "rgb")]):
        footprint = [
            cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (15, 15)),
            cv2.getStructuringElement(cv2.MORPH_CROSS, (4, 7)),
            (noise((6, 9), seed=index) > 150).astype(np.uint8),
            np.ones((3, 5), np.uint8),
        ][index % 4]
        result = ours(place.put(image), footprint=footprint)
        assert_same(place.get(result), theirs(image, footprint, borderType=cv2.BORDER_REPLICATE))
        ignored = 255 if ours is stx.erode else 0
        result = ours(place.put(image), footprint=footprint, border="constant", fill=ignored)
        assert_same(place.get(result), theirs(image, footprint))


@pytest.mark.parametrize("border", SCIPY_MODES)
@pytest.mark.parametrize("dtype", ["uint16", "int16", "float16", "float32"])
def test_footprints_take_any_type_and_border(border, dtype):
    image, footprint = noise((23, 31), dtype), noise((5, 8), seed=1) > 100
    expected = ndimage.minimum_filter(
        image.astype(float), footprint=footprint, mode=SCIPY_MODES[border], cval=1
    )
    assert_same(
        stx.erode(image, footprint=footprint, border=border, fill=1), expected.astype(dtype)
    )


def test_a_pyramid_is_opencvs(place, photo):
    for image in [*scenes(photo, 12), *scenes(photo, 6, "rgb"), noise((31, 45), "uint16")]:
        levels = stx.pyramid(place.put(image), 4)
        assert len(levels) == 4
        for level in levels:
            assert_same(place.get(level), image)
            image = cv2.pyrDown(image)


def test_a_pyramid_of_floats_takes_batches_and_out():
    batch = noise((2, 3, 21, 30), "float32")
    out = [np.empty((2, 3, *size), np.float32) for size in [(21, 30), (11, 15)]]
    assert stx.pyramid(batch, 2, layout="chw", out=out)[1] is out[1]
    assert_within(out[1][1, 2], cv2.pyrDown(batch[1, 2]), 2e-7)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda it: stx.bilateral(it, 4, 1, 1), ValueError, "size=4 .* give odd"),
        (lambda it: stx.bilateral(it, 257, 1, 1), ValueError, "size=257 .* 1 to 255"),
        (lambda it: stx.bilateral(it, 3, 0, 1), ValueError, "sigma_color=0 .* above 0"),
        (lambda it: stx.bilateral(it, 3, 1, 1, guide=it[1:]), ValueError, "guide is 9x7"),
        (lambda it: stx.bilateral(it, 3, 1, 1, guide=it, out=it), ValueError, "overlaps the guide"),
        (lambda it: stx.erode(it), TypeError, "either size or footprint"),
        (lambda it: stx.erode(it, 3, footprint=[[1]]), TypeError, "exactly one"),
        (lambda it: stx.dilate(it, footprint=[[0, 0]]), ValueError, "all zero; set at least"),
        (lambda it: stx.dilate(it, footprint=[1, 1]), ValueError, r"shape \(2,\); give rows"),
        (lambda it: stx.dilate(it, footprint=np.ones((1, 1024))), ValueError, "at most 1023"),
        (lambda it: stx.dilate(it, footprint=[[1], [1, 1]]), ValueError, "give them one length"),
        (lambda it: stx.pyramid(it, 0), ValueError, "levels=0 .* give 1 to 25"),
        (lambda it: stx.pyramid(it, 2, out=[it]), ValueError, "one for each level"),
    ],
)
def test_errors_name_the_value_and_the_remedy(call, error, message):
    with pytest.raises(error, match=message):
        call(noise((8, 9)))
