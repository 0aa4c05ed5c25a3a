import contextlib
import copy
import gc
import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import subtexel as stx
from lut_cases import (
    FILTERS,
    IMAGE,
    LEVELS,
    apply_on,
    assert_accurate,
    assert_same_lut,
    identity,
    indexed,
    reference,
    rough_cube,
)
from references import TYPES, assert_same, assert_within, full_scale, noise


@pytest.fixture
def apply(place):
    return partial(apply_on, place)


# Tables of levels


@pytest.mark.parametrize("channels", [1, 2, 3, 4, 7])
def test_levels_are_looked_up_exactly(apply, place, channels):
    images, table = noise((2, 33, 171, channels)), noise((256, channels), seed=1)
    expected = indexed(images, table)
    for given_as in (table, table.tolist(), table.astype(">i8"), place.put(table)):
        assert_same(apply(images, given_as, layout="hwc"), expected)
        planar = apply(images.transpose(0, 3, 1, 2).copy(), given_as, layout="chw")
        assert_same(planar, expected.transpose(0, 3, 1, 2))
    assert_same(apply(images, place.put(table)[:, 0], layout="hwc"), table[images, 0])


def test_grey_takes_a_flat_table(apply):
    assert_same(apply(IMAGE[..., 0], range(255, -1, -1)), 255 - IMAGE[..., 0])


def test_three_columns_leave_alpha_alone(apply):
    image = noise((9, 70, 4))
    assert_same(apply(image, LEVELS), np.dstack([indexed(image[..., :3], LEVELS), image[..., 3]]))


@pytest.mark.parametrize(
    ("lut", "error", "message"),
    [
        (np.linspace(0, 1, 256), TypeError, r"array of float64.*Lut\(table_1d"),
        ("look.cube", TypeError, "lut is a str; give read_lut's result"),
        (None, TypeError, "lut is a NoneType"),
        (range(1, 257), ValueError, "holds the value 256"),
        (range(255), ValueError, r"shape \(255,\)"),
        (LEVELS.T, ValueError, r"shape \(3, 256\)"),
        (LEVELS[:, :0], ValueError, r"shape \(256, 0\)"),
        (LEVELS[:, :2], ValueError, "the table has 2 channels"),
        ([[1, 2], [3]], ValueError, "rows of different lengths"),
    ],
)
def test_wrong_tables_are_named(lut, error, message):
    with pytest.raises(error, match=message):
        stx.apply_lut(IMAGE, lut)


def test_wrong_images_and_options_are_named():
    with pytest.raises(TypeError, match="the image is uint16; give a Lut"):
        stx.apply_lut(IMAGE.astype(np.uint16), LEVELS)
    with pytest.raises(ValueError, match=r"grey.*convert the image to RGB"):
        stx.apply_lut(IMAGE[..., 0], rough_cube(2))
    for lut in (LEVELS, rough_cube(2)):
        with pytest.raises(ValueError, match=r"filter='cubic'.*tetrahedral"):
            stx.apply_lut(IMAGE, lut, filter="cubic")


# Interpolation


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("filter", FILTERS)
def test_results_are_those_of_float64(apply, dtype, filter):
    curves = {"table_1d": noise((7, 3), "float32"), "domain_1d": [(-0.1, 0, 0.2), (1, 1.3, 0.9)]}
    steep = {"table_1d": np.linspace(0, 1, 4096) ** (1 / 1.2)}
    cube = {"table_3d": noise((5, 5, 5, 3), "float32") * 1.2 - 0.1, "domain_3d": (-0.1, 1.1)}
    luts = [stx.Lut(**tables) for tables in (curves, steep, cube, curves | cube)]
    for lut, channels in itertools.product([*luts, rough_cube(33), rough_cube(65)], [3, 4]):
        images = noise((2, 300, 257, channels), dtype)
        assert_accurate(apply(images, lut, filter=filter), images, lut, filter)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize("size", [5, 1000, 65536])
def test_integers_follow_curves_of_any_steepness(apply, dtype, size):
    image = noise((200, 201, 3), dtype)
    curves = {"table_1d": noise((size, 3), "float32"), "domain_1d": (-0.1, 1.3)}
    for lut in (stx.Lut(**curves), stx.Lut(**curves, table_3d=identity(2))):
        assert_within(apply(image, lut), reference(image, lut), 0.8)


