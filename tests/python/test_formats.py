"""TIFF, WebP and PNM."""

import contextlib
import io
import re
import struct

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

import subtexel as stx
from references import assert_same, assert_within, noise
from test_files import MAKE, ORIENTATION, PROFILE, exif_with, saved

SHAPES = [(7, 9), (7, 9, 2), (7, 9, 3), (7, 9, 4)]


def tiff_of(image, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, image, **options)
    return file.getvalue()


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float16", "float32"])
@pytest.mark.parametrize("shape", SHAPES)
def test_tiff_keeps_every_value(tmp_path, dtype, shape):
    image = noise(shape, dtype)[::-1]
    stx.write(tmp_path / "a é.TIF", image)
    assert_same(stx.read(tmp_path / "a é.TIF"), image)
    assert_same(tifffile.imread(tmp_path / "a é.TIF"), image)


def test_tiff_holds_gradients(tmp_path):
    gradient = stx.sobel(noise((7, 9)), "x")[:, ::2]
    stx.write(tmp_path / "a.tiff", gradient)
    assert_same(stx.read(tmp_path / "a.tiff"), gradient)


@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize("pieces", [{"tile": (16, 32)}, {"rowsperstrip": 7}])
def test_tiff_layouts(byteorder, pieces):
    image = noise((37, 41, 4), "uint16")
    options = {"byteorder": byteorder, **pieces}
    rgba = {"photometric": "rgb", "extrasamples": ["unassalpha"], **options}
    assert_same(stx.read(tiff_of(image, **rgba)), image)
    assert_same(stx.read(tiff_of(image.transpose(2, 0, 1), planarconfig="separate", **rgba)), image)
    assert_same(
        stx.read(tiff_of(image[..., 0], photometric="miniswhite", **options)), ~image[..., 0]
    )


def test_associated_alpha_becomes_straight():
    def read(pixel):
        return (
            stx.read(tiff_of(np.uint8([[pixel]]), photometric="rgb", extrasamples=["assocalpha"]))
            .ravel()
            .tolist()
        )

    assert read([40, 20, 0, 51]) == [200, 100, 0, 51]
    assert read([200, 20, 0, 51]) == [200, 20, 0, 51]


def by_another_reader(path):
    with tifffile.TiffFile(path) as file:
        page = file.pages[0]
    if page.photometric > 2 or page.bitspersample == 1:
        with Image.open(path) as image:
            return np.array(image.convert("L" if page.photometric < 2 else "RGB"))
    if page.bitspersample in (4, 12):
        content = path.read_bytes()
        strips = b"".join(
            content[at : at + n]
            for at, n in zip(page.dataoffsets, page.databytecounts, strict=True)
        )
        bits = np.unpackbits(np.frombuffer(strips, np.uint8)).reshape(*page.shape, -1)
        top, dtype = 2**page.bitspersample - 1, np.uint8 if page.bitspersample == 4 else np.uint16
        image = np.rint(
            bits @ 2 ** np.arange(page.bitspersample)[::-1] / top * np.iinfo(dtype).max
        ).astype(dtype)
    elif page.compression == tifffile.COMPRESSION.LZW or page.predictor == 3:
        image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        return image if image.ndim == 2 else image[..., [2, 1, 0, 3][: image.shape[2]]]
    else:
        image = tifffile.imread(path, key=0)
    image = np.moveaxis(image, 0, 2) if page.axes == "SYX" else image
    return ~image if page.photometric == 0 else image.astype("f4") if image.dtype == "f8" else image


def test_public_tiffs(public_data):
    paths = list(public_data.glob("formats/tiff/*.tif*"))
    assert len(paths) > 50
    for path in paths:
        image, expected = stx.read(path), by_another_reader(path)
        assert (image.shape, image.dtype) == (expected.shape, expected.dtype), path.name
        with tifffile.TiffFile(path) as file:
            if file.pages[0].extrasamples == (tifffile.EXTRASAMPLE.ASSOCALPHA,):
                cover = image[..., -1:] / np.iinfo(image.dtype).max
                image[..., :-1] = np.rint(image[..., :-1] * cover)
        np.testing.assert_array_equal(image, expected, path.name)


