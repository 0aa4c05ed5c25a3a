"""Every operation at random sizes, with flat memory. SUBTEXEL_SOAK_CALLS sets how long."""

import inspect
import os
import pickle
import sys

import numpy as np
import pytest

import subtexel as stx
from locations import ROOT
from references import noise, resident_bytes
from test_reference import public_callables

CALLS = int(os.environ.get("SUBTEXEL_SOAK_CALLS", 10_000))
LUT = stx.Lut(table_3d=noise((5, 5, 5, 3), "float32"))
YUV = ("nv12", "nv21", "i420", "yuyv", "uyvy", "i444", "p010")
# The stored transform has every kind of step, and loads without torchvision.
TRANSFORM = pickle.loads((ROOT / "tests" / "released" / "pipelines_1.pickle").read_bytes())[0]
PROCESSOR = stx.Pipeline.from_processor(
    {"image_processor_type": "DetrImageProcessorPil", "size": {"width": 16, "height": 9}}
)


def device_of(a):
    return None if isinstance(a, np.ndarray) else a.device


def camera_for(a):
    height, width = a.shape[:2]
    matrix = [[300, 0, (width - 1) / 2], [0, 300, (height - 1) / 2], [0, 0, 1]]
    return stx.Camera(matrix, [-0.1], width=width, height=height)


def rig_for(a):
    return stx.stereo.Rig(camera_for(a), camera_for(a), T=[-1, 0, 0])


def floats(a):
    return stx.convert(a, "rgb", "rgb", dtype="float32")


