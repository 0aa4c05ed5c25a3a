"""Pipes, the info command, and what replacing a file keeps."""

import json
import os
import pty
import shutil
import subprocess

import pytest

import subtexel as stx
from locations import COMMAND
from references import assert_same, saved
from test_command import IMAGE, run
from test_files import ORIENTATION, PROFILE, exif_with

pytestmark = pytest.mark.usefixtures("folder")

PNG = saved(IMAGE, "PNG")


def piped(line, file=PNG):
    return subprocess.run(
        [COMMAND, *line.split()], input=file, capture_output=True, check=True
    ).stdout


@pytest.mark.parametrize("source", ["-", "/dev/stdin"])
def test_standard_input_is_read_once(source):
    small = stx.resize(IMAGE, width=8)
    assert piped(f"resize {source} - --format tiff --width 8") == stx.encode(small, "tiff")
    assert piped(f"resize {source} - --width 8") == stx.encode(small, "png")
    assert piped(f"convert {source} -", saved(IMAGE, "BMP")) == stx.encode(IMAGE, "png")
    assert piped(f"resize {source} out.png --width 8") == b""
    assert_same(stx.read("out.png"), small)
    assert piped(f"histogram {source}").decode() == run("histogram in.png")
    assert piped(f"info {source}").decode() == f"{source}: png, 40x30, RGB, uint8\n"


def test_a_stream_is_one_image_and_no_terminal():
    for line in ("convert in.png in.png -", "convert - out/", "convert . -"):
        assert "one image" in run(line, status=2)
    screen, terminal = pty.openpty()
    assert subprocess.run([COMMAND, "convert", "in.png", "-"], stdout=terminal).returncode == 2
    os.close(terminal)
    os.close(screen)
    for line in (
        "convert in.png - >/dev/full",
        "convert in.png - >&-",
        "histogram in.png >/dev/full",
    ):
        done = subprocess.run(f"{COMMAND} {line}", shell=True, capture_output=True, text=True)
        assert (done.returncode, "cannot write '-'" in done.stderr) == (1, True)


def test_a_crop_alone_keeps_its_size():
    run("resize in.png out.png --crop 1,2,20,11")
    assert_same(stx.read("out.png"), IMAGE[2:11, 1:20])
    assert "in.png" in run("resize in.png out.png --crop 0,0,41,30", status=1)


def test_info_says_what_the_header_does(folder):
    name = 'a"\\\x1b\u00e9\u009b.jpg'
    options = {"exif": exif_with({ORIENTATION: 6}), "icc_profile": PROFILE, "dpi": (300, 150)}
    (folder / name).write_bytes(saved(IMAGE, "JPEG", **options))
    assert run(f"info {name}").startswith(
        'a"\\?\u00e9?.jpg: jpeg, 30x40, RGB, uint8, orientation 6, 150x300 dpi, a profile of'
    )
    said = run(f"info --json {name} absent.png in.png", status=1).splitlines()
    first, second = map(json.loads, said[:2])
    assert "absent.png" in said[2]
    assert first == {
        **{"path": name, "format": "jpeg", "width": 30, "height": 40, "channels": 3},
        **{"dtype": "uint8", "depth": 8, "orientation": 6, "pages": 1, "resolution": [150, 300]},
        **{"extra_bands": 0, "no_data": None, "icc_profile_bytes": len(PROFILE)},
        **{"exif_bytes": len(stx.read_metadata(name).exif), "xmp_bytes": 0},
    }
    assert (second["path"], second["resolution"]) == ("in.png", None)
    assert len(run("info .").splitlines()) == 2
    assert json.loads(run("info --json"))["version"] == stx.__version__


@pytest.mark.parametrize("code", [b"\x1b[2J", b"\x9b2J", b"\xc2\x9b2J", b"\x7f\r\n\a"])
@pytest.mark.parametrize(
    "line",
    [
        b"convert in.png %s",
        b"convert %s.png out.png",
        b"convert in.png a.png --x%s",
        b"%s",
        b"info %s",
    ],
)
def test_escape_codes_stay_text(line, code):
    done = subprocess.run(
        [COMMAND, *(it.replace(b"%s", code) for it in line.split())], capture_output=True
    )
    assert b"?" in done.stderr
    assert all(32 <= byte < 127 for byte in done.stderr.replace(b"\n", b""))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_replaced_file_keeps_its_owner():
    os.chown("in.png", 1234, 5678)
    os.chmod("in.png", 0o640)
    run("resize in.png in.png --width 8 --overwrite")
    facts = os.stat("in.png")
    assert (facts.st_uid, facts.st_gid, facts.st_mode & 0o777) == (1234, 5678, 0o640)


def test_a_read_only_file_is_not_replaced():
    os.chmod("in.png", 0o444)
    assert "Permission denied" in run("resize in.png in.png --width 8 --overwrite", status=1)
    with pytest.raises(OSError, match="Permission denied"):
        stx.write("in.png", IMAGE[:2])
    assert_same(stx.read("in.png"), IMAGE)


@pytest.mark.skipif(not shutil.which("strace"), reason="the package `strace` is not installed")
def test_the_data_reaches_the_disk_before_it_replaces_a_file():
    line = [COMMAND, "resize", "in.png", "in.png", "--width", "8", "--overwrite"]
    calls = subprocess.run(
        ["strace", "-f", "-e", "fsync,/rename", *line], capture_output=True
    ).stderr
    assert 0 <= calls.find(b"fsync(") < calls.find(b"rename")