@pytest.mark.parametrize("gain", [1.5, 3, 7, 15, 100])
def test_values_far_above_white_keep_bytes_accurate(apply, gain):
    lut = stx.Lut(table_3d=identity(9) ** 4 * gain)
    assert_within(apply(IMAGE, lut), reference(IMAGE, lut), 0.5 + 1 / 16 + 1e-3)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize("filter", FILTERS)
def test_an_identity_changes_nothing(apply, dtype, filter):
    image = noise((400, 401, 3), dtype)
    image[0, :2] = [[0], [full_scale(dtype)]]
    for size in (2, 17, 33, 64):
        assert_same(apply(image, stx.Lut(table_3d=identity(size)), filter=filter), image)
        assert_same(apply(image, stx.Lut(table_1d=np.linspace(0, 1, size**2))), image)


def test_a_red_corner_made_blue(apply):
    cube = identity(2)
    cube[1, 0, 0] = (0, 0, 1)
    lut, grey = stx.Lut(table_3d=cube), np.full((1, 1, 3), 128, np.uint8)
    assert apply(grey, lut).tolist() == [[[128, 128, 128]]]
    assert apply(grey, lut, filter="linear").tolist() == [[[96, 128, 160]]]
    for red, green, blue in itertools.permutations([50, 120, 200]):
        moved = max(0, red - max(green, blue))
        result = apply(np.array([[[red, green, blue]]], np.uint8), lut)
        assert result.tolist() == [[[red - moved, green, blue + moved]]]


@pytest.mark.parametrize("dtype", TYPES)
def test_grey_follows_a_single_curve(apply, dtype):
    lut, image = stx.Lut(table_1d=[1, 0.2, 0]), noise((9, 70, 4), dtype)
    in_colour = apply(image, lut)
    assert_same(apply(image[..., 0], lut), in_colour[..., 0])
    assert_same(apply(image[..., 2:], lut), in_colour[..., 2:])


@pytest.mark.parametrize("lut", [LEVELS, rough_cube(9)], ids=["levels", "cube"])
def test_layouts_overlap_and_empty_batches(apply, place, lut):
    expected = stx.apply_lut(IMAGE, lut)
    planar = apply(IMAGE.transpose(2, 0, 1).copy(), lut, layout="chw")
    assert_same(planar, expected.transpose(2, 0, 1))
    image = place.put(IMAGE)
    assert stx.apply_lut(image, lut, out=image) is image
    assert_same(place.get(image), expected)
    image = place.put(IMAGE)
    stx.apply_lut(image[:60], lut, out=image[4:64])
    assert_same(place.get(image)[4:64], expected[:60])
    assert apply(np.zeros((0, 4, 5, 3), np.uint8), lut).shape == (0, 4, 5, 3)


@pytest.mark.parametrize("shape", [(2, 40_000, 3), (2_100_000, 1, 3), (70_000, 2, 2, 3)])
def test_long_sides_and_batches(apply, shape):
    image = noise(shape)
    assert_same(apply(image, LEVELS), indexed(image, LEVELS))
    assert_same(apply(image, stx.Lut(table_3d=1 - identity(3))), 255 - image)


# The Lut class


def test_a_lut_can_be_pickled_and_copied():
    both = stx.Lut(table_1d=[0, 0.3, 1], table_3d=rough_cube(3).table_3d, domain_3d=(-1, 2))
    for lut in (both, rough_cube(4), stx.Lut(table_1d=[1, 0], domain_1d=[(0, 0, 0), (1, 2, 3)])):
        for twin in (pickle.loads(pickle.dumps(lut)), copy.deepcopy(lut)):
            assert_same_lut(twin, lut)
            assert_same(stx.apply_lut(IMAGE, twin), stx.apply_lut(IMAGE, lut))
    assert repr(both) == "<subtexel.Lut: 1-D, 3 points; 3-D, 3 points>"


