"""Files under an unusual locale, a memory cap and a full disk."""

import os
import resource
import signal
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest

import subtexel as stx
from locations import COMMAND, ROOT
from references import noise
from test_calibration import MIDDLEBURY
from test_files import saved
from test_formats import tiff_of

sys.path.append(str(ROOT / "tests" / "fuzz"))

import handmade
from handmade import BITS, COMPRESSION, HEIGHT, PHOTOMETRIC, SAMPLES, WIDTH

IN_TURKISH = """
import locale, numpy, subtexel as stx
locale.setlocale(locale.LC_ALL, "tr_TR.UTF-8")
assert locale.localeconv()["decimal_point"] == ","
for name in "a.TIF", "a.PFM":
    stx.write(name, numpy.float32([[0.5]]))
    print(stx.read(name).item())
print(stx.read_lut(b"LUT_1D_SIZE 2\\n0 0 0\\n0.25 1 1").table_1d[1, 0])
print(stx.read_camera("calib.txt").K[0, 0])
"""


def test_a_locale_with_decimal_commas_and_a_dotless_i(tmp_path):
    if not os.path.exists("/usr/share/i18n/locales/tr_TR"):
        pytest.skip("the package `locales` is not installed")
    subprocess.run(
        ["localedef", "-i", "tr_TR", "-f", "UTF-8", tmp_path / "tr_TR.UTF-8"], check=True
    )
    (tmp_path / "calib.txt").write_text(MIDDLEBURY.replace("700", "700.5"))
    environment = {**os.environ, "LOCPATH": str(tmp_path)}
    said = subprocess.check_output(
        [sys.executable, "-c", IN_TURKISH], cwd=tmp_path, env=environment
    )
    assert said.split() == [b"0.5", b"0.5", b"0.25", b"700.5"]


def convert_under(limit, amount, *paths):
    def set_limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(limit, (amount, amount))

    command = [COMMAND, "convert", *paths, "--device", "cpu", "--threads", "1"]
    done = subprocess.run(command, preexec_fn=set_limit, capture_output=True, text=True)
    assert done.returncode == 1
    return done.stderr


def png_claiming(side):
    file = bytearray(saved(noise((1, 1, 4)), "PNG"))
    file[16:25] = struct.pack(">IIB", side, side, 16)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    return file


def jpeg_claiming(side):
    file = bytearray(saved(noise((1, 1, 3)), "JPEG", progressive=True))
    struct.pack_into(">HH", file, file.index(b"\xff\xc2") + 5, side, side)
    return file


def tiff_claiming(side):
    file = tiff_of(np.zeros((77, 77), np.uint8), rowsperstrip=77, compression="zlib")
    return file.replace(struct.pack("<II", 1, 77), struct.pack("<II", 1, side))


def tiles_claiming(side, photometric):
    file = tiff_of(noise((9, 9, 3)), tile=(48, 48), photometric=photometric, compression="zlib")
    return file.replace(struct.pack("<II", 1, 48), struct.pack("<II", 1, side))


def bands_claiming(side, bands):
    tags = {WIDTH: side, HEIGHT: side, BITS: 32, COMPRESSION: 8, PHOTOMETRIC: 1, SAMPLES: bands}
    return handmade.Tiff(tags, [bytes(8)]).file()


def avif_claiming(side):
    file = bytearray(saved(noise((8, 8, 3)), "AVIF"))
    struct.pack_into(">II", file, file.index(b"ispe") + 8, side, side)
    return file


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (png_claiming(2**24), "--max-pixels"),
        (jpeg_claiming(65500), "--max-pixels"),
        (tiff_claiming(2**24), "--max-pixels"),
        (b"P6 16777216 16777216 255\n", "--max-pixels"),
        (b"PF 16777216 16777216 -1\n", "--max-pixels"),
        (png_claiming(20000), "too little memory"),
        (jpeg_claiming(20000), "too little memory"),
        (tiles_claiming(16384, "rgb"), "tiles of 16384x16384"),
        (tiles_claiming(16384, "cielab"), "tiles of 16384x16384"),
        (bands_claiming(20000, 64), "102400000000 bytes, past the limit of 8589934592"),
        (bands_claiming(2000, 8400), "limit of 64 channels"),
        (handmade.bmp(2**24, 2**24, 8, b"\0\1", 1, bytes(4)), "--max-pixels"),
        (b"GIF89a\xff\xff\xff\xff" + saved(noise((1, 1)), "GIF")[10:], "--max-pixels"),
        (avif_claiming(16000), "too little memory"),
        (handmade.progressive_jpeg(4000, 1000), "1000 scans"),
    ],
    ids=range(15),
)
def test_a_huge_claim_is_refused_under_a_memory_cap(tmp_path, file, cause):
    (tmp_path / "huge.png").write_bytes(file)
    said = convert_under(resource.RLIMIT_DATA, 64 << 20, tmp_path / "huge.png", tmp_path / "a.png")
    assert "huge.png" in said
    assert cause in said


def test_a_large_file_that_is_no_image_is_refused_from_its_first_bytes(tmp_path):
    with open(tmp_path / "film.jpg", "wb") as file:
        file.truncate(300 << 20)
    said = convert_under(resource.RLIMIT_DATA, 64 << 20, tmp_path / "film.jpg", tmp_path / "a.png")
    assert "film.jpg': its format is unknown" in said
    with pytest.raises(OSError, match="its format is unknown"):
        stx.read("/dev/zero")


PEAK_OF_READING = """
import re, sys, subtexel as stx
try:
    stx.read(sys.stdin.buffer.read())
except OSError as error:
    print(re.search(r"VmPeak:\\s*(\\d+)", open("/proc/self/status").read())[1], error)
"""


def test_a_png_chunk_gets_no_memory_on_its_word():
    def kibibytes_for(length):
        file = png_claiming(1)[:33] + struct.pack(">I", length) + b"tEXta"
        said = subprocess.check_output([sys.executable, "-c", PEAK_OF_READING], input=file)
        assert b"cut short" in said
        return int(said.split()[0])

    assert kibibytes_for(2**31 - 1) < kibibytes_for(2) + 2**20


@pytest.mark.parametrize("extension", ["png", "jpg", "tif", "webp", "avif", "ppm", "pfm"])
def test_a_disk_that_fills_keeps_the_older_file(tmp_path, extension):
    stx.write(tmp_path / "in.png", noise((100, 100, 3)))
    output = tmp_path / "out" / f"a.{extension}"
    output.parent.mkdir()
    output.write_bytes(b"older")
    said = convert_under(resource.RLIMIT_FSIZE, 1000, tmp_path / "in.png", output)
    assert f"cannot write '{output}': File too large" in said
    assert [path.read_bytes() for path in output.parent.iterdir()] == [b"older"]
