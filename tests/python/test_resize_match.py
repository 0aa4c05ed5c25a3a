"""`match=` against the libraries that it names."""

import cv2
import numpy as np
import pytest
from PIL import Image

import subtexel as stx
from references import PILLOW_FILTERS, assert_same, assert_within, pillow_resize, random_jobs


def matched(place, match, image, width, height, **options):
    result = stx.resize(place.put(image), width=width, height=height, match=match, **options)
    return place.get(result)


def test_pillows_nearest(place):
    for image, width, height in random_jobs(200, seed=20):
        expected = pillow_resize(image, width, height, Image.Resampling.NEAREST)
        assert_same(matched(place, "pillow", image, width, height, filter="nearest"), expected)


@pytest.mark.parametrize("filter", PILLOW_FILTERS)
def test_pillows_alpha(place, filter):
    for image, width, height in random_jobs(120, seed=21):
        if image.shape[2] % 2 == 0:
            expected = Image.fromarray(image).resize((width, height), PILLOW_FILTERS[filter])
            result = matched(place, "pillow", image, width, height, filter=filter, alpha="straight")
            assert_same(result, np.array(expected))


@pytest.mark.parametrize(
    ("filter", "flag", "bound"),
    [
        ("nearest", cv2.INTER_NEAREST, 0),
        ("linear", cv2.INTER_LINEAR, 0),
        ("cubic", cv2.INTER_CUBIC, 1),
        ("area", cv2.INTER_AREA, 1),
        ("lanczos", cv2.INTER_LANCZOS4, 1),
    ],
)
def test_opencv(place, filter, flag, bound):
    jobs = list(random_jobs(300, seed=22))
    for factor in (2, 3):  # OpenCV has paths of their own for whole ratios
        jobs += [
            (np.tile(image, (factor, factor, 1)), *image.shape[1::-1]) for image, *_ in jobs[:12]
        ]
    for image, width, height in jobs:
        expected = cv2.resize(image, (width, height), interpolation=flag).reshape(height, width, -1)
        assert_within(
            matched(place, "opencv", image, width, height, filter=filter), expected, bound
        )


@pytest.mark.parametrize(
    ("filter", "mode", "antialias"),
    [
        ("nearest", "nearest", False),
        ("linear", "bilinear", True),
        ("cubic", "bicubic", True),
        ("linear", "bilinear", False),
        ("cubic", "bicubic", False),
    ],
)
def test_torch(place, filter, mode, antialias):
    torch = pytest.importorskip("torch", reason="torch is not installed")
    for image, width, height in random_jobs(200, seed=23):
        batch = torch.from_numpy(image).permute(2, 0, 1)[None]
        expected = torch.nn.functional.interpolate(
            batch, (height, width), mode=mode, antialias=antialias
        )
        result = matched(place, "torch", image, width, height, filter=filter, antialias=antialias)
        assert_same(result, expected[0].permute(1, 2, 0).numpy())
