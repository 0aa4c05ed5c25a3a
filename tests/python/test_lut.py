import contextlib
import copy
import gc
import itertools
import locale
import pickle
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import subtexel as stx
from locations import COMMAND
from references import TYPES, assert_same, assert_within, full_scale, noise

FILTERS = ["tetrahedral", "linear"]
IMAGE = noise((120, 161, 3))
LEVELS = noise((256, 3), seed=1)
IDENTITY_ROWS = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n"


def identity(size):
    return np.moveaxis(np.indices([size] * 3), 0, -1) / (size - 1)


def rough_cube(size, seed=0):
    return stx.Lut(table_3d=noise((size, size, size, 3), "float32", seed))


def indexed(image, table):
    return table[image, np.arange(table.shape[1])]


def cells(colours, domain, size):
    low, high = np.array(domain)
    position = np.clip((colours - low) / (high - low), 0, 1) * (size - 1)
    corner = np.minimum(position.astype(int), size - 2)
    return corner, position - corner


def reference(image, lut, filter="tetrahedral"):
    """In float64, as weighted sums of a cell's corners. The result is not rounded."""
    scale = full_scale(image.dtype)
    colours = image[..., :3].astype(float) / scale
    if lut.table_1d is not None:
        corner, fraction = cells(colours, lut.domain_1d, len(lut.table_1d))
        below, above = indexed(corner, lut.table_1d), indexed(corner + 1, lut.table_1d)
        colours = (1 - fraction) * below + fraction * above
    if lut.table_3d is not None:
        corner, fraction = cells(colours, lut.domain_3d, len(lut.table_3d))
        colours = 0
        for step in itertools.product([False, True], repeat=3):
            if filter == "linear":
                weight = np.where(step, fraction, 1 - fraction).prod(-1)
            else:
                least_taken = fraction.min(-1, where=step, initial=1)
                most_left = fraction.max(-1, where=np.logical_not(step), initial=0)
                weight = np.maximum(least_taken - most_left, 0)
            points = lut.table_3d[tuple(np.moveaxis(corner + step, -1, 0))]
            colours = colours + weight[..., None] * points
    colours = colours if scale == 1 else np.clip(colours, 0, 1) * scale
    return np.concatenate([colours, image[..., 3:]], -1)


def float_error(lut):
    """The bound of docs/luts.md on the arithmetic, with white as 1."""
    error = 0
    for table, domain in ((lut.table_1d, lut.domain_1d), (lut.table_3d, lut.domain_3d)):
        if table is not None:
            low, high = np.array(domain)
            steps = sum(abs(np.diff(table, axis=axis)).max() for axis in range(table.ndim - 1))
            slope = steps * (len(table) - 1) / (high - low).min()
            error = slope * (error + 2**-21 * abs(np.array(domain)).max())
            error += 2**-21 * abs(table).max()
    return error


def assert_accurate(result, image, lut, filter, expected=None):
    expected = reference(image, lut, filter) if expected is None else expected
    assert result.dtype == image.dtype
    rounding = {"float32": 0, "float16": 2**-11 * abs(expected).max()}.get(image.dtype.name, 0.5)
    if image.dtype == np.uint8 and lut.table_3d is not None:
        rounding += max(1 / 256, abs(lut.table_3d).max() / 128)
    assert_within(result, expected, rounding + float_error(lut) * full_scale(image.dtype))
    if full_scale(image.dtype) > 1:
        assert_within(result, expected, 1)


@pytest.fixture
def apply(place):
    return lambda image, lut, **options: place.get(stx.apply_lut(place.put(image), lut, **options))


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


def assert_same_lut(actual, expected):
    for name in ("table_1d", "table_3d", "domain_1d", "domain_3d"):
        np.testing.assert_array_equal(getattr(actual, name), getattr(expected, name))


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


# .cube files


def rows_of(cube):
    return "".join(
        f"{r!r} {g!r} {b!r}\n" for r, g, b in cube.swapaxes(0, 2).reshape(-1, 3).tolist()
    )