def test_a_lut_owns_its_values():
    values = identity(20).astype(np.float32)
    table = stx.Lut(table_3d=values).table_3d
    values[:] = 0
    gc.collect()
    assert_same(table, identity(20).astype(np.float32))
    with pytest.raises(ValueError, match="read-only"):
        table[0] = 1


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({}, "there is no table"),
        ({"table_1d": [0]}, "2 to 65536 points"),
        ({"table_1d": np.zeros((3, 2))}, r"table_1d has the shape \(3, 2\)"),
        ({"table_3d": np.zeros((2, 4, 8, 3))}, r"give \(N, N, N, 3\)"),
        ({"table_3d": np.zeros(3)}, "table_3d has the shape"),
        ({"table_1d": [0, np.inf]}, "holds the value inf"),
        ({"table_1d": [0, 1], "domain_1d": (1, 0)}, "runs from 1 to 0"),
        ({"table_1d": [0, 1], "domain_1d": (0, 1, 2)}, "domain_1d has the shape"),
        ({"table_1d": [0, 1], "domain_3d": (0, 1)}, "without table_3d"),
    ],
)
def test_wrong_luts_are_named(tables, message):
    with pytest.raises(ValueError, match=message):
        stx.Lut(**tables)


# Streams and graphs


def test_two_threads_with_different_luts(place):
    def count_wrong(lut):
        expected = stx.apply_lut(IMAGE[:20], lut)
        with place.using(place.new_stream()) if place.on_gpu else contextlib.nullcontext():
            image = place.put(IMAGE[:20])
            results = [stx.apply_lut(image, lut) for _ in range(1000)]
            return sum(not np.array_equal(place.get(result), expected) for result in results)

    with ThreadPoolExecutor(2) as pool:
        for luts in ([rough_cube(5), rough_cube(5, seed=1)], [LEVELS, LEVELS[::-1]]):
            assert list(pool.map(count_wrong, luts)) == [0, 0]


def test_a_table_still_being_written_and_dropped_at_once(gpu):
    side = gpu.new_stream()
    image, levels, zeros = gpu.put(IMAGE), gpu.put(LEVELS), gpu.put(LEVELS * 0)
    # The first round loads kernels and fills the allocators, either of which may wait.
    for delay in (1, 300_000_000):
        table = zeros + 0
        gpu.synchronize()
        with gpu.using(side):
            gpu.delay(delay)
            table += levels
        result = stx.apply_lut(image, table, stream=side)
        del table
        successor = zeros + 255  # would take the table's memory, were that free
        still_queued = gpu.is_busy(side)
        gpu.synchronize()
        assert_same(gpu.get(result), indexed(IMAGE, LEVELS))
        assert_same(gpu.get(successor), np.full_like(LEVELS, 255))
        del result, successor
    assert still_queued


def test_a_table_on_the_gpu_needs_its_image_there(gpu):
    with pytest.raises(ValueError, match="lut is on GPU 0, but the image is on the host"):
        stx.apply_lut(IMAGE, gpu.put(LEVELS))


def test_repeated_calls_can_be_captured_and_outlive_their_lut(gpu):
    image, out = gpu.put(IMAGE * 0), gpu.put(IMAGE * 0)
    luts = [rough_cube(5), rough_cube(40), LEVELS.copy(), gpu.put(LEVELS)]
    expected = stx.apply_lut(stx.apply_lut(IMAGE, luts[0]), luts[1])
    expected = indexed(indexed(expected, LEVELS), LEVELS)

    def work():
        for index, lut in enumerate(luts):
            stx.apply_lut(out if index else image, lut, out=out)

    work()
    gpu.synchronize()
    replay = gpu.capture(work)
    del luts[:3]
    for seed in range(600):
        stx.apply_lut(image, rough_cube(2, seed))
    image += gpu.put(IMAGE)
    gpu.synchronize()
    replay()
    gpu.synchronize()
    assert_same(gpu.get(out), expected)


@pytest.mark.filterwarnings("ignore:The CUDA Graph is empty")
def test_a_new_lut_cannot_be_captured(gpu):
    image, lut = gpu.put(IMAGE), rough_cube(2)
    with pytest.raises(RuntimeError, match="make the same call once before"):
        gpu.capture(lambda: stx.apply_lut(image, lut, out=image))
