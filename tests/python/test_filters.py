"""Filters against SciPy in float64, and against OpenCV's Sobel."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from scipy import ndimage

import subtexel as stx
from references import SCIPY_MODES, TYPES, assert_same, assert_within, full_scale, noise

pytestmark = pytest.mark.filterwarnings("error")
each_border = pytest.mark.parametrize("border", SCIPY_MODES)
each_type = pytest.mark.parametrize("dtype", [*TYPES, "int16"])
FILL = 3


def picture(dtype, shape=(37, 83, 3)):
    if dtype == "int16":
        return noise(shape, "uint16").view(dtype)
    image = noise(shape, dtype)
    return image - 0.25 if image.dtype.kind == "f" else image


def by_scipy(function, image, border, *arguments, **options):
    mode = SCIPY_MODES[border]
    planes = image.astype(np.float64).transpose(2, 0, 1)
    return np.dstack([function(it, *arguments, mode=mode, cval=FILL, **options) for it in planes])


def ours(place, function, image, border, *arguments, **options):
    return place.get(function(place.put(image), *arguments, border=border, fill=FILL, **options))


def half_a_last_place(expected, dtype):
    if np.issubdtype(dtype, np.integer):
        return 0.5
    return np.spacing(abs(expected).astype(dtype)).astype(np.float64) / 2


def assert_correctly_rounded(actual, expected):
    slack = 1e-12 * abs(expected).max()
    assert (abs(actual - expected) <= half_a_last_place(expected, actual.dtype) + slack).all()


@each_border
@each_type
@pytest.mark.parametrize("size", [3, 5, 7])
def test_sobel_is_exact(place, border, dtype, size):
    image = picture(dtype)
    slope, level = cv2.getDerivKernels(1, 0, size)
    x, y = (
        by_scipy(ndimage.correlate, image, border, it) for it in (level @ slope.T, slope @ level.T)
    )
    for output, expected in (("x", x), ("y", y), ("magnitude", np.hypot(x, y))):
        result = ours(place, stx.sobel, image, border, output, size=size)
        assert result.dtype == ("int16" if dtype == "uint8" and size < 7 else "float32")
        assert_correctly_rounded(result, expected)


def test_sobel_has_opencvs_signs_and_border(place):
    image = noise((50, 60))
    assert_same(place.get(stx.sobel(place.put(image), "x")), cv2.Sobel(image, cv2.CV_16S, 1, 0))
    assert_same(place.get(stx.sobel(place.put(image), "y")), cv2.Sobel(image, cv2.CV_16S, 0, 1))


@pytest.mark.parametrize("size", [3, 5])
def test_a_million_magnitudes_are_correctly_rounded(place, size):
    image = noise((1000, 1000))
    image[500:] = (image[500:] > 127) * 255
    x, y, magnitude = (
        place.get(stx.sobel(place.put(image), it, size=size)) for it in ("x", "y", "magnitude")
    )
    assert_same(magnitude, np.rint(np.hypot(x, y, dtype=float)).astype(np.int16))


@each_border
@each_type
@pytest.mark.parametrize("sigma", [(0.6, 0.6), (2, 1), (20, 5)])
def test_gaussian_is_close_to_float64(place, border, dtype, sigma):
    image = picture(dtype)
    radius = np.ceil(3 * np.array(sigma[::-1])).astype(int)
    expected = by_scipy(ndimage.gaussian_filter, image, border, sigma[::-1], radius=radius)
    bound = {"uint8": 0.501, "uint16": 0.55, "int16": 0.55, "float16": 1e-3, "float32": 2e-6}
    if border not in ("constant", "wrap") and max(radius) < 32:
        bound["uint8"] = 1  # with bytes between the passes
    assert_within(ours(place, stx.gaussian_blur, image, border, sigma), expected, bound[dtype])


@pytest.mark.parametrize("value", [np.inf, -np.inf, np.nan])
@pytest.mark.parametrize("size", [3, 5, 7])
def test_a_wild_value_in_a_wide_row_reaches_only_its_windows(place, value, size):
    image = np.ones((20, 700), np.float32)
    image[9, [0, 127, 300, 699]] = value
    reached = ndimage.maximum_filter(image != 1, size)
    result = place.get(stx.gaussian_blur(place.put(image), 1, size=size))
    np.testing.assert_array_equal(result, np.where(reached, value, 1))


@pytest.mark.parametrize("size", [(2, 1), (6, 4), (31, 31)])
def test_a_grey_box_rounds_halves_up(place, size):
    image = noise((40, 300, 1))
    sums = by_scipy(ndimage.correlate, image, "reflect", np.ones(size[::-1]))
    expected = np.floor(sums / np.prod(size) + 0.5).astype(np.uint8)
    assert_same(ours(place, stx.box_blur, image, "reflect", size), expected)


@each_border
@each_type
@pytest.mark.parametrize("size", [(3, 3), (4, 7), (31, 31), (201, 190)])
def test_box_is_correctly_rounded(place, border, dtype, size):
    image = picture(dtype)
    expected = by_scipy(ndimage.uniform_filter, image, border, size[::-1])
    assert_correctly_rounded(ours(place, stx.box_blur, image, border, size), expected)


@each_border
@each_type
@pytest.mark.parametrize("size", [(1, 1), (3, 3), (5, 5), (7, 7), (9, 3), (15, 15)])
def test_median_is_exact(place, border, dtype, size):
    image = picture(dtype, (37, 150, 2))
    expected = by_scipy(ndimage.median_filter, image, border, size[::-1])
    assert_same(ours(place, stx.median, image, border, size), expected.astype(dtype))


@each_border
@each_type
@pytest.mark.parametrize("size", [(3, 3), (2, 6), (40, 17), (1, 99)])
def test_erode_and_dilate_are_exact(place, border, dtype, size):
    image = picture(dtype)
    for function, theirs in (
        (stx.erode, ndimage.minimum_filter),
        (stx.dilate, ndimage.maximum_filter),
    ):
        expected = by_scipy(theirs, image, border, size[::-1])
        assert_same(ours(place, function, image, border, size), expected.astype(dtype))


@each_border
@each_type
@pytest.mark.parametrize("shape", [(1, 1), (7, 7), (2, 5), (3, 4), (5, 2), (33, 30)])
def test_correlate_is_close_to_float64(place, border, dtype, shape):
    image = picture(dtype)
    kernel = (noise(shape, "float32") - 0.3) / np.prod(shape)
    bound = 2e-6 * full_scale(dtype)
    expected = by_scipy(ndimage.correlate, image, border, kernel.astype(float))
    assert_within(ours(place, stx.correlate, image, border, kernel), expected, bound)
    across, down = kernel[0] * shape[0], kernel[:, 0] * shape[1]
    expected = by_scipy(ndimage.correlate, image, border, np.outer(down.astype(float), across))
    assert_within(
        ours(place, stx.correlate_separable, image, border, across, down), expected, bound
    )


def test_correlate_clips_only_when_asked(place):
    row = place.put(np.array([[0, 200, 0]], np.uint8))
    assert_same(place.get(stx.correlate(row, [[-1, 2]])), np.array([[-200, 400, -200]], np.float32))
    clipped = np.array([[0, 255, 0]], np.uint8)
    assert_same(place.get(stx.correlate(row, [[-1, 2]], dtype="uint8")), clipped)
    assert_same(
        place.get(stx.correlate(row, place.put([[-1, 2]]), out=place.put(clipped * 0))), clipped
    )


def test_a_wide_row_rounds_and_saturates_to_bytes(place):
    values = [np.nan, -np.inf, -3e9, -0.6, 0.5, 1.5, 2.5, 254.5, 255.5, 3e9, np.inf]
    levels = [0, 0, 0, 0, 0, 2, 2, 254, 255, 255, 255]
    row = place.put(np.array([values * 33], np.float32))
    result = place.get(stx.correlate(row, [[1]], dtype="uint8"))
    assert_same(result, np.array([levels * 33], np.uint8))


@each_type
def test_integral_is_exact(place, dtype):
    image = picture(dtype, (70, 101, 3))
    wide = np.float64 if image.dtype.kind == "f" else np.int64
    expected = np.pad(image.astype(wide).cumsum(0).cumsum(1), ((1, 0), (1, 0), (0, 0)))
    result = place.get(stx.integral(place.put(image)))
    assert result.dtype == wide
    assert_within(result, expected, 1e-9)
    assert_correctly_rounded(place.get(stx.integral(place.put(image), dtype="float32")), expected)


@pytest.mark.parametrize("shape", [(5, 127), (5, 128), (9, 421), (3000, 3001)])
@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_integral_of_long_grey_rows(shape, dtype):
    """The last shape saturates int32."""
    image = np.random.default_rng(0).integers(240, 256, shape, np.uint8)
    sums = np.pad(image.cumsum(0, np.int64).cumsum(1), ((1, 0), (1, 0)))
    assert np.array_equal(stx.integral(image, dtype=dtype), sums.clip(0, np.iinfo(dtype).max))


OPERATIONS = {
    "gaussian_blur": [1.5],
    "box_blur": [4],
    "median": [3],
    "erode": [3],
    "dilate": [(2, 5)],
    "sobel": [],
    "correlate": [[[1, 2], [3, 4]]],
    "correlate_separable": [[1, 2], [3, 4, 5]],
    "integral": [],
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_batches_and_planes_equal_single_images(place, name):
    batch = noise((3, 6, 20, 35))
    function, arguments = getattr(stx, name), OPERATIONS[name]
    expected = np.array([[function(plane, *arguments) for plane in image] for image in batch])
    assert_same(place.get(function(place.put(batch), *arguments, layout="chw")), expected)
    pixels = place.put(batch[:, :3].transpose(0, 2, 3, 1).copy())
    assert_same(place.get(function(pixels, *arguments)), expected[:, :3].transpose(0, 2, 3, 1))


def test_a_batch_of_70000(place):
    batch = noise((70000, 2, 2, 1))
    expected = np.broadcast_to(batch.max(axis=(1, 2), keepdims=True), batch.shape)
    assert_same(place.get(stx.dilate(place.put(batch), 3)), expected)


def test_straight_alpha_weights_the_colours(place):
    image = noise((30, 40, 4))
    alpha = image[..., 3:].astype(float)
    weighted, weights = (
        by_scipy(ndimage.gaussian_filter, it, "reflect101", 1, radius=3)
        for it in (image * alpha, alpha)
    )
    result = place.get(stx.gaussian_blur(place.put(image), 1, alpha="straight"))
    assert_within(result, np.dstack([weighted[..., :3] / weights, weights]), 0.501)


@pytest.mark.parametrize("side", [3, 33])
def test_two_streams_with_different_kernels(gpu, side):
    pixels = noise((64, 64), "float32")

    def count_wrong(seed):
        kernel = noise((side, side), "float32", seed)
        expected = stx.gaussian_blur(stx.correlate(pixels, kernel), seed)
        with gpu.using(gpu.new_stream()):
            image = gpu.put(pixels)
            results = [stx.gaussian_blur(stx.correlate(image, kernel), seed) for _ in range(1000)]
            return sum(not np.array_equal(gpu.get(result), expected) for result in results)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(count_wrong, [1, 30])) == [0, 0]


@pytest.mark.parametrize("sigma", [2, 200])
def test_a_filter_can_be_captured(gpu, sigma):
    pixels = noise((64, 64, 3))
    image, out = gpu.put(pixels), gpu.put(pixels * 0)
    stx.gaussian_blur(image, sigma, out=out)
    gpu.synchronize()
    replay = gpu.capture(lambda: stx.gaussian_blur(image, sigma, out=out))
    out[...] = 0
    gpu.synchronize()
    replay()
    gpu.synchronize()
    assert_same(gpu.get(out), stx.gaussian_blur(pixels, sigma))


@pytest.mark.parametrize(
    ("name", "arguments", "options", "error", "message"),
    [
        ("box_blur", [2.5], {}, TypeError, "size.*2.5"),
        ("box_blur", [(1, 2, 3)], {}, TypeError, r"\(width, height\)"),
        ("erode", [-1], {}, ValueError, "size=-1"),
        ("median", [(3, 2)], {}, ValueError, "odd"),
        ("median", [3], {"border": "mirror"}, ValueError, "reflect101"),
        ("median", [3], {"border": "constant", "fill": 300}, ValueError, "fill=300"),
        ("gaussian_blur", [0], {}, ValueError, "sigma=0"),
        ("gaussian_blur", [None], {}, TypeError, "sigma"),
        ("gaussian_blur", [1], {"size": 4}, ValueError, "odd"),
        ("gaussian_blur", [1], {"alpha": "straight"}, ValueError, "alpha"),
        ("sobel", ["z"], {}, ValueError, "x, y, magnitude"),
        ("sobel", [], {"size": 9}, ValueError, "3, 5 or 7"),
        ("sobel", [], {"dtype": "int64"}, TypeError, "int16"),
        ("correlate", [[1, 2, 3]], {}, ValueError, "rows of weights"),
        ("correlate", [[[1, 2], [3]]], {}, TypeError, "kernel"),
        ("correlate", [[[]]], {}, ValueError, r"\(1, 0\)"),
        ("correlate", [[[1e300]]], {}, ValueError, "finite"),
        ("correlate_separable", [[1], np.eye(2)], {}, ValueError, "kernel_y"),
        ("integral", [], {"dtype": "uint8"}, TypeError, "int32"),
    ],
)
def test_bad_arguments_are_named(name, arguments, options, error, message):
    with pytest.raises(error, match=message):
        getattr(stx, name)(noise((5, 5)), *arguments, **options)
