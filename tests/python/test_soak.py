"""Every operation at random sizes, with flat memory. SUBTEXEL_SOAK_CALLS sets how long."""

import os

import numpy as np

import subtexel as stx
from references import noise, resident_bytes

CALLS = int(os.environ.get("SUBTEXEL_SOAK_CALLS", 10_000))
LUT = stx.Lut(table_3d=noise((5, 5, 5, 3), "float32"))
# Each takes an image and a number from 1 to 255.
OPERATIONS = [
    lambda a, n: stx.resize(a, width=n, height=256 - n, filter="lanczos"),
    lambda a, n: stx.resize(a, width=n, height=256 - n, filter="area"),
    lambda a, n: stx.resize(a, width=n, height=256 - n, filter="nearest"),
    lambda a, n: stx.preprocess([a, a[:n]], width=16, height=9, filter="cubic", fit="pad"),
    lambda a, n: stx.preprocess([a, a[:n]], width=16, height=9, filter="area"),
    lambda a, n: stx.augment(a, [("contrast", n / 99), ("sharpness", 2), ("posterize", n % 9)]),
    lambda a, n: stx.convert(stx.convert(a, "rgb", "nv12"), "nv12", "bgra"),
    lambda a, n: stx.rotate(a, n, precision="texture", fetch="texture"),
    lambda a, n: stx.sample(a, [[n, 0.5]]),
    lambda a, n: stx.apply_lut(a, LUT),
    lambda a, n: stx.gaussian_blur(a, n / 64),
    lambda a, n: stx.box_blur(a, n),
    lambda a, n: stx.median(a, 3),
    lambda a, n: stx.sobel(a),
    lambda a, n: stx.integral(a),
    lambda a, n: stx.histogram(a, bins=n),
    lambda a, n: stx.regions(stx.label(stx.threshold(a[..., 0], "otsu"))),
    lambda a, n: stx.canny(stx.clahe(a, tiles=1 + n % 4), n, 2 * n),
    lambda a, n: stx.dilate(stx.bilateral(a, 3, n, 1), footprint=np.eye(1 + n % 9)),
    lambda a, n: stx.resize(a, width=n, height=256 - n, filter="area", invalid=0),
    lambda a, n: stx.stereo.match(a[:32], a[:32], num_disparities=1 + n // 8),
]


def test_memory_levels_off(place):
    """A GPU reports the use of all processes together, so no other may run there."""
    image = place.put(noise((256, 256, 3)))
    random = np.random.default_rng(0)

    def use_after(calls):
        for index in range(calls):
            rows, columns, number = random.integers(1, 256, 3).tolist()
            OPERATIONS[index % len(OPERATIONS)](image[:rows, :columns], number)
        return resident_bytes() + (place.used_bytes() if place.on_gpu else 0)

    # A GPU's memory pool grows by 32 MiB at a time, and takes its last step within 20,000 calls.
    early = use_after(30_000 if place.on_gpu else 2000)
    assert use_after(CALLS) - early < 16 << 20
