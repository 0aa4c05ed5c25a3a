"""Histograms against NumPy, and thresholds and CLAHE against OpenCV."""

import cv2
import numpy as np
import pytest

import subtexel as stx
from references import TYPES, assert_same, assert_within, full_scale, noise, scenes

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("dtype", [*TYPES, "int16"])
@pytest.mark.parametrize("bins", [1, 10, 256, 1000])
def test_a_histogram_is_numpys(place, dtype, bins):
    image = noise((33, 47, 3), dtype)
    image[0, :2] = [[0], [full_scale(dtype)]]
    mask = noise((33, 47), seed=1) > 100
    whole = (np.iinfo(dtype).min, np.iinfo(dtype).max + 1) if "int" in dtype else (0, 1)
    for span in (None, (0.1 * full_scale(dtype), 0.8 * full_scale(dtype)), (-3, 100)):
        for chosen in (None, mask):
            values = (image.reshape(-1, 3) if chosen is None else image[chosen]).astype(float)
            expected = [np.histogram(it, bins, span or whole)[0] for it in values.T]
            given = None if chosen is None else place.put(chosen)
            counts = stx.histogram(place.put(image), bins=bins, range=span, mask=given)
            assert_same(place.get(counts), np.array(expected, np.int64))


def test_a_histograms_axes_follow_the_images():
    batch = noise((2, 9, 7, 3))
    masks = noise((2, 9, 7, 1), seed=1) > 100
    counts = stx.histogram(batch, mask=masks)
    assert counts.shape == (2, 3, 256)
    assert_same(counts[1], stx.histogram(batch[1], mask=masks[1]))
    assert_same(counts[1, 2], stx.histogram(batch[1, ..., 2], mask=masks[1, ..., 0]))
    assert_same(
        stx.histogram(batch.transpose(0, 3, 1, 2).copy(), layout="chw"), stx.histogram(batch)
    )
    assert_same(stx.histogram(batch, mask=masks[1])[1], counts[1])


def test_a_histogram_passes_over_what_is_not_finite():
    image = np.array([[np.nan, np.inf, -np.inf, 0.25, 1]], np.float32)
    assert stx.histogram(image, bins=2).tolist() == [1, 1]


@pytest.mark.parametrize("invert", [False, True])
def test_thresholds_are_opencvs(place, photo, invert):
    kind = cv2.THRESH_BINARY_INV if invert else cv2.THRESH_BINARY
    for index, image in enumerate(scenes(photo, 40)):
        given = place.put(image)
        level = [100, 99.7, -1, 255, 300, 0][index % 6]
        assert_same(
            place.get(stx.threshold(given, level, invert=invert)),
            cv2.threshold(image, level, 255, kind)[1],
        )
        assert_same(
            place.get(stx.threshold(given, "otsu", invert=invert)),
            cv2.threshold(image, 0, 255, kind | cv2.THRESH_OTSU)[1],
        )
        size, offset = [(3, 0), (31, 5), (11, 2.5), (51, -3.5)][index % 4]
        assert_same(
            place.get(stx.threshold_adaptive(given, size, offset, invert=invert)),
            cv2.adaptiveThreshold(image, 255, cv2.ADAPTIVE_THRESH_MEAN_C, kind, size, offset),
        )


@pytest.fixture
def without_ipp():
    """Intel's library, which some builds of OpenCV use, breaks ties in another way."""
    usual = cv2.ipp.useIPP()
    cv2.ipp.setUseIPP(False)
    yield
    cv2.ipp.setUseIPP(usual)


def test_otsu_breaks_ties_as_opencv_does(place, without_ipp):
    for levels in range(1, 30):
        for step in (1, 3, 8):
            image = np.tile(np.arange(levels, dtype=np.uint8) * step + 7, (3, 1))
            expected = cv2.threshold(image, 0, 255, cv2.THRESH_OTSU)[1]
            assert_same(place.get(stx.threshold(place.put(image), "otsu")), expected)


