"""A decoder gives the file's own pixels or an error, and never what its memory held before."""

import io
import os
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

import subtexel as stx
from locations import ROOT
from references import assert_same, assert_within, noise
from test_files import saved

sys.path.append(str(ROOT / "tests" / "fuzz"))

import handmade
from handmade import CODECS, HEIGHT, JPEG_CODECS, ROWS_PER_STRIP, encoded, picture_for, tiff

each_codec = pytest.mark.parametrize("codec", CODECS)
strips_and_tiles = pytest.mark.parametrize("tiled", [False, True], ids=["strips", "tiles"])
first_and_last = pytest.mark.parametrize("piece", [0, -1], ids=["first", "last"])

PRINT_EVERY_RESULT = """
import zlib, subtexel as stx
from mutations import mutations
from seeds import images
for seed in images():
    for file in mutations(seed, 100):
        try:
            print(zlib.crc32(stx.read(file, max_pixels=1 << 14)))
        except OSError:
            print("refused")
"""


def assert_refused(file, cause):
    with pytest.raises(OSError, match=cause):
        stx.read(file)


def assert_holds(file, codec, pixels):
    assert_within(stx.read(file), pixels, 4 if codec in JPEG_CODECS else 0)


@strips_and_tiles
@each_codec
def test_a_sound_tiff_is_read(codec, tiled):
    pixels = picture_for(codec, 40, 45)
    assert_holds(tiff(codec, pixels, tiled).file(), codec, pixels)


@first_and_last
@strips_and_tiles
@each_codec
def test_a_cut_strip_or_tile_is_refused(codec, tiled, piece):
    image = tiff(codec, picture_for(codec, 48, 48), tiled)
    # libtiff distrusts the lengths of raw pieces if the first two differ, and works out its own.
    for index in (0, 1) if (codec, piece) == ("raw", 0) else (piece,):
        image.pieces[index] = image.pieces[index][: len(image.pieces[index]) * 3 // 4]
    assert_refused(image.file(), "TIFF data is damaged")


@first_and_last
@strips_and_tiles
@pytest.mark.parametrize("codec", [codec for codec in CODECS if codec != "raw"])
def test_a_strip_or_tile_with_too_few_rows_is_refused(codec, tiled, piece):
    pixels = picture_for(codec, 48, 48)
    image = tiff(codec, pixels, tiled)
    image.pieces[piece] = encoded(codec, pixels[:15, : 16 if tiled else 48])
    assert_refused(image.file(), "TIFF data is damaged")


@pytest.mark.parametrize("codec", JPEG_CODECS)
def test_a_jpeg_strip_with_too_few_columns_is_refused(codec):
    pixels = picture_for(codec, 16, 48)
    image = tiff(codec, pixels)
    image.pieces[0] = encoded(codec, pixels[:, :40])
    assert_refused(image.file(), "Improper JPEG strip/tile size")


def test_a_fax_whose_header_claims_more_rows_is_refused():
    image = tiff("group4", picture_for("group4", 40, 1728), side=40)
    image.tags |= {HEIGHT: 60, ROWS_PER_STRIP: 60}
    assert_refused(image.file(), "Premature EO[LF]")


@pytest.mark.parametrize("codec", handmade.FAX_CODECS)
def test_a_fax_with_zeroed_bytes_is_refused(codec):
    image = tiff(codec, picture_for(codec, 40, 1728), side=40)
    strip = image.pieces[0]
    for at in range(100, len(strip) - 100, len(strip) // 20):
        image.pieces[0] = strip[:at] + bytes(4) + strip[at + 4 :]
        assert_refused(image.file(), "TIFF data is damaged")


@each_codec
def test_a_last_strip_that_is_padded_to_full_height_is_read(codec):
    pixels = picture_for(codec, 48, 45)
    image = tiff(codec, pixels)
    image.tags[HEIGHT] = 40
    assert_holds(image.file(), codec, pixels[:40])


def test_a_progressive_jpeg_in_a_tiff_is_read():
    pixels = picture_for("jpeg", 16, 45)
    image = tiff("jpeg", pixels)
    image.pieces[0] = saved(pixels, "JPEG", quality=100, progressive=True)
    assert_holds(image.file(), "jpeg", pixels)


def test_a_png_needs_all_its_rows_and_their_checksum():
    pixels = noise((9, 7))
    stream = zlib.compress(np.pad(pixels, [(0, 0), (1, 0)]).tobytes())
    assert_same(stx.read(handmade.grey_png(9, 7, stream[:-4], stream[-4:])), pixels)
    assert_same(stx.read(handmade.grey_png(8, 7, stream)), pixels[:8])
    assert_same(stx.read(handmade.grey_png(9, 7, stream + b"spare")), pixels)
    assert_refused(handmade.grey_png(10, 7, stream), "Not enough image data")
    assert_refused(handmade.grey_png(9, 7, stream[:-4], bytes(4)), "check")


def test_a_jpeg_needs_the_first_scan_of_its_progression():
    file = saved(noise((24, 24)), "JPEG", progressive=True)
    first = file.index(b"\xff\xda")
    assert_refused(file[:first] + file[file.index(b"\xff\xc4", first) :], "progression")


def test_a_jpeg_needs_a_scan_of_each_component():
    grey = saved(noise((24, 24)), "JPEG")
    start = grey.index(b"\xff\xc0")
    three = grey[start + 4 : start + 9] + b"\x03\x01\x11\x00\x02\x11\x00\x03\x11\x00"
    file = grey[:start] + handmade.jpeg_segment(0xC0, three) + grey[start + 13 : -2]
    scan = file[file.index(b"\xff\xda") :]
    others = b"".join(scan[:5] + bytes([component]) + scan[6:] for component in (2, 3))
    whole = file + others + b"\xff\xd9"
    assert_same(stx.read(whole), np.array(Image.open(io.BytesIO(whole))))
    assert_refused(file + b"\xff\xd9", "cut short")


def test_no_result_depends_on_what_memory_held():
    def results(fill):
        environment = {**os.environ, "MALLOC_PERTURB_": fill}
        environment["PYTHONPATH"] = os.pathsep.join(sys.path)
        # glibc does not fill the small blocks that come from a thread's own cache.
        environment["GLIBC_TUNABLES"] = "glibc.malloc.tcache_count=0"
        program = [sys.executable, "-c", PRINT_EVERY_RESULT]
        return np.array(subprocess.check_output(program, env=environment, text=True).split())

    first, second = results("85"), results("170")
    assert 0.1 < np.mean(first == "refused") < 0.9
    assert np.flatnonzero(first != second).tolist() == []
