"""Canny's edges against OpenCV, and labels and their measures against SciPy."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

import subtexel as stx
from references import assert_same, noise, scenes

pytestmark = pytest.mark.filterwarnings("error")


def scipy_labels(mask, connectivity=8):
    return ndimage.label(mask, np.ones((3, 3)) if connectivity == 8 else None)[0]


@pytest.mark.parametrize("l2", [False, True])
@pytest.mark.parametrize(("size", "gain"), [(3, 1), (5, 12), (7, 150)])
def test_canny_is_opencvs(place, photo, size, gain, l2):
    for index, image in enumerate([*scenes(photo, 16), *scenes(photo, 8, "rgb")]):
        low, high = (gain * it for it in [(10, 30), (100, 200), (7.3, 51.9), (0, 0)][index % 4])
        expected = cv2.Canny(image, low, high, apertureSize=size, L2gradient=l2)
        assert_same(place.get(stx.canny(place.put(image), low, high, size=size, l2=l2)), expected)


@pytest.mark.parametrize("dtype", ["uint16", "int16", "float16", "float32"])
def test_canny_finds_the_same_edges_in_deeper_types(photo, dtype):
    image = stx.read(photo, target="gray")[500:800, 300:700]
    expected = stx.canny(image, 10, 30)
    assert expected.any()
    assert_same(stx.canny(image.astype(dtype) * 8, 80, 240), expected)


def test_canny_has_one_channel():
    batch = noise((2, 20, 30, 3))
    edges = stx.canny(batch, 300, 700)
    assert edges.shape == (2, 20, 30, 1)
    assert_same(stx.canny(batch[1], 300, 700), edges[1, ..., 0])
    assert_same(stx.canny(batch[1].transpose(2, 0, 1), 300, 700, layout="chw"), edges[1, ..., 0])


@pytest.mark.parametrize("connectivity", [4, 8])
def test_labels_and_regions_are_scipys(place, photo, connectivity):
    for image in scenes(photo, 20):
        mask = image > np.median(image)
        labels = stx.label(place.put(mask), connectivity=connectivity)
        expected = scipy_labels(mask, connectivity)
        assert_same(place.get(labels), expected)
        area, box, centroid = map(place.get, stx.regions(labels))
        assert_same(area, np.bincount(expected.ravel())[1:])
        slices = ndimage.find_objects(expected)
        assert box.tolist() == [[x.start, y.start, x.stop, y.stop] for y, x in slices]
        centres = ndimage.center_of_mass(mask, expected, np.arange(len(area)) + 1)
        np.testing.assert_allclose(centroid, np.reshape(centres, (-1, 2))[:, ::-1], rtol=1e-12)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int64", "float16", "float64", "complex64"])
def test_a_mask_has_any_type(dtype):
    mask = np.array([[1, 0, -1, -0.0, 64]]).astype("int64" if "int" in dtype else "f").astype(dtype)
    assert stx.label(mask).tolist() == [[1, 0, 2, 0, 3]]


def test_a_batch_gives_a_list_of_regions(place):
    masks = np.zeros((2, 4, 5, 1), bool)
    masks[1, 1:3, 2:] = True
    empty, one = stx.regions(stx.label(place.put(masks)))
    assert [place.get(it).shape for it in empty] == [(0,), (0, 4), (0, 2)]
    assert place.get(one.box).tolist() == [[2, 1, 5, 3]]
    assert place.get(one.centroid).tolist() == [[3, 1.5]]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda it: stx.canny(it, 9, 3), ValueError, "low=9 and high=3 .* give 0 <= low <= high"),
        (lambda it: stx.canny(it, 1, 2, size=4), ValueError, "size=4 .* give 3, 5 or 7"),
        (lambda it: stx.label(it), ValueError, "mask has 3 channels; give one"),
        (lambda it: stx.label(it[..., 0], connectivity=6), ValueError, "=6 .* give 4 or 8"),
        (lambda it: stx.regions(it[..., 0] / 2), TypeError, "float64; give integers"),
        (lambda it: stx.regions(np.array([[2**40]])), ValueError, "or more.* from 1"),
    ],
)
def test_errors_name_the_value_and_the_remedy(call, error, message):
    with pytest.raises(error, match=message):
        call(noise((8, 9, 3)))