@pytest.mark.parametrize("dtype", ["uint16", "int16", "float16", "float32"])
def test_otsu_divides_two_close_classes_of_any_type(place, dtype):
    is_light = noise((40, 50)) > 150
    image = (1000 + 40 * is_light + noise((40, 50), seed=1) % 16).astype(dtype)
    if "float" in dtype:
        image[0, :3], is_light[0, :3] = (np.nan, np.inf, -np.inf), (False, True, False)
    assert_same(place.get(stx.threshold(place.put(image), "otsu")), is_light.astype(np.uint8) * 255)


def test_otsu_of_16_bits_is_opencvs(photo):
    image = stx.read(photo, target="gray")[::3, ::3].astype(np.uint16) * 16 + noise((471, 471)) % 16
    level = cv2.threshold(image, 0, 1, cv2.THRESH_OTSU)[0]
    assert_same(stx.threshold(image, "otsu"), (image > level).astype(np.uint8) * 255)


def test_each_image_and_channel_has_its_own_otsu_level_and_curves():
    batch = noise((2, 20, 30, 3)) // np.array([1, 2, 5], np.uint8)
    batch[1] //= 3
    for function in (lambda it: stx.threshold(it, "otsu"), stx.clahe):
        assert_same(function(batch)[1, ..., 2], function(batch[1, ..., 2]))


@pytest.mark.parametrize("dtype", ["uint16", "float32"])
def test_deeper_thresholds_compare_in_the_images_units(dtype):
    image = noise((30, 40), dtype)
    level = 0.4 * full_scale(dtype)
    assert_same(stx.threshold(image, level), (image > level).astype(np.uint8) * 255)
    above = image - stx.box_blur(image, 5, border="replicate").astype(np.float32) > -level / 4
    assert_same(stx.threshold_adaptive(image, 5, level / 4), above.astype(np.uint8) * 255)


def test_clahe_is_opencvs(place, photo):
    for index, image in enumerate(scenes(photo, 40)):
        clip, tiles = [(2, (8, 8)), (40, (3, 5)), (0, (2, 1)), (0.5, (4, 7))][index % 4]
        if index % 3 == 0:
            image = np.tile(image[:20, :20], tiles[::-1])
        if index % 10 == 1:
            image = image.astype(np.uint16) * 250
        result = place.get(stx.clahe(place.put(image), clip=clip, tiles=tiles))
        assert_within(result, cv2.createCLAHE(clip, tiles).apply(image), 1)


def test_clahe_of_floats_is_that_of_their_16_bit_levels():
    levels = noise((40, 30), "uint16")
    result = stx.clahe((levels / 65535).astype(np.float32), tiles=2)
    assert_within(result, stx.clahe(levels, tiles=2) / 65535, 1e-7)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda it: stx.histogram(it, bins=0), ValueError, "bins=0 .* give 1 to 65536"),
        (lambda it: stx.histogram(it, range=(5, 5)), ValueError, r"range=\(5, 5\) .* give two"),
        (lambda it: stx.histogram(it, mask=it[:3]), ValueError, "mask is 9x3 .* one size"),
        (lambda it: stx.threshold(it, "mean"), ValueError, "level='mean' .* or 'otsu'"),
        (lambda it: stx.threshold(it, np.nan), ValueError, "level=nan; give a number"),
        (lambda it: stx.threshold_adaptive(it, 4, 0), ValueError, "size=4 .* give odd"),
        (lambda it: stx.threshold_adaptive(it, 3, np.inf), ValueError, "offset=inf .* finite"),
        (lambda it: stx.clahe(it, clip=-1), ValueError, "clip=-1 .* 0 for no limit"),
        (lambda it: stx.clahe(it, tiles=(0, 8)), ValueError, "tiles=0 .* give 1 to"),
        (lambda it: stx.clahe(it.astype("uint16"), tiles=99), ValueError, "at most 4096 in all"),
        (lambda it: stx.clahe(it.astype("int16")), TypeError, "int16 .* use one of"),
    ],
)
def test_errors_name_the_value_and_the_remedy(call, error, message):
    with pytest.raises(error, match=message):
        call(noise((8, 9)))
