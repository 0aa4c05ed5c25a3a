"""Test images, and right answers that share no code with the library."""

import io
import os
from pathlib import Path

import numpy as np
from PIL import Image

TYPES = ["uint8", "uint16", "float16", "float32"]
SCIPY_MODES = {
    "constant": "grid-constant",
    "replicate": "nearest",
    "reflect": "reflect",
    "reflect101": "mirror",
    "wrap": "grid-wrap",
}
PILLOW_FILTERS = {
    "box": Image.Resampling.BOX,
    "linear": Image.Resampling.BILINEAR,
    "hamming": Image.Resampling.HAMMING,
    "cubic": Image.Resampling.BICUBIC,
    "lanczos": Image.Resampling.LANCZOS,
}


def full_scale(dtype):
    return np.iinfo(dtype).max if np.issubdtype(dtype, np.integer) else 1


def noise(shape, dtype="uint8", seed=0):
    random = np.random.default_rng(seed)
    if np.issubdtype(dtype, np.integer):
        return random.integers(0, full_scale(dtype), shape, dtype, endpoint=True)
    return random.random(shape).astype(dtype)


def smooth(shape, seed=0):
    """Bytes that change slowly, as lossy codecs expect."""
    knots = noise((3, 3, *shape[2:]), seed=seed).reshape(3, 3, -1).transpose(2, 0, 1)
    planes = [Image.fromarray(it).resize(shape[1::-1], Image.BICUBIC) for it in knots]
    return np.dstack(planes).reshape(shape)


def saved(image, format, **options):
    """The file that Pillow makes."""
    file = io.BytesIO()
    picture = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    picture.save(file, format, **options)
    return file.getvalue()


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def random_jobs(count, seed, dtype="uint8", longest=300):
    """Images of 1 to 4 channels, each with a width and height. Sides are log-uniform."""
    random = np.random.default_rng(seed)
    for index in range(count):
        rows, columns, width, height = (int(longest ** (random.random() ** 0.6)) for _ in range(4))
        image = noise((rows, columns, 1 + index % 4), dtype, seed=[seed, index])
        if index % 5 == 0:  # the hardest edges, which overshoot most
            image = ((image > full_scale(dtype) / 2) * full_scale(dtype)).astype(dtype)
        yield image, width, height


def scenes(photo, count, mode="gray"):
    """Pieces of a photo, and noise, of log-uniform sizes. Some are views with steps."""
    random = np.random.default_rng(count)
    whole = np.asarray(Image.open(photo).convert("L" if mode == "gray" else "RGB"))
    for index in range(count):
        rows, columns = (int(400 ** (random.random() ** 0.4)) for _ in range(2))
        top, left = random.integers(0, 600, 2)
        step = [1, 1, 2, -1][index % 4]
        piece = whole[top:, left:][::step, ::step][:rows, :columns]
        yield noise(piece.shape, seed=index) if index % 5 == 4 else piece


def pillow_resize(image, width, height, resample, box=None):
    planes = [Image.fromarray(image[..., channel]) for channel in range(image.shape[2])]
    return np.dstack([plane.resize((width, height), resample, box) for plane in planes])


def cubic_family(b, c):
    def kernel(x):
        x = abs(x)
        near = np.polyval([12 - 9 * b - 6 * c, 12 * b + 6 * c - 18, 0, 6 - 2 * b], x)
        far = np.polyval([-b - 6 * c, 6 * b + 30 * c, -12 * b - 48 * c, 8 * b + 24 * c], x)
        return np.select([x < 1, x < 2], [near, far]) / 6

    return kernel


KERNELS = {
    "linear": lambda x: np.maximum(1 - abs(x), 0),
    "hamming": lambda x: np.sinc(x) * (0.54 + 0.46 * np.cos(np.pi * x)) * (abs(x) < 1),
    "cubic": cubic_family(0, 0.5),
    "mitchell": cubic_family(1 / 3, 1 / 3),
    "lanczos": lambda x: np.sinc(x) * np.sinc(x / 3) * (abs(x) < 3),
}


def weight_matrix(source, target, filter, antialias=True):
    if source == target:
        return np.eye(source)
    ratio = source / target
    pixels, outputs = np.arange(source), np.arange(target)[:, None]
    if filter == "area":
        overlap = np.minimum(pixels + 1, (outputs + 1) * ratio) - np.maximum(
            pixels, outputs * ratio
        )
        weights = np.maximum(overlap, 0)
    else:
        distance = pixels + 0.5 - (outputs + 0.5) * ratio
        weights = KERNELS[filter](distance / (max(ratio, 1) if antialias else 1))
    return weights / weights.sum(axis=1, keepdims=True)


def exact_resize(image, width, height, filter, antialias=True):
    """In float64, without clamping."""
    down = weight_matrix(image.shape[0], height, filter, antialias)
    across = weight_matrix(image.shape[1], width, filter, antialias)
    return across @ np.tensordot(down, image.astype(np.float64), 1)


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def assert_within(actual, expected, bound):
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual.astype(np.float64), expected, rtol=0, atol=bound)


def smooth_noise(width, height, seed=0):
    """RGB with areas and edges, as a photo has, and levels that do not fill the range."""
    coarse = Image.fromarray(noise((height // 6 + 2, width // 6 + 2, 3), seed=seed))
    enlarged = np.array(coarse.resize((width, height), Image.Resampling.BICUBIC))
    return enlarged // 4 * 3 + noise((height, width, 3), seed=seed) // 8 + 10