def test_public_webps(public_data):
    paths = list(public_data.glob("formats/webp/*.webp"))
    assert len(paths) > 10
    for path in paths:
        with Image.open(path) as file:
            image = stx.read(path)
            expected = ImageOps.exif_transpose(file).convert("RGBA")
        np.testing.assert_array_equal(
            stx.convert(image, "rgba"[: image.shape[2]], "rgba"), expected, path.name
        )


@pytest.mark.parametrize("shape", SHAPES)
def test_lossless_webp_keeps_hidden_colour(tmp_path, shape):
    image = np.atleast_3d(noise(shape))
    image[:3, :, -1] = 0
    stx.write(tmp_path / "a.webp", image, quality=100)
    order = {1: [0, 0, 0], 2: [0, 0, 0, 1]}.get(image.shape[2], range(image.shape[2]))
    assert_same(stx.read(tmp_path / "a.webp"), image[..., order])


def test_lossy_webp_and_its_limit(tmp_path, photo):
    image = stx.resize(stx.read(photo), width=200)
    stx.write(tmp_path / "a.webp", image)
    with pytest.raises(OSError, match=r"a\.webp.*16384x1.*16383"):
        stx.write(tmp_path / "a.webp", noise((1, 16384)))
    ours, pillows = (stx.read(it) for it in (tmp_path / "a.webp", saved(image, "webp", quality=90)))
    assert_same(ours, pillows)


@pytest.mark.parametrize("name", ["a.tiff", "a.webp"])
def test_profile_and_orientation(tmp_path, name):
    image = noise((5, 8, 3))
    exif = exif_with({ORIENTATION: 6, MAKE: "Maker"})
    file = saved(image, name[2:], exif=exif, icc_profile=PROFILE, lossless=True)
    assert_same(stx.read(file), np.rot90(image, -1))
    stx.write(tmp_path / name, stx.read(file), metadata=stx.read_metadata(file))
    with Image.open(tmp_path / name) as written:
        assert (written.size, written.info["icc_profile"]) == ((5, 8), PROFILE)
        assert written.getexif().get(ORIENTATION, 1) == 1


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        (b"P5 3 1 15\n\x00\x05\x0f", [0, 85, 255]),
        (b"P5\n# a comment\n2 1\n255\n\n\x07", [10, 7]),
        (b"P5\r\n2 1\r\n255\r\n\n\x07", [10, 7]),
        (b"P2\r\n2\t1\r\n1023\r\n0 # note\r\n1023", [0, 65535]),
        (b"P1 3 1 101", [0, 255, 0]),
        (b"P4 3 1\n\xa0", [0, 255, 0]),
    ],
)
def test_pnm_spellings(file, expected):
    assert stx.read(file).tolist() == [expected]


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_others_read_our_pnm(tmp_path, dtype):
    image = noise((7, 9, 3), dtype)
    stx.write(tmp_path / "a.ppm", image)
    assert_same(cv2.imread(str(tmp_path / "a.ppm"), cv2.IMREAD_UNCHANGED)[..., ::-1], image)


def test_public_pnms(public_data):
    paths = list(public_data.glob("formats/pnm/*.p[bgpn]m"))
    assert len(paths) > 10
    for path in paths:
        expected = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        top = re.match(rb"P[56](?:\s+(?:#.*\s+)*(\d+)){3}", path.read_bytes())
        scale = np.iinfo(expected.dtype).max / int(top[1]) if top else 1
        assert_within(
            stx.read(path),
            (expected[..., ::-1] if expected.ndim == 3 else expected) * float(scale),
            0.5,
        )


@pytest.mark.parametrize("name", ["hopper.pfm", "hopper_be.pfm"])
def test_public_pfms(public_data, name):
    with Image.open(public_data / "formats" / "pnm" / name) as expected:
        assert_same(stx.read(expected.filename), np.array(expected))


