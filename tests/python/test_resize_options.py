import numpy as np
import pytest
from PIL import Image

import subtexel as stx
from references import (
    PILLOW_FILTERS,
    assert_same,
    assert_within,
    exact_resize,
    noise,
    pillow_resize,
    random_jobs,
)


@pytest.fixture
def resize(place):
    return lambda image, **options: place.get(stx.resize(place.put(image), **options))


@pytest.mark.parametrize("filter", PILLOW_FILTERS)
def test_a_photo_gets_pillows_bytes(resize, photo, filter):
    with Image.open(photo) as image:
        expected = image.resize((333, 217), PILLOW_FILTERS[filter])
    assert_same(resize(stx.read(photo), width=333, height=217, filter=filter), np.array(expected))


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ({"width": 10}, (8, 10)),  # 7.5
        ({"width": 6}, (4, 6)),  # 4.5
        ({"height": 15}, (15, 20)),
        ({"width": np.int64(7), "height": 9}, (9, 7)),
        ({"scale": 0.5}, (15, 20)),
        ({"scale": 1e-9}, (1, 1)),
        ({"shorter_side": 11}, (11, 14)),  # 14.67
        ({"width": 20, "height": 20, "fit": "contain"}, (15, 20)),
        ({"width": 20, "height": 20, "fit": "cover"}, (20, 20)),
        ({"width": 80, "enlarge": False}, (30, 40)),
        ({"width": 5, "crop": np.array([0, 0, 10, 20])}, (10, 5)),
    ],
)
def test_sizes(resize, options, shape):
    assert resize(noise((30, 40)), **options).shape == shape


@pytest.mark.parametrize("filter", PILLOW_FILTERS)
def test_box_is_pillows(resize, filter):
    random = np.random.default_rng(1)
    for index, (image, width, height) in enumerate(random_jobs(60, seed=11)):
        left, right = np.sort(random.uniform(0, image.shape[1], 2))
        top, bottom = np.sort(random.uniform(0, image.shape[0], 2))
        box = (left, top, right, bottom)
        if index % 3 == 0:
            box = (int(left), int(top), int(right) + 1, int(bottom) + 1)
        expected = pillow_resize(image, width, height, PILLOW_FILTERS[filter], box)
        assert_same(resize(image, width=width, height=height, filter=filter, box=box), expected)


def test_crop_is_slicing(resize):
    image = noise((40, 50, 3))
    expected = pillow_resize(image[7:31, 3:44], 19, 11, PILLOW_FILTERS["cubic"])
    assert_same(resize(image, width=19, height=11, crop=(3, 7, 44, 31)), expected)


def test_cover_and_pad(resize):
    image = noise((30, 60, 3))
    wide = pillow_resize(image, 42, 21, PILLOW_FILTERS["cubic"])
    assert_same(resize(image, width=21, height=21, fit="cover"), wide[:, 10:31])
    padded = np.full((24, 42, 3), (1, 2, 3), np.uint8)
    padded[1:22] = wide
    assert_same(resize(image, width=42, height=24, fit="pad", fill=(1, 2, 3)), padded)


def test_without_antialiasing_the_filter_keeps_its_width(resize):
    for image, width, height in random_jobs(40, seed=12):
        result = resize(image, width=width, height=height, filter="linear", antialias=False)
        # Each of the two passes rounds to a byte.
        assert_within(result, exact_resize(image, width, height, "linear", antialias=False), 1.05)


def test_straight_alpha_weights_the_colours(resize):
    for seed, channels in enumerate([2, 4, 4]):
        image = noise((61, 83, channels), seed=seed)
        colours, alpha = image[..., :-1].astype(float), image[..., -1:].astype(float)
        cover = exact_resize(alpha, 17, 23, "area")
        expected = np.dstack([exact_resize(colours * alpha, 17, 23, "area") / cover, cover])
        result = resize(image, width=17, height=23, filter="area", alpha="straight")
        assert_within(result, expected, 0.501)


@pytest.mark.parametrize(("dtype", "full", "bound"), [("uint8", 255, 0.51), ("float32", 1, 2e-6)])
def test_linear_light_filters_decoded_values(resize, dtype, full, bound):
    image = noise((61, 83, 3), dtype)
    coded = image.astype(float) / full
    light = np.where(coded <= 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
    light = exact_resize(light, 50, 23, "linear")
    expected = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    result = resize(image, width=50, height=23, filter="linear", linear_light=True)
    assert_within(result, expected * full, bound)
