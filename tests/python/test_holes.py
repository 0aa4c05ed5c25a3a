"""`invalid`: holes weigh nothing, and no result leaves the range of the valid values under it."""

import numpy as np
import pytest

import subtexel as stx
from references import assert_same, assert_within, noise

pytestmark = pytest.mark.filterwarnings("error")
POINTS = noise((25, 30, 2), "float32", seed=3) * 50 - 3
LINEAR = {
    "area": lambda it, **more: stx.resize(it, width=17, height=13, filter="area", **more),
    "linear": lambda it, **more: stx.resize(it, width=61, height=19, filter="linear", **more),
    "padded": lambda it, **more: stx.resize(
        it, width=20, height=30, filter="box", fit="pad", **more
    ),
    "rotate": lambda it, **more: stx.rotate(it, 20, **more),
    "warp": lambda it, **more: stx.warp(it, [[0.4, 0.1, 3], [0, 0.5, 2]], antialias=True, **more),
    "nearest": lambda it, **more: stx.warp(it, [[1, 0, 3.2], [0, 1, -2]], filter="nearest", **more),
    "remap": lambda it, **more: stx.remap(it, POINTS, border="wrap", **more),
    "box": lambda it, **more: stx.box_blur(it, (4, 5), **more),
    "gaussian": lambda it, **more: stx.gaussian_blur(it, 1.2, border="constant", **more),
}
EVERY = LINEAR | {
    "median": lambda it, **more: stx.median(it, 5, **more),
    "bilateral": lambda it, **more: stx.bilateral(it, 5, 500, 2, **more),
}
each_kind = pytest.mark.parametrize(
    ("dtype", "invalid"),
    [("uint16", 0), ("int16", -9999), ("float32", np.nan), ("float32", -9999), ("uint8", 255)],
)
IS_VALID = noise((37, 45), seed=1) > 90


def holes_in(image, invalid):
    return np.isnan(image) if np.isnan(invalid) else image == invalid


@each_kind
@pytest.mark.parametrize("name", LINEAR)
def test_a_result_is_the_mean_of_the_valid_values(place, name, dtype, invalid):
    values = (noise(IS_VALID.shape) // 2 + 100).astype(np.float32)
    image = np.where(IS_VALID, values, invalid).astype(dtype)
    result = place.get(LINEAR[name](place.put(image), invalid=invalid))
    share = LINEAR[name](IS_VALID.astype(np.float32))
    is_valid = share > 0.5 - 1e-6
    assert_same(holes_in(result, invalid), ~is_valid)
    expected = LINEAR[name](values * IS_VALID)[is_valid] / share[is_valid]
    assert_within(result[is_valid], expected, 1e-3 + (0.5 if "int" in dtype else 0))


@each_kind
@pytest.mark.parametrize("name", EVERY)
def test_a_flat_surface_with_holes_stays_exactly_flat(place, name, dtype, invalid):
    level = np.array(123.4567).astype(dtype)
    image = np.where(IS_VALID, level, invalid).astype(dtype)
    result = place.get(EVERY[name](place.put(image), invalid=invalid))
    assert set(result[~holes_in(result, invalid)].tolist()) == {level.item()}


@each_kind
@pytest.mark.parametrize("border", ["replicate", "constant"])
def test_the_median_is_the_lower_one_of_the_valid_values(place, border, dtype, invalid):
    values = np.where(IS_VALID, noise(IS_VALID.shape) // 2 + 1.0, np.nan)
    padding = {"mode": "edge"} if border == "replicate" else {"constant_values": np.nan}
    padded = np.pad(values, [(1, 1), (2, 2)], **padding)
    windows = np.sort(np.lib.stride_tricks.sliding_window_view(padded, (3, 5)).reshape(-1, 15))
    counts = (~np.isnan(windows)).sum(1)
    expected = np.where(counts >= 8, windows[np.arange(len(counts)), (counts - 1) // 2], invalid)
    image = np.where(IS_VALID, values, invalid).astype(dtype)
    result = stx.median(place.put(image), (5, 3), border=border, invalid=invalid)
    np.testing.assert_array_equal(place.get(result).ravel(), expected.astype(dtype))


def test_half_of_the_weight_is_enough():
    depth = np.array([[0, 1000, 0, 0], [0, 2000, 0, 3000]], np.uint16)
    assert stx.resize(depth, scale=0.5, filter="area", invalid=0).tolist() == [[1500, 0]]


def test_bilateral_fills_a_hole_only_with_a_guide_and_from_its_own_side():
    depth = np.repeat([[1000, 3000]], 6, 1).repeat(9, 0).astype(np.uint16)
    guide, holed = (depth // 20).astype(np.uint8), depth.copy()
    holed[4, 5:7] = 0
    assert_same(stx.bilateral(holed, 5, 10, 3, invalid=0), holed)
    assert_same(stx.bilateral(holed, 5, 10, 3, guide=guide, invalid=0), depth)


def test_each_image_of_a_list_or_batch_is_as_alone():
    images = [
        noise(shape, "uint16") * (noise(shape, seed=1) > 60) for shape in [(9, 14), (20, 7)] * 2
    ]
    options = {"width": 6, "height": 5, "filter": "linear", "invalid": 0}
    assert_same(stx.resize(images, **options)[3], stx.resize(images[3], **options))
    turned = stx.rotate(images, [1, 2, 3, 4], **options)
    assert_same(turned[3], stx.rotate(images[3], 4, **options))
    batch = np.stack(images[::2])[..., None]
    blurred = stx.gaussian_blur(batch, sigmas=[0, 2], invalid=0)
    assert_same(blurred, np.stack([batch[0], stx.gaussian_blur(batch[1], 2, invalid=0)]))
    assert_same(stx.rotate(batch, [5, 9], invalid=0)[1], stx.rotate(batch[1], 9, invalid=0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda it: stx.resize(it, width=4, invalid=0), "filter='cubic' .* use area, linear"),
        (lambda it: stx.rotate(it, 5, filter="lanczos", invalid=0), "use linear or nearest"),
        (lambda it: stx.rotate(it, 5, precision="texture", invalid=0), "precision='full'"),
        (lambda it: stx.rotate(it, 5, fill=7, invalid=0), "leave out fill=7"),
        (lambda it: stx.median(it, 3, invalid=np.nan), "invalid=nan does not fit uint16"),
        (lambda it: stx.box_blur(it, 3, invalid=0.5), "invalid=0.5; give a whole number"),
        (lambda it: stx.box_blur(it, 3, alpha="straight", invalid=0), "leave one out"),
        (lambda it: stx.bilateral(it, 3, 1, 1, invalid=0), "holes has 2 channels; give one"),
    ],
)
def test_errors_name_the_value_and_the_remedy(call, message):
    with pytest.raises(ValueError, match=message):
        call(noise((8, 9, 2), "uint16"))