@pytest.mark.parametrize("extension", ["tiff", "webp", "ppm", "pfm"])
def test_a_damaged_file_is_read_or_named(tmp_path, extension):
    path = tmp_path / f"a.{extension}"
    stx.write(path, noise((40, 40, 3)))
    file = path.read_bytes()
    for length in (3, 9, 30, len(file) // 2):
        path.write_bytes(file[:length])
        with pytest.raises(OSError, match=rf"cannot read '.*a\.{extension}': \w"):
            stx.read(path)
    random = np.random.default_rng(0)
    for _ in range(500):
        damaged = np.frombuffer(file, np.uint8).copy()
        damaged[random.integers(-200, 40, 2)] = random.integers(0, 256, 2)
        with contextlib.suppress(OSError):
            assert stx.read(damaged.tobytes(), max_pixels=10**6).size > 0


def test_huge_claims_are_refused_from_the_header():
    tiff = tiff_of(np.zeros((77, 77), np.uint8), rowsperstrip=77, compression="zlib")
    for file in (
        b"P6 100000 100000 255\n",
        b"Pf 100000 100000 -1\n",
        tiff.replace(struct.pack("<II", 1, 77), struct.pack("<II", 1, 100000)),
    ):
        with pytest.raises(OSError, match=r"100000x100000.*max_pixels"):
            stx.read(file)


EXIF, GPS, EXPOSURE, LENS = 0x8769, 0x8825, 0x829A, 0xA434
CAMERA_TAGS = {EXIF: {EXPOSURE: 0.25, LENS: "A long lens"}, GPS: {1: "N", 2: (52.0, 31.0, 12.5)}}


@pytest.mark.parametrize("endian", "<>")
@pytest.mark.parametrize("route", ["jpg tif", "jpg tif tif", "jpg tif jpg", "tif png"])
def test_exif_passes_through_tiff(tmp_path, route, endian):
    exif = exif_with({ORIENTATION: 6, MAKE: "Maker", 0x010E: "A caption", **CAMERA_TAGS})
    exif.endian = endian
    first, *others = route.split()
    path = tmp_path / f"a.{first}"
    # So large that our TIFF's tags lie past its first 64 KiB.
    Image.fromarray(noise((200, 300, 3))).save(path, exif=exif.tobytes(), icc_profile=PROFILE)
    image = stx.read(path)
    for extension in others:
        metadata, path = stx.read_metadata(path), path.with_suffix(f".{extension}")
        stx.write(path, image, metadata=metadata)
    with Image.open(path) as written:
        tags = written.getexif()
        assert (tags[ORIENTATION], tags[MAKE], tags[0x010E]) == (1, "Maker", "A caption")
        assert {tag: tags.get_ifd(tag) for tag in CAMERA_TAGS} == CAMERA_TAGS
        assert (written.size, written.info["icc_profile"]) == ((200, 300), PROFILE)
        assert others[-1] == "jpg" or np.array_equal(written, image)


@pytest.mark.parametrize("bigtiff", [False, True])
@pytest.mark.parametrize("dtype", ["uint16", "float16", "float32"])
def test_a_scans_tags_are_kept_but_not_its_layout(tmp_path, dtype, bigtiff):
    image = noise((7, 9), dtype)
    file = tiff_of(image, bigtiff=bigtiff, byteorder=">", resolution=(600, 600), software="Scan")
    stx.write(tmp_path / "a.tif", image[:5], metadata=stx.read_metadata(file))
    with tifffile.TiffFile(tmp_path / "a.tif") as written:
        page = written.pages[0]
        assert (page.resolution, page.software, page.description) == ((600, 600), "Scan", "")
        assert_same(page.asarray(), image[:5])


def test_damaged_exif_does_not_cost_a_tiff_its_pixels():
    image = noise((7, 9, 3))
    file = bytearray(saved(image, "TIFF", exif=exif_with({MAKE: "Maker", **CAMERA_TAGS}).tobytes()))
    struct.pack_into("<I", file, file.index(struct.pack("<HHI", GPS, 4, 1)) + 8, 2**32 - 3)
    assert_same(stx.read(file), image)
    tags = Image.Exif()
    tags.load(stx.read_metadata(file).exif)
    assert (tags[MAKE], tags.get_ifd(EXIF), GPS in tags) == ("Maker", CAMERA_TAGS[EXIF], False)
