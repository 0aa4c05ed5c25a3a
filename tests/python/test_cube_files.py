import itertools
import locale
import re
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import subtexel as stx
from locations import COMMAND
from lut_cases import (
    FILTERS,
    IDENTITY_ROWS,
    IMAGE,
    apply_on,
    assert_accurate,
    assert_same_lut,
    float_error,
    rough_cube,
    rows_of,
)
from references import TYPES, assert_same, assert_within, full_scale, noise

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
def test_domains_and_shapers(place, header, filter):
    lut = stx.read_lut(f"LUT_3D_SIZE 2\n{header}\n{IDENTITY_ROWS}".encode())
    pixel = np.array([[[200, 100, 50]]], np.uint8)
    assert apply_on(place, pixel, lut, filter=filter).tolist() == [[[100, 50, 25]]]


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
def test_public_files_give_float64s_values(place, cube_files, dtype, filter):
    image = wide_noise(dtype)
    for path in cube_files:
        lut = stx.read_lut(path)
        rows = [line.split() for line in path.read_text().splitlines()]
        rows = np.float32([row for row in rows if row and row[0][0] in "-.0123456789"])
        cube = None if lut.table_3d is None else lut.table_3d.swapaxes(0, 2).reshape(-1, 3)
        assert_same(np.vstack([part for part in (lut.table_1d, cube) if part is not None]), rows)
        assert_accurate(apply_on(place, image, lut, filter=filter), image, lut, filter)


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
