"""Each step beside torchvision's function on a Pillow image."""

import subprocess

import numpy as np
import pytest
from PIL import Image, ImageFilter

import subtexel as stx
from locations import COMMAND
from references import assert_same, noise, smooth_noise

pytestmark = pytest.mark.any_pillow

RESAMPLING = {"nearest": Image.NEAREST, "linear": Image.BILINEAR, "cubic": Image.BICUBIC}
AMOUNTS = {
    **dict.fromkeys(["brightness", "contrast", "saturation", "sharpness"], (0, 0.37, 1, 1.3, 9)),
    "hue": (-0.5, -0.05, 0, 0.1, 0.5),
    "gamma": (0, 0.45, 1, 2.2),
    "posterize": (1, 4, 8),
    "solarize": (0, 100, 178.5, 256),
    "pillow_blur": (0, 0.1, 1, 1.7, 5, 60),
}
STEPS = [(name, it) for name, amounts in AMOUNTS.items() for it in amounts]
STEPS += [("invert",), ("autocontrast",), ("equalize",), ("gray",)]
IMAGES = [
    smooth_noise(61, 47),
    smooth_noise(300, 20)[..., 1],
    noise((1, 1, 3)),
    noise((2, 9, 3)),
    np.full((40, 40, 3), (7, 7, 200), np.uint8),
]


def by_pillow(pixels, steps):
    functional = pytest.importorskip(
        "torchvision.transforms.functional", reason="torchvision is not installed"
    )
    image = Image.fromarray(pixels)
    for name, *amounts in steps:
        if name == "affine":
            coefficients, filter, fill = amounts
            image = image.transform(
                image.size, Image.AFFINE, coefficients, RESAMPLING[filter], fillcolor=fill
            )
        elif name == "pillow_blur":
            image = image.filter(ImageFilter.GaussianBlur(*amounts))
        elif name == "gray":
            image = functional.rgb_to_grayscale(image, len(image.mode))
        else:
            function = getattr(functional, f"adjust_{name}", None) or getattr(functional, name)
            image = function(image, *amounts)
    return np.array(image)


@pytest.mark.parametrize("name", sorted({step[0] for step in STEPS}))
def test_a_step_has_pillows_bytes(place, name):
    for step in (it for it in STEPS if it[0] == name):
        for image in IMAGES:
            assert_same(place.get(stx.augment(place.put(image), [step])), by_pillow(image, [step]))


@pytest.mark.parametrize("step", [("hue", 0.13), ("saturation", 1.7)])
def test_every_colour(place, step):
    colours = np.arange(1 << 24, dtype="<u4").view(np.uint8).reshape(4096, 4096, 4)[..., :3].copy()
    result = place.get(stx.augment(place.put(colours), [step]))
    assert np.array_equal(result, by_pillow(colours, [step]))


@pytest.mark.parametrize("filter", RESAMPLING)
def test_affine_has_pillows_bytes(place, filter):
    random = np.random.default_rng(0)
    for index in range(60):
        image = IMAGES[index % len(IMAGES)]
        coefficients = random.normal((1, 0, 0, 0, 1, 0), (0.4, 0.4, 6) * 2)
        if index % 3 == 0:  # Pillow has a path of its own without turn or shear
            coefficients[[1, 3]] = 0
        if index % 4 == 0:  # these land on ties
            coefficients = coefficients.round(1)
        step = ("affine", coefficients.tolist(), filter, (9, 8, 7) if image.ndim == 3 else 99)
        assert_same(place.get(stx.augment(place.put(image), [step])), by_pillow(image, [step]))


def test_each_image_of_a_batch_has_its_own_steps(place):
    random = np.random.default_rng(0)
    batch = np.stack([smooth_noise(33, 21, seed) for seed in range(40)])
    steps = [[STEPS[it] for it in random.integers(len(STEPS), size=n % 5)] for n in range(40)]
    expected = np.stack([*map(by_pillow, batch, steps)])
    assert_same(place.get(stx.augment(place.put(batch), steps)), expected)
    assert_same(place.get(stx.augment([*map(place.put, batch)], steps)), expected)
    planar = place.put(batch.transpose(0, 3, 1, 2).copy())
    assert stx.augment(planar, steps, layout="chw", out=planar) is planar
    assert_same(place.get(planar), expected.transpose(0, 3, 1, 2))


def test_a_step_may_be_a_name_or_a_list():
    pair = np.stack([IMAGES[0]] * 2)
    expected = stx.augment(pair, [("equalize",), ("hue", 0.2)])
    for steps in (["equalize", ["hue", 0.2]], [["equalize", ("hue", 0.2)]] * 2):
        assert_same(stx.augment(pair, steps), expected)
    assert_same(
        stx.augment(pair, [["hue", 0.2], "equalize"]),
        stx.augment(stx.augment(pair, [("hue", 0.2)]), ["equalize"]),
    )
    assert_same(stx.augment(pair, [[], ["invert"]]), np.stack([pair[0], 255 - pair[1]]))
    assert_same(stx.augment(pair, []), pair)


@pytest.mark.parametrize(
    ("steps", "kind", "message"),
    [
        ([("sepia", 1)], ValueError, "'sepia' is unknown; use one of brightness"),
        (["contrast"], ValueError, "one amount"),
        ([("invert", 1)], ValueError, "no amount"),
        ([("contrast", "high")], TypeError, "contrast='high'"),
        ([("affine", (1, 0, 0))], ValueError, "six coefficients"),
        ([("affine", (1, 0, 0, 0, 1, 0), "linear", 256)], ValueError, "256"),
        (("contrast", 1.3), TypeError, "give a list"),
        ([[], [], []], ValueError, "3 lists for 1 images"),
    ],
)
def test_bad_steps_are_named(steps, kind, message):
    with pytest.raises(kind, match=message):
        stx.augment(IMAGES[0], steps)


def test_a_list_needs_one_size():
    with pytest.raises(ValueError, match="61x47 and 9x2"):
        stx.augment([IMAGES[0], IMAGES[3]], ["invert"])


def test_the_command_takes_the_same_steps(tmp_path):
    stx.write(tmp_path / "in.png", IMAGES[0])
    line = [COMMAND, "augment", "in.png", "out.png", "--filter", "cubic", "--fill", "9", "--steps"]
    subprocess.run([*line, "hue=-0.1; equalize;affine=1,0.2,0,0,1,3"], cwd=tmp_path, check=True)
    steps = [("hue", -0.1), "equalize", ("affine", (1, 0.2, 0, 0, 1, 3), "cubic", 9)]
    assert_same(stx.read(tmp_path / "out.png"), stx.augment(IMAGES[0], steps))
    for wrong in ("hue", "hue=3", "sepia"):
        done = subprocess.run([*line, wrong], cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, wrong[:3] in done.stderr) == (2, True)