def from_a_sensor(a, n):
    rows = stx.resize(a[..., 0], width=15 * (1 + n % 8), height=2 + n // 2, filter="nearest")
    bits, packing = (10, 12)[n % 2], ("mipi", "genicam")[n // 2 % 2]
    stx.convert(rows, "bayer_rggb", "rgb", bits=bits, packing=packing, demosaic="malvar")


def through_files(a, n):
    files = [*stx.encode([a[:64], a[:16]], "jpeg"), stx.encode(a[:16, :n], "png"), b"no image"]
    stx.read_batch(files, device=device_of(a), on_error=lambda *_: None)
    stx.preprocess(files, width=16, height=9, device=device_of(a), on_error=lambda *_: None)


def through_a_path(a, n):
    stx.write("soak.ppm", a[:n])
    stx.read("soak.ppm", target="bgra", dtype="float32", device=device_of(a))


def through_a_lens(a, n):
    camera = camera_for(a)
    camera.undistort(a)
    camera.unproject(camera.project(camera.points(a[..., 0], scale=n)))


def through_a_rig(a, n):
    rig = rig_for(a)
    rig.rectify(a, a)
    disparity = rig.match(a, a, num_disparities=1 + n // 16)
    rig.depth(disparity)
    rig.points(disparity)


# Each takes an image and a number from 1 to 255. The slower ones take only a part of the image.
OPERATIONS = [
    lambda a, n: stx.resize(a, width=n, height=256 - n, filter="lanczos"),
    lambda a, n: stx.resize(a, width=n, height=256 - n, filter="area"),
    lambda a, n: stx.resize(a, width=n, height=256 - n, filter="nearest"),
    lambda a, n: stx.resize([a, a[:n]], width=n, height=9, match="pillow13"),
    lambda a, n: stx.resize([a > n, a[:n] > n], width=9, height=n, filter="nearest"),
    lambda a, n: stx.preprocess([a, a[:n]], width=16, height=9, filter="cubic", fit="pad"),
    lambda a, n: stx.preprocess([a, a[:n]], width=16, height=9, filter="area"),
    lambda a, n: stx.preprocess(a, width=16, height=9, boxes=[(-0.5, 0, n, 9)] * (1 + n % 5)),
    lambda a, n: stx.preprocess(
        [a], width=16, height=16, sizes=[(1 + n % 16, 9)], anchor="top_left", fill="mean", mean=0.5
    ),
    lambda a, n: stx.augment(a, [("contrast", n / 99), ("sharpness", 2), ("posterize", n % 9)]),
    lambda a, n: stx.augment(
        [a[:32], a[:32]],
        [["equalize", ("pillow_blur", n / 64)], [("affine", (1, 0, n / 9, 0, 1, 0), "linear", 0)]],
    ),
    lambda a, n: PROCESSOR([a, a[:n]]),
    lambda a, n: TRANSFORM([a, a[:n]], seed=n),
    lambda a, n: stx.convert(stx.convert(a, "rgb", "nv12"), "nv12", "bgra"),
    lambda a, n: stx.convert(stx.convert(a, "rgb", YUV[n % 7], siting="left"), YUV[n % 7], "rgb"),
    lambda a, n: stx.convert(stx.convert(a[:64], "rgb", "hsv"), "hsv", "rgb"),
    lambda a, n: stx.convert(stx.convert(a[:64], "rgb", "lab"), "lab", "rgb"),
    from_a_sensor,
    through_files,
    through_a_path,
    lambda a, n: stx.rotate(a, n, precision="texture", fetch="texture"),
    lambda a, n: stx.gaussian_blur(stx.rotate([a[:32], a[:32]], [n, -n]), sigmas=[0, n / 64]),
    lambda a, n: stx.warp([a, a[:n]], [np.eye(2, 3), np.eye(2, 3) / 2], width=n, height=9),
    lambda a, n: stx.remap(a, floats(a[:32])[..., :2], invalid=n),
    lambda a, n: stx.sample(a, [[n, 0.5]]),
    lambda a, n: stx.lookup(a[0], [n / 2]),
    lambda a, n: stx.apply_lut(a, LUT),
    lambda a, n: stx.gaussian_blur(a, n / 64),
    lambda a, n: stx.box_blur(a, n),
    lambda a, n: stx.median(a, 3),
    lambda a, n: stx.sobel(a),
    lambda a, n: stx.correlate(a[:64], np.eye(1 + n % 5)),
    lambda a, n: stx.correlate_separable(a[:64], np.ones(1 + n % 9), [1, 2, 1]),
    lambda a, n: stx.integral(a),
    lambda a, n: stx.pyramid(a, 1 + n % 6),
    lambda a, n: stx.histogram(a, bins=n),
    lambda a, n: stx.histogram(a, mask=stx.threshold_adaptive(a[..., 0], n | 1, 2)),
    lambda a, n: stx.regions(stx.label(stx.threshold(a[..., 0], "otsu"))),
    lambda a, n: stx.canny(stx.clahe(a, tiles=1 + n % 4), n, 2 * n),
    lambda a, n: stx.dilate(stx.bilateral(a, 3, n, 1), footprint=np.eye(1 + n % 9)),
    lambda a, n: stx.erode(a, 1 + n % 32),
    lambda a, n: stx.resize(a, width=n, height=256 - n, filter="area", invalid=0),
    lambda a, n: stx.box_blur(stx.gaussian_blur(a[:16], n / 64, invalid=n), 3, invalid=n),
    lambda a, n: stx.median(a[:16], 3, invalid=n),
    lambda a, n: stx.bilateral(a[:16, :, 0], 3, n, 1, guide=a[:16], invalid=n),
    lambda a, n: stx.stereo.match(a[:32], a[:32], num_disparities=1 + n // 8),
    lambda a, n: stx.stereo.match(
        a[:16],
        a[:16],
        num_disparities=1 + n // 16,
        mask=a[:16, :, 0] > 9,
        confidence=True,
        row_offset=(0.5, "auto")[n % 2],
    ),
    lambda a, n: stx.stereo.misalignment(a[:32], a[:32], num_disparities=1 + n // 32),
    lambda a, n: stx.stereo.cost_volume(a[:16], a[:16], num_disparities=1 + n // 32),
    lambda a, n: through_a_lens(a[:8], n),
    lambda a, n: through_a_rig(a[:16], n),
]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_memory_levels_off(place):
    """A GPU reports the use of all processes together, so no other may run there."""
    image = place.put(noise((256, 256, 3)))
    random = np.random.default_rng(0)

    def use_after(calls):
        for index in range(calls):
            rows, columns, number = random.integers(1, 256, 3).tolist()
            OPERATIONS[index % len(OPERATIONS)](image[:rows, :columns], number)
        return resident_bytes() + (place.used_bytes() if place.on_gpu else 0)

    # A GPU's memory pool grows by 32 MiB at a time, and needs many rounds to take its last step.
    early = use_after(1400 * len(OPERATIONS) if place.on_gpu else 2000)
    assert use_after(CALLS) - early < 16 << 20


def test_no_operation_is_left_out():
    """An operation is what takes a stream or a device, or passes its options on to one."""
    called = set()

    def note(frame, event, _):
        if event == "call" and frame.f_back.f_globals is globals():
            called.add(frame.f_code)

    image, previous = noise((40, 50, 3)), sys.getprofile()
    sys.setprofile(note)
    try:
        for operation in OPERATIONS:
            operation(image, 20)
    finally:
        sys.setprofile(previous)
    left_out = [
        name
        for name, it in [*public_callables(stx), ("Pipeline.__call__", stx.Pipeline.__call__)]
        if inspect.signature(it).parameters.keys() & {"stream", "device", "options"}
        and it.__code__ not in called
    ]
    assert left_out == []
