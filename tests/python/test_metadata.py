"""The resolution, and EXIF and XMP data, reach the result or are said to be missing."""

import dataclasses
import io
import struct
import sys

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import subtexel as stx
from locations import ROOT
from references import assert_same, noise, saved
from test_command import run
from test_files import MAKE, ORIENTATION, exif_with

sys.path.append(str(ROOT / "tests" / "fuzz"))

from handmade import jpeg_segment, png_chunk

pytestmark = pytest.mark.usefixtures("folder")

IMAGE = noise((30, 40, 3))
WIDTH, HEIGHT, CAMERA, MAKER_NOTE, PIXELS_ACROSS = 0x100, 0x101, 0x8769, 0x927C, 0xA002
APPLE_NOTE = b"Apple iOS\0\0\1MM\0\1\0\1\0\x09\0\0\0\1\0\0\0\x0e\0\0\0\0"
XMP = '<a tiff:Orientation="{}"><exif:PixelXDimension>{}</exif:PixelXDimension></a>'


def store(name, file):
    with open(name, "wb") as stream:
        stream.write(file)


@pytest.mark.parametrize("extension", ["jpg", "png", "tif", "webp", "avif"])
def test_all_of_it_is_kept_with_the_new_size(extension):
    camera = {MAKER_NOTE: APPLE_NOTE, PIXELS_ACROSS: 40}
    exif = exif_with({WIDTH: 40, HEIGHT: 30, ORIENTATION: 6, MAKE: "Apple", CAMERA: camera})
    store("in.jpg", saved(IMAGE, "JPEG", exif=exif, dpi=(300, 150), xmp=XMP.format(6, 40).encode()))
    assert run(f"resize in.jpg out.{extension} --width 15 --keep-metadata") == ""
    with Image.open(f"out.{extension}") as result:
        tags = result.getexif()
        assert (tags[WIDTH], tags[HEIGHT], tags.get(ORIENTATION, 1)) == (15, 20, 1)
        assert tags.get_ifd(CAMERA) == {MAKER_NOTE: APPLE_NOTE, PIXELS_ACROSS: 15}
        assert result.info["xmp"] == XMP.format(1, 15).encode()
        dpi = result.info.get("dpi") or (tags[0x11A], tags[0x11B])
        assert [round(float(it)) for it in dpi] == [150, 300]
    metadata = stx.read_metadata(f"out.{extension}")
    assert (metadata.resolution, metadata.xmp) == ((150, 300), XMP.format(1, 15).encode())
    run(f"resize in.jpg out.{extension} --width 15")
    metadata = stx.read_metadata(f"out.{extension}")
    assert (metadata.resolution, metadata.xmp, metadata.exif) == (None, None, None)


def test_exif_keeps_its_offsets_and_loses_its_thumbnail():
    tags = exif_with({MAKE: "Canon", CAMERA: {MAKER_NOTE: b"a note with offsets"}}).tobytes()[6:]
    thumbnail = saved(IMAGE, "JPEG")
    (count,) = struct.unpack_from(">H", tags, 8)
    link, start = 10 + 12 * count, len(tags) + 30
    directory = struct.pack(">HHHIIHHIII", 2, 0x201, 4, 1, start, 0x202, 4, 1, len(thumbnail), 0)
    exif = tags[:link] + struct.pack(">I", len(tags)) + tags[link + 4 :] + directory + thumbnail
    for rest in (b"", b"a maker's own data"):
        metadata = stx.read_metadata(saved(IMAGE, "JPEG", exif=b"Exif\0\0" + exif + rest))
        written = stx.read_metadata(stx.encode(IMAGE, "png", metadata=metadata)).exif
        assert written == tags + directory + (bytes(len(thumbnail)) + rest if rest else b"")


def test_what_is_too_long_for_a_jpeg_is_named():
    exif = exif_with({MAKE: "Maker", CAMERA: {MAKER_NOTE: noise(100_000).tobytes()}})
    store("in.webp", saved(IMAGE, "WEBP", exif=exif, xmp=b" " * 70_000))
    for extension in ("png", "tif", "webp", "avif"):
        assert run(f"convert in.webp out.{extension} --keep-metadata") == ""
        with Image.open(f"out.{extension}") as result:
            assert result.getexif().get_ifd(CAMERA) == exif[CAMERA]
    said = run("convert in.webp out.jpg --keep-metadata")
    assert "0x927c is left out" in said
    assert "the XMP data has 70000 bytes" in said
    with Image.open("out.jpg") as result:
        assert result.getexif()[MAKE] == "Maker"
    said = run("convert in.webp out.ppm --keep-metadata")
    assert "pnm has no place for the EXIF data or the XMP data" in said


def test_exif_in_several_segments_is_joined():
    exif = exif_with({ORIENTATION: 3, CAMERA: {MAKER_NOTE: bytes(70_000)}}).tobytes()[6:]
    parts = [jpeg_segment(0xE1, b"Exif\0\0" + it) for it in (exif[:65_000], exif[65_000:])]
    file = saved(IMAGE, "JPEG")
    assert stx.read_metadata(file[:2] + b"".join(parts) + file[2:]).exif == exif


def test_a_png_may_have_its_exif_anywhere():
    file, exif = saved(IMAGE, "PNG"), exif_with({ORIENTATION: 6}).tobytes()
    text = PngImagePlugin.PngInfo()
    text.add_text("Raw profile type exif", f"\nexif\n{len(exif)}\n{exif.hex()}\n", zip=True)
    for turned in (
        file[:-12] + png_chunk(b"eXIf", exif[6:]) + file[-12:],
        file[:-12] + png_chunk(b"eXIf", exif) + file[-12:],
        saved(IMAGE, "PNG", pnginfo=text),
    ):
        assert_same(stx.read(turned), np.rot90(IMAGE, -1))


def test_metadata_that_is_not_read_is_named():
    text = PngImagePlugin.PngInfo()
    text.add_text("parameters", "a prompt")
    store("in.png", saved(IMAGE, "PNG", pnginfo=text))
    store("in.jpg", saved(IMAGE, "JPEG", comment=b"a note", exif=exif_with({MAKE: "Maker"})))
    assert "lacks its text" in run("convert in.png out.png --keep-metadata")
    assert "lacks its comment" in run("convert in.jpg out.png --keep-metadata")
    assert run("convert in.jpg out.png") == ""
    assert "--keep-metadata keeps them" in run("convert in.jpg in.jpg --overwrite")


@pytest.mark.parametrize("dots", [(72.5, 0.25), (1e5, 1e9)])
@pytest.mark.parametrize("format", ["jpeg", "png", "tiff", "webp"])
def test_any_resolution_is_stored(format, dots):
    metadata = dataclasses.replace(stx.read_metadata("in.png"), resolution=dots)
    written = stx.read_metadata(stx.encode(IMAGE, format, metadata=metadata))
    assert written.resolution == pytest.approx(dots, rel=1e-6)


def test_wrong_metadata_is_refused_or_named():
    def encode(**fields):
        metadata = dataclasses.replace(stx.read_metadata("in.png"), **fields)
        return Image.open(io.BytesIO(stx.encode(IMAGE, "png", metadata=metadata)))

    with pytest.raises(ValueError, match="resolution"):
        encode(resolution=(0, float("nan")))
    with pytest.raises(TypeError, match=r"metadata\.resolution"):
        encode(resolution=300)
    for exif in (b"nonsense", b"MM\0*\0\0\0"):
        with pytest.warns(UserWarning, match="EXIF data is damaged"):
            assert "exif" not in encode(exif=exif).info