SPELLED = stx.Lut(table_3d=rough_cube(3).table_3d, domain_3d=[(0, -0.5, 0), (1, 2, 1.5)])
KEYWORDS = [
    'TITLE "A # look"\n',
    "LUT_3D_SIZE 3\n",
    "DOMAIN_MIN 0 -.5 0\n",
    "DOMAIN_MAX 1. +2 15e-1\n",
]
PLAIN = "".join(KEYWORDS) + rows_of(SPELLED.table_3d)
SPELLINGS = {
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "tabs": PLAIN.replace(" ", "\t").replace("\n", " \t\n  "),
    "BOM": "\ufeff" + PLAIN,
    "comments": "# é\n\n" + PLAIN.replace("\n", " # 1 2 3\n\n#LUT_1D_SIZE 2\n"),
    "unquoted title": PLAIN.replace('"A # look"', "1 2 3 Été"),
    "lower case": PLAIN.lower(),
    "no last newline": PLAIN.rstrip(),
    "keywords last": rows_of(SPELLED.table_3d) + "".join(KEYWORDS),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_give_the_same_table(spelling):
    assert_same_lut(stx.read_lut(SPELLINGS[spelling].encode()), SPELLED)


def test_keywords_come_in_any_order():
    for keywords in itertools.permutations(KEYWORDS):
        text = "".join(keywords) + rows_of(SPELLED.table_3d)
        assert_same_lut(stx.read_lut(text.encode()), SPELLED)


def test_a_cube_of_65(tmp_path):
    lut = rough_cube(65)
    (tmp_path / "65.cube").write_text("LUT_3D_SIZE 65\n" + rows_of(lut.table_3d))
    assert_same_lut(stx.read_lut(tmp_path / "65.cube"), lut)


def test_a_comma_decimal_locale():
    before = locale.setlocale(locale.LC_ALL)
    try:
        locale.setlocale(locale.LC_ALL, "de_DE.UTF-8")
    except locale.Error:
        pytest.skip("the locale de_DE.UTF-8 is not installed")
    try:
        assert locale.localeconv()["decimal_point"] == ","
        assert_same_lut(stx.read_lut(PLAIN.encode()), SPELLED)
    finally:
        locale.setlocale(locale.LC_ALL, before)


@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize(
    "header",
    [
        "DOMAIN_MIN 0 0 0\nDOMAIN_MAX 2 2 2",
        "LUT_3D_INPUT_RANGE 0 2",
        "LUT_1D_SIZE 2\n0 0 1e-60\n0.5 0.5 0.5",
        "LUT_1D_SIZE 2\nDOMAIN_MAX 2 2 2\n0 0 0\n1 1 1",
    ],
)
def test_domains_and_shapers(apply, header, filter):
    lut = stx.read_lut(f"LUT_3D_SIZE 2\n{header}\n{IDENTITY_ROWS}".encode())
    pixel = np.array([[[200, 100, 50]]], np.uint8)
    assert apply(pixel, lut, filter=filter).tolist() == [[[100, 50, 25]]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the file ends without LUT_1D_SIZE or LUT_3D_SIZE"),
        ("\x89PNG\r\n\x1a\n\0", r"line 1: '\?\?PNG' is neither a number nor a keyword"),
        ("\r\nLUT_3D_SIZE 100000", "line 2: LUT_3D_SIZE is '100000'.*limit of 256"),
        ("LUT_1D_SIZE 99999999999999999999", "line 1: .*limit of 65536"),
        ("LUT_3D_SIZE 1", "line 1: .*from 2"),
        ("LUT_3D_SIZE 2.5", "line 1: .*one integer"),
        ("LUT_3D_SIZE 2 2 2", "line 1: .*is '2 2 2'"),
        ("LUT_3D_SIZE", "line 1: LUT_3D_SIZE is ''"),
        ("LUT_3D_SIZE 256\n0 0 0\n", "line 2: the file ends after 1 of its 16777216 rows"),
        (
            "LUT_1D_SIZE 2\n" + IDENTITY_ROWS,
            "line 4: the sizes call for 2 rows, but the file has 8",
        ),
        ("LUT_1D_SIZE 2\n0 0\n1 1 1", "line 2: there are 2 numbers; give 3"),
        ("LUT_1D_SIZE 2\n0 0 0\n1 1 1 1", "line 3: there are 4 numbers"),
        ("LUT_1D_SIZE 2\n0 0 0\n0,5 1 1", "line 3: '0,5' is not a number"),
        ("LUT_1D_SIZE 2\n0 0 0\nnan 1 1", "line 3: 'nan' is not a number"),
        ("LUT_1D_SIZE 2\n0 0 0\n1 1e39 1", "line 3: '1e39' is not a number within"),
        ("LUT_1D_SIZE 2\n\nLUT_1D_SIZE 3", "line 3: LUT_1D_SIZE was given on line 1 too"),
        ("LUT_1D_SIZE 2\nDOMAIN_MIN 0 1 0", "line 2: the domain runs from 1 to 1"),
        ("LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0", "line 2: there are 1 numbers; give 2"),
        ("LUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 2\nDOMAIN_MAX 1 1 1", "line 3: this contradicts"),
        ("LUT_3D_SIZE 2\nLUT_IN_VIDEO_RANGE", "line 2: LUT_IN_VIDEO_RANGE is not supported"),
    ],
)
def test_a_malformed_file_gets_its_line(tmp_path, text, message):
    (tmp_path / "bad.cube").write_bytes(text.encode())
    with pytest.raises(OSError, match=rf"bad\.cube': {message}"):
        stx.read_lut(tmp_path / "bad.cube")


