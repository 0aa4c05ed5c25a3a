"""Resizing beside whichever Pillow is installed, so that a change in a new release is seen."""

import subprocess

import numpy as np
import PIL
import pytest
from PIL import Image

import subtexel as stx
from locations import COMMAND
from references import PILLOW_FILTERS, assert_same, noise, pillow_resize, random_jobs

pytestmark = pytest.mark.any_pillow

MATCH = "pillow" if PIL.__version__.startswith("12.") else "pillow13"
FILTERS = {**PILLOW_FILTERS, "nearest": Image.Resampling.NEAREST}
PORTRAIT = noise((500, 333, 3))


@pytest.mark.parametrize("filter", FILTERS)
def test_any_size_and_box(place, filter):
    jobs = [*random_jobs(60, seed=13), (noise((900, 5, 3)), 3, 40), (noise((900, 5, 3)), 400, 899)]
    for index, (image, width, height) in enumerate(jobs):
        box = (0.25, 0.5, image.shape[1] * 0.9, image.shape[0]) if index % 4 == 3 else None
        result = stx.resize(
            place.put(image), width=width, height=height, filter=filter, box=box, match=MATCH
        )
        assert_same(place.get(result), pillow_resize(image, width, height, FILTERS[filter], box))


def test_alpha(place):
    image = noise((90, 40, 4))
    result = stx.resize(place.put(image), width=30, height=20, alpha="straight", match=MATCH)
    assert_same(place.get(result), np.array(Image.fromarray(image).resize((30, 20))))


def test_a_list_that_takes_both_orders(place):
    images = [PORTRAIT, noise((333, 500, 3)), PORTRAIT[:400, :230], noise((224, 224, 3))]
    expected = np.stack([pillow_resize(it, 224, 224, Image.BILINEAR) for it in images])
    options = {"width": 224, "height": 224, "filter": "linear", "match": MATCH}
    assert_same(place.get(stx.resize([*map(place.put, images)], **options)), expected)
    batch = stx.preprocess([*map(place.put, images)], target="bgr", flips=[True] * 4, **options)
    expected = expected[:, :, ::-1, ::-1].transpose(0, 3, 1, 2) / np.float32(255)
    assert_same(place.get(batch), expected)


def test_the_command(tmp_path):
    stx.write(tmp_path / "in.png", PORTRAIT)
    line = f"resize in.png out.png --width 224 --height 224 --match {MATCH}"
    subprocess.run([COMMAND, *line.split()], cwd=tmp_path, check=True)
    assert_same(stx.read(tmp_path / "out.png"), pillow_resize(PORTRAIT, 224, 224, Image.BICUBIC))


def test_the_default_stays_pillow_12s():
    old, default, new = (
        stx.resize(PORTRAIT, width=224, height=224, match=it) for it in ("pillow", None, "pillow13")
    )
    assert_same(default, old)
    assert (new != old).mean() > 0.1
