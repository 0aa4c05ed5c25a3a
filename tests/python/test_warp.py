from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from scipy import ndimage

import subtexel as stx
from references import SCIPY_MODES, assert_same, assert_within, exact_resize, noise

AFFINE = np.array([[0.9, 0.37, -11.3], [-0.41, 1.07, 23.9], [0, 0, 1]])
PERSPECTIVE = np.array([[1.1, 0.05, -30], [0.02, 1.1, -20], [5e-5, 5e-5, 1]])


def source_points(matrix, x, y):
    across, down, scale = np.tensordot(np.linalg.inv(matrix), np.broadcast_arrays(x, y, 1), 1)
    return across / scale, down / scale


def by_scipy(image, x, y, border, fill=0):
    return ndimage.map_coordinates(image, [y, x], float, 1, SCIPY_MODES[border], fill)


@pytest.mark.parametrize("border", SCIPY_MODES)
@pytest.mark.parametrize(("dtype", "bound"), [("uint8", 0.501), ("uint16", 0.52)])
@pytest.mark.parametrize(("width", "height", "step"), [(97, 61, 1), (3840, 2160, 7)])
def test_linear_warps_follow_scipy(place, border, dtype, bound, width, height, step):
    image = noise((height, width), dtype)
    for matrix in (AFFINE, PERSPECTIVE):
        result = place.get(stx.warp(place.put(image), matrix, border=border, fill=9))
        points = source_points(matrix, np.arange(width)[::step], np.arange(height)[::step, None])
        assert_within(result[::step, ::step], by_scipy(image, *points, border, 9), bound)


def test_a_matrix_means_what_it_does_in_opencv(place):
    image = cv2.GaussianBlur(noise((80, 120, 3)), None, 3)
    matrix = cv2.getRotationMatrix2D((59.5, 39.5), 25, 1)
    expected = cv2.warpAffine(image, matrix, (120, 80), borderMode=cv2.BORDER_REFLECT)
    for result in (
        stx.rotate(place.put(image), 25, border="reflect"),
        stx.rotate(place.put(image), -25, border="reflect", inverse=True),
        stx.warp(place.put(image), place.put(matrix), border="reflect"),
        stx.warp(
            place.put(image), cv2.invertAffineTransform(matrix), border="reflect", inverse=True
        ),
    ):
        assert_within(place.get(result), expected, 1)


def test_sizes(place):
    image = noise((6, 11, 3))
    for quarters in range(-1, 5):
        turned = stx.rotate(place.put(image), 90 * quarters, expand=True, filter="lanczos")
        assert_same(place.get(turned), np.rot90(image, quarters))
    assert stx.rotate(place.put(image), 30, expand=True).shape == (11, 13, 3)
    assert_same(place.get(stx.warp(place.put(image), np.eye(3), width=4)), image[:, :4])


def test_batches_take_a_matrix_or_a_map_for_each_image(place):
    batch = noise((11, 6, 20, 5))
    shifts = [[[1, 0, index], [0, 1, 0]] for index in range(11)]
    maps = np.stack(
        [np.dstack(np.meshgrid(np.arange(20) - index, np.arange(6))) for index in range(11)]
    )
    expected = np.stack([np.roll(image, index, axis=1) for index, image in enumerate(batch)])
    options = {"border": "wrap", "layout": "hwc"}
    assert_same(place.get(stx.warp(place.put(batch), shifts, **options)), expected)
    assert_same(place.get(stx.remap(place.put(batch), maps, **options)), expected)
    one_map = place.put(maps[3].astype(np.float32))
    assert_same(
        place.get(stx.remap(place.put(batch), one_map, **options)), np.roll(batch, 3, axis=2)
    )


def test_in_place_and_with_a_fill_for_each_plane(place):
    planes = noise((3, 8, 9))
    image = place.put(planes)
    stx.warp(image, [[1, 0, 2], [0, 1, 0]], fill=(1, 2, 3), layout="chw", out=image)
    bars = np.broadcast_to(np.array([1, 2, 3], np.uint8)[:, None, None], (3, 8, 2))
    assert_same(place.get(image), np.dstack([bars, planes[..., :7]]))


def test_clear_pixels_leave_no_fringe(place):
    image = place.put(np.full((4, 4, 4), (200, 100, 50, 254), np.uint8))
    result = place.get(stx.warp(image, [[1, 0, 0.5], [0, 1, 0]], alpha="straight"))
    assert result[1, 0].tolist() == [200, 100, 50, 127]