@given(st.integers(0, len(PLAIN)), st.integers(0, 40), st.binary(max_size=8))
def test_a_damaged_file_is_read_or_refused(start, length, patch):
    try:
        outcome = repr(
            stx.read_lut(PLAIN[:start].encode() + patch + PLAIN[start + length :].encode())
        )
    except OSError as error:
        outcome = str(error)
    assert outcome.startswith(("<subtexel.Lut: 3-D, 3 points>", "cannot read the bytes: line "))


@pytest.fixture
def cube_files(public_data):
    paths = sorted((public_data / "formats" / "cube").glob("*.cube"))
    assert paths
    return paths


def wide_noise(dtype):
    """Floats reach past every file's domain."""
    image = noise((64, 65, 3), dtype)
    return image if full_scale(dtype) > 1 else image * 7 - 2.5


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("filter", FILTERS)
def test_public_files_give_float64s_values(apply, cube_files, dtype, filter):
    image = wide_noise(dtype)
    for path in cube_files:
        lut = stx.read_lut(path)
        rows = [line.split() for line in path.read_text().splitlines()]
        rows = np.float32([row for row in rows if row and row[0][0] in "-.0123456789"])
        cube = None if lut.table_3d is None else lut.table_3d.swapaxes(0, 2).reshape(-1, 3)
        assert_same(np.vstack([part for part in (lut.table_1d, cube) if part is not None]), rows)
        assert_accurate(apply(image, lut, filter=filter), image, lut, filter)


@pytest.mark.parametrize("filter", FILTERS)
def test_public_files_give_opencolorios_values(cube_files, filter, tmp_path):
    ocio = pytest.importorskip("PyOpenColorIO", reason="OpenColorIO is not installed")
    image = wide_noise("float32")
    for path in cube_files:
        lut = stx.read_lut(path)
        name = "LINEAR" if lut.table_3d is None else filter.upper()
        # It refuses a title in Resolve's dialect.
        plain = tmp_path / path.name
        plain.write_text(re.sub("(?m)^TITLE.*", "", path.read_text()))
        transform = ocio.FileTransform(str(plain), interpolation=getattr(ocio, f"INTERP_{name}"))
        processor = ocio.Config.CreateRaw().getProcessor(transform)
        expected = image.copy()
        processor.getOptimizedCPUProcessor(ocio.OPTIMIZATION_NONE).applyRGB(expected)
        assert_within(stx.apply_lut(image, lut, filter=filter), expected, 2 * float_error(lut))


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


# The command


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "look.cube").write_text(PLAIN)

    def run(options, status=0):
        line = [COMMAND, "lut", "in.png", "out.png", *options.split()]
        done = subprocess.run(line, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stderr

    return run


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_command_gives_the_functions_bytes(command, device):
    if device == "cuda" and not stx.info()["gpus"]:
        pytest.skip("this machine has no GPU")
    for filter, image in zip(FILTERS, [IMAGE, noise((9, 11, 4), "uint16")], strict=True):
        stx.write("in.png", image)
        command(f"--lut look.cube --filter {filter} --device {device}")
        assert_same(stx.read("out.png"), stx.apply_lut(image, SPELLED, filter=filter))


@pytest.mark.parametrize("channels", [[0, 0, 0], [0, 0, 0, 1]])
def test_the_command_turns_grey_into_colour(command, channels):
    stx.write("in.png", IMAGE[..., : len(channels) - 2])
    command("--lut look.cube")
    assert_same(stx.read("out.png"), stx.apply_lut(IMAGE[..., channels], SPELLED))


def test_the_command_tells_bad_files_from_wrong_usage(command, tmp_path):
    stx.write("in.png", IMAGE)
    (tmp_path / "bad.cube").write_text("LUT_3D_SIZE 2\n0 0\n")
    assert "'bad.cube': line 2" in command("--lut bad.cube", 1)
    assert "'absent.cube': No such file" in command("--lut absent.cube", 1)
    assert "--lut is missing" in command("", 2)
    assert "tetrahedral" in command("--lut look.cube --filter cubic", 2)
    assert not (tmp_path / "out.png").exists()
