"""A decoder gives the file's own pixels or an error, and never what its memory held before."""

import io
import os
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image, ImageFile

import subtexel as stx
from locations import ROOT
from references import assert_same, assert_within, noise
from test_command import run
from test_files import saved
from test_formats import tiff_of

sys.path.append(str(ROOT / "tests" / "fuzz"))

import handmade
from handmade import CODECS, HEIGHT, JPEG_CODECS, ROWS_PER_STRIP, encoded, picture_for, tiff

each_codec = pytest.mark.parametrize("codec", CODECS)
strips_and_tiles = pytest.mark.parametrize("tiled", [False, True], ids=["strips", "tiles"])
first_and_last = pytest.mark.parametrize("piece", [0, -1], ids=["first", "last"])

PRINT_EVERY_RESULT = """
import warnings, zlib, subtexel as stx
from mutations import mutations
from seeds import heics, images
warnings.simplefilter("ignore")
for seed in [*images(), *heics()]:
    for file in mutations(seed, 100):
        for damaged in "refuse", "recover":
            try:
                print(zlib.crc32(stx.read(file, max_pixels=1 << 14, damaged=damaged)))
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


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_a_progressive_jpeg_may_lack_its_end_marker_but_no_more(mode):
    file = saved(Image.fromarray(noise((40, 48, 3))).convert(mode), "JPEG", progressive=True)
    assert_same(stx.read(file[:-2]), stx.read(file))
    for length in range(file.index(b"\xff\xda") + 20, len(file) - 3):
        assert_refused(file[:length], "JPEG data is (cut short|damaged)")


def test_scans_have_a_limit():
    assert_same(stx.read(handmade.progressive_jpeg(16, 6)), np.full((16, 16), 128, np.uint8))
    for damaged in ("refuse", "recover"):
        with pytest.raises(OSError, match="1000 scans, past the limit of 256"):
            stx.read(handmade.progressive_jpeg(16, 1000), damaged=damaged)


def recovered(file, **options):
    assert_refused(file, 'damaged="recover"')
    with pytest.warns(UserWarning, match="some of its pixels may be blank or wrong"):
        return stx.read(file, damaged="recover", **options)


@pytest.mark.parametrize("options", [{}, {"restart_marker_rows": 1}, {"subsampling": 0}])
def test_a_recovered_jpeg_has_pillows_pixels(options, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    file = saved(noise((64, 80, 3)), "JPEG", **options)
    for cut in (file[:-42] + file[-2:], file[: len(file) // 2]):
        assert_same(recovered(cut), np.array(Image.open(io.BytesIO(cut))))
    assert (recovered(file[: len(file) // 2])[-1] == 128).all()
    assert_same(stx.read(file, damaged="recover"), stx.read(file))


@pytest.mark.parametrize(
    "make",
    [
        *(lambda it, format=format: saved(it, format) for format in ("PNG", "PPM", "BMP", "TIFF")),
        lambda it: saved(it, "GIF", interlace=False),
        lambda it: saved(it, "WEBP", lossless=True),
        lambda it: saved(it.astype("f4"), "PPM"),
        lambda it: tiff_of(it, compression="zlib"),
        lambda it: tiff_of(it, compression="zlib", tile=(16, 16)),
    ],
    ids=["png", "pnm", "bmp", "tiff", "gif", "webp", "pfm", "deflate", "tiles"],
)
def test_any_cut_file_gives_the_rows_that_it_has(make):
    file = make(noise((128, 96)))
    whole, part = stx.read(file), recovered(file[: len(file) * 2 // 3])
    assert 0.4 < np.mean([np.array_equal(a, b) for a, b in zip(whole, part, strict=True)]) < 0.7
    assert np.mean(np.isin(part, (0, 128)) | (part == whole)) > 0.95


def test_a_tiff_goes_on_after_a_damaged_tile():
    pixels = picture_for("tiff_lzw", 32, 32)
    image = tiff("tiff_lzw", pixels, tiled=True)
    image.pieces[0] = image.pieces[0][:9]
    assert_same(recovered(image.file())[16:], pixels[16:])


def test_batches_and_the_command_recover_and_name_the_file(tmp_path):
    (path := tmp_path / "cut.jpg").write_bytes(saved(noise((64, 80, 3)), "JPEG")[:-400])
    expected = recovered(path)
    with pytest.warns(UserWarning, match=r"cut\.jpg': the JPEG data is cut short"):
        assert_same(stx.read_batch([path] * 3, damaged="recover")[2], expected)
    assert "--damaged recover" in run(f"convert {path} {tmp_path}/a.png", status=1)
    assert "warning" in run(f"convert {path} {tmp_path}/a.png --damaged recover")
    assert_same(stx.read(tmp_path / "a.png"), expected)


@pytest.mark.parametrize("ending", [b"\n", b" \n", b"\r\n", b"\t \r\n", b" ", b"\n\n"])
@pytest.mark.parametrize("first_byte", b"\0 \n")
def test_a_pfms_header_may_end_in_blanks(ending, first_byte):
    floats = bytes([first_byte]) + np.float32([1, 2, 3]).tobytes()[1:]
    assert stx.read(b"Pf\n3 1\n-1.0" + ending + floats).tobytes() == floats
    assert stx.read(b"Pf\n3 1\n-1.0\n" + floats + ending.strip(b" ")).tobytes() == floats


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