def test_fetch_changes_no_integer(place):
    image = noise((1024, 1024, 4))
    expected = stx.rotate(image, 20, precision="texture", border="wrap")
    for fetch in ("auto", "texture", "global"):
        result = stx.rotate(place.put(image), 20, precision="texture", border="wrap", fetch=fetch)
        assert_same(place.get(result), expected)


def zone_plate(side):
    squares = (np.arange(side) - side / 2) ** 2
    return np.rint(127.5 + 127.5 * np.cos(np.pi * (squares + squares[:, None]) / side)).astype("u1")


@pytest.mark.parametrize("picture", ["zone plate", "photo"])
def test_antialiasing_is_close_to_heavy_supersampling(place, photo, picture):
    image = (
        zone_plate(512) if picture == "zone plate" else stx.read(photo)[450:962, 100:612, 1].copy()
    )
    matrix = np.array([[0.33, 0.12, -4], [-0.05, 0.4, 6], [2e-4, 2e-3, 1]])
    fine = (np.arange(96 * 16) + 0.5) / 16 - 0.5
    samples = by_scipy(image, *source_points(matrix, fine, fine[:, None]), "reflect")
    reference = samples.reshape(96, 16, 96, 16).mean(axis=(1, 3))
    ours = stx.warp(place.put(image), matrix, width=96, height=96, border="reflect", antialias=True)
    theirs = cv2.warpPerspective(image, matrix, (96, 96), borderMode=cv2.BORDER_REFLECT)
    errors = [np.sqrt(np.mean((result - reference) ** 2)) for result in (place.get(ours), theirs)]
    print(f"{picture}: RMS error {errors[0]:.2f}, and {errors[1]:.2f} in OpenCV")
    assert errors[0] < errors[1] / 4


def test_antialiasing_leaves_the_other_axis_sharp(place):
    image = noise((20, 75, 3))
    result = stx.warp(
        place.put(image), [[5, 0, 2], [0, 1, 0]], width=15, inverse=True, antialias=True
    )
    assert_within(place.get(result), exact_resize(image, 15, 20, "area"), 0.501)


def test_wild_matrices_end_soon(place):
    image = place.put(np.full((30, 30), 77, np.uint8))
    for matrix in ([[1e20, 0, 0], [0, 1e20, 0], [0, 0, 1]], [[1, 0, 0], [0, 1, 0], [0, 0.125, -1]]):
        result = stx.warp(image, matrix, inverse=True, antialias=True, border="wrap", fill=77)
        assert_same(place.get(result), np.full((30, 30), 77, np.uint8))


def test_two_streams_with_different_matrices_and_textures(gpu):
    pixels = noise((64, 64, 4))

    def count_wrong(degrees):
        options = {"precision": "texture", "fetch": "texture"}
        expected = stx.rotate(pixels, degrees, **options)
        with gpu.using(gpu.new_stream()):
            images = [gpu.put(pixels) for _ in range(1000)]  # more textures than a context keeps
            results = [stx.rotate(image, degrees, **options) for image in images]
            return sum(not np.array_equal(gpu.get(result), expected) for result in results)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(count_wrong, [10, 70])) == [0, 0]


def test_a_warp_can_be_captured(gpu):
    pixels = noise((64, 64, 2), "uint16")
    image, out = gpu.put(pixels), gpu.put(pixels * 0)
    options = {"precision": "texture", "fetch": "texture"}
    gpu.capture(lambda: stx.rotate(image, 33, out=out, **options))()
    gpu.synchronize()
    assert_same(gpu.get(out), stx.rotate(pixels, 33, **options))


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda a: stx.warp(a, np.zeros((2, 3))), ValueError, "singular"),
        (lambda a: stx.warp(a, np.eye(2)), ValueError, r"matrix has the shape \(2, 2\)"),
        (lambda a: stx.warp(a, [np.eye(3)] * 2), ValueError, "2 matrices were given for 1 images"),
        (lambda a: stx.warp(a, np.eye(3), width=-1), ValueError, "width=-1"),
        (lambda a: stx.rotate(a, float("nan")), ValueError, "degrees=nan"),
        (lambda a: stx.rotate(a, "30"), TypeError, "degrees='30'"),
        (lambda a: stx.remap(a, np.zeros((4, 4))), ValueError, r"\(H, W, 2\)"),
    ],
)
def test_bad_arguments(call, kind, message):
    with pytest.raises(kind, match=message):
        call(noise((4, 4)))
