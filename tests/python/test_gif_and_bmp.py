"""GIF and BMP, beside Pillow."""

import io
import struct
import sys

import numpy as np
import pytest
from PIL import Image

import subtexel as stx
from locations import ROOT
from references import assert_same, noise, saved
from test_files import PROFILE

sys.path.append(str(ROOT / "tests" / "fuzz"))

from handmade import bmp


def assert_is_pillows(file, channels, page=0):
    image = stx.read(file, page=page)
    with Image.open(io.BytesIO(file)) as expected:
        expected.seek(page)
        assert_same(image, np.array(expected.convert({1: "L", 3: "RGB", 4: "RGBA"}[channels])))


@pytest.mark.parametrize("interlace", [False, True])
@pytest.mark.parametrize("colors", [2, 17, 256])
def test_gif(colors, interlace):
    image = Image.fromarray(noise((37, 21, 3))).quantize(colors)
    assert_is_pillows(saved(image, "GIF", interlace=interlace), 3)
    assert_is_pillows(saved(image, "GIF", interlace=interlace, transparency=1), 4)


def test_a_gif_may_lack_its_last_byte_and_may_have_a_profile():
    file = saved(Image.fromarray(noise((9, 7, 3))).quantize(16), "GIF")
    assert_same(stx.read(file[:-1]), stx.read(file))
    pieces = [PROFILE[at : at + 255] for at in range(0, len(PROFILE), 255)]
    blocks = b"".join(bytes([len(piece)]) + piece for piece in [b"ICCRGBG1012", *pieces, b""])
    assert stx.read_metadata(file[:-1] + b"!\xff" + blocks + b";").icc_profile == PROFILE


def test_a_first_frame_may_be_smaller_or_larger_than_the_screen():
    file = saved(Image.fromarray(noise((9, 7, 3))).quantize(16), "GIF")
    for size in ((20, 12), (3, 2)):
        assert_is_pillows(file[:6] + struct.pack("<HH", *size) + file[10:], 3)


@pytest.mark.parametrize("width", [1, 7, 32, 33])
@pytest.mark.parametrize(
    ("mode", "channels"), [("1", 1), ("L", 1), ("P", 3), ("RGB", 3), ("RGBA", 3)]
)
def test_bmp_as_pillow_writes_it(mode, channels, width):
    file = saved(Image.fromarray(noise((5, width, 3))).convert(mode), "BMP", dpi=(300, 150))
    assert_is_pillows(file, channels)
    assert stx.read_metadata(file).resolution == (300, 150)


PALETTE = noise((16, 4)).tobytes()
RUNS_8 = bytes([3, 1, 0, 3, 2, 3, 4, 0, 2, 5, 0, 0, 8, 6, 0, 0, 0, 1])
RUNS_4 = bytes([3, 0x12, 0, 4, 0x34, 0x56, 1, 0x70, 0, 0, 8, 0x9A, 0, 0, 0, 1])


@pytest.mark.parametrize(
    ("channels", "options"),
    [
        (3, {"bits": 4, "palette": PALETTE}),
        (3, {"bits": 4, "palette": PALETTE[:48], "header_bytes": 12}),
        (3, {"bits": 16}),
        (3, {"bits": 16, "compression": 3, "masks": (0xF800, 0x7E0, 0x1F)}),
        (3, {"bits": 24, "height": -2}),
        (3, {"bits": 24, "header_bytes": 12}),
        (3, {"bits": 32, "compression": 3, "masks": (0xFF0000, 0xFF00, 0xFF)}),
        (
            4,
            {
                "bits": 32,
                "compression": 3,
                "masks": (0xFF0000, 0xFF00, 0xFF, 0xFF000000),
                "header_bytes": 124,
            },
        ),
        (
            4,
            {
                "bits": 32,
                "compression": 3,
                "masks": (0xFF, 0xFF00, 0xFF0000, 0xFF000000),
                "header_bytes": 108,
            },
        ),
        (3, {"bits": 8, "compression": 1, "palette": PALETTE, "data": RUNS_8}),
        (3, {"bits": 4, "compression": 2, "palette": PALETTE, "data": RUNS_4}),
    ],
)
def test_other_kinds_of_bmp(channels, options):
    assert_is_pillows(
        bmp(**{"width": 8, "height": 2, "data": noise(64).tobytes(), **options}), channels
    )


def test_what_a_run_jumps_over_has_index_0():
    file = bmp(4, 3, 8, bytes([1, 7, 0, 2, 1, 1, 2, 9, 0, 1]), compression=1, palette=PALETTE)
    assert stx.read(file, palette="indices").tolist() == [[0, 0, 0, 0], [0, 0, 9, 9], [7, 0, 0, 0]]


def test_a_bmp_of_10_bits_and_one_with_a_profile():
    masks = (0x3FF00000, 0xFFC00, 0x3FF)
    file = bmp(1, 1, 32, struct.pack("<I", 1023 << 20 | 341), compression=3, masks=masks)
    assert stx.read(file).tolist() == [[[65535, 0, 21845]]]
    file = bmp(1, 1, 24, bytes(4), header_bytes=124, profile=PROFILE)
    assert stx.read_metadata(file).icc_profile == PROFILE


def test_neither_is_written_and_a_rare_bmp_is_named(tmp_path):
    for name in ("a.gif", "a.bmp", "a.heic"):
        with pytest.raises(ValueError, match="no format that can be written"):
            stx.write(tmp_path / name, noise((2, 2)))
    with pytest.raises(OSError, match="compression 5"):
        stx.read(bmp(1, 1, 24, bytes(4), compression=5))
