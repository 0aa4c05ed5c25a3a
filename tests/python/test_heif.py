"""AVIF and HEIC, beside Pillow and pillow-heif."""

import io
import os
import struct
import subprocess

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps

import subtexel as stx
from locations import COMMAND
from references import assert_same, assert_within, noise, saved, smooth
from test_files import MAKE, ORIENTATION, PROFILE, exif_with

XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><title>Harbour</title></x:xmpmeta>'
# The two sides use different versions of each library, which round YUV to RGB differently.
LEVELS = 2


def heic(image, *more, **options):
    pixels = np.atleast_3d(image)
    mode = {1: "L", 3: "RGB", 4: "RGBA"}[pixels.shape[2]] + (";16" if image.dtype == "u2" else "")
    size, file = image.shape[1::-1], io.BytesIO()
    heif = pillow_heif.from_bytes(mode, size, image.tobytes())
    for other in more:
        heif.add_frombytes(mode, other.shape[1::-1], other.tobytes())
    heif.save(file, **options)
    return file.getvalue()


def by_pillow_heif(file, index=None):
    heif = pillow_heif.open_heif(io.BytesIO(file), convert_hdr_to_8bit=False)
    image = heif[heif.primary_index if index is None else index]
    pixels, bits = np.array(image), image.info["bit_depth"]
    # pillow-heif shifts deeper values to the top of 16 bits, and we scale them.
    return pixels if bits == 8 else np.rint((pixels >> (16 - bits)) / (2**bits - 1) * 65535)


def by_pillow(file, page=0):
    with Image.open(io.BytesIO(file)) as image:
        image.seek(page)
        return np.array(ImageOps.exif_transpose(image))


@pytest.mark.parametrize("shape", [(64, 96), (65, 97, 3), (9, 130, 4)])
@pytest.mark.parametrize("chroma", [420, 444])
def test_heic_is_pillow_heifs(shape, chroma):
    file = heic(smooth(shape), chroma=chroma, quality=90)
    assert stx.read(file).dtype == np.uint8
    assert_within(stx.read(file), by_pillow_heif(file), LEVELS)


@pytest.mark.parametrize("channels", [3, 4])
def test_a_deep_heic_has_16_bits(channels):
    file = heic(smooth((66, 70, channels)).astype("u2") * 257, chroma=444)
    assert stx.read(file).dtype == np.uint16
    assert_within(stx.read(file), by_pillow_heif(file), 64 * LEVELS + 1)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("channels", [3, 4])
def test_heic_and_avif_are_turned_once(orientation, channels):
    image, exif = smooth((67, 91, channels)), exif_with({ORIENTATION: orientation, MAKE: "Maker"})
    upright = Image.fromarray(image)
    upright.info["exif"] = exif.tobytes()
    upright = np.array(ImageOps.exif_transpose(upright))
    for file in (
        heic(image, exif=exif.tobytes(), quality=95, chroma=444),
        saved(image, "AVIF", exif=exif, quality=95, subsampling="4:4:4"),
    ):
        metadata = stx.read_metadata(file)
        assert (metadata.height, metadata.width, metadata.orientation) == (
            *upright.shape[:2],
            orientation,
        )
        assert_within(stx.read(file), upright, 12)
        assert_within(stx.read(file, orient=False), image, 12)


def test_both_keep_their_profile_and_metadata():
    options = {"icc_profile": PROFILE, "exif": exif_with({MAKE: "Maker"}).tobytes(), "xmp": XMP}
    for file in (heic(smooth((64, 64, 3)), **options), saved(smooth((9, 9, 3)), "AVIF", **options)):
        metadata, tags = stx.read_metadata(file), Image.Exif()
        tags.load(metadata.exif)
        assert (metadata.icc_profile, metadata.xmp, tags[MAKE]) == (PROFILE, XMP, "Maker")


def test_heics_primary_image_is_its_first_page():
    images = [smooth((64 + 8 * index, 64, 3), seed=index) for index in range(3)]
    file = heic(*images, primary_index=1)
    assert stx.read_metadata(file).pages == 3
    for page, index in enumerate([1, 0, 2]):
        assert_within(stx.read(file, page=page), by_pillow_heif(file, index), LEVELS)


def test_a_heic_in_tiles_as_phones_make_it(monkeypatch):
    monkeypatch.setattr(pillow_heif.options, "GRID_TILE_SIZE", 64)
    file = heic(smooth((150, 200, 3)), exif=exif_with({ORIENTATION: 6}).tobytes())
    assert b"grid" in file
    assert stx.read(file).shape == (200, 150, 3)
    assert_within(stx.read(file), by_pillow_heif(file), LEVELS)


def test_public_heics(public_data):
    paths = list(public_data.glob("formats/heif/*.hei[cf]"))
    assert len(paths) == 5
    for path in paths:
        expected = by_pillow_heif(path.read_bytes())
        assert_within(stx.read(path), expected, LEVELS * (1 if expected.dtype == "u1" else 65))


def test_without_libheif_the_error_names_the_package(tmp_path):
    (tmp_path / "a.heic").write_bytes(heic(smooth((64, 64, 3))))
    environment = {**os.environ, "SUBTEXEL_LIBHEIF": str(tmp_path / "absent.so")}
    line = [COMMAND, "convert", "a.heic", "a.jpg"]
    done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert "a.heic" in done.stderr
    assert "install the package libheif1" in done.stderr


@pytest.mark.parametrize("shape", [(20, 30), (21, 31, 3), (20, 31, 4)])
@pytest.mark.parametrize("subsampling", ["4:2:0", "4:2:2", "4:4:4"])
@pytest.mark.parametrize("range_", ["full", "limited"])
def test_avif_is_pillows(shape, subsampling, range_):
    options = {"subsampling": subsampling if len(shape) == 3 else "4:0:0", "range": range_}
    file = saved(smooth(shape), "AVIF", **options)
    assert_within(stx.read(file), by_pillow(file), LEVELS)


def test_avif_with_premultiplied_alpha_becomes_straight():
    image = smooth((20, 30, 4))
    image[..., 3] |= 128
    file = saved(image, "AVIF", alpha_premultiplied=True)
    assert_within(stx.read(file), by_pillow(file), 2 * LEVELS)


def test_the_frames_of_an_avif():
    frames = [Image.fromarray(smooth((20, 30, 3), seed=seed)) for seed in range(3)]
    file = saved(frames[0], "AVIF", save_all=True, append_images=frames[1:])
    assert stx.read_metadata(file).pages == 3
    for page in range(3):
        assert_within(stx.read(file, page=page), by_pillow(file, page), LEVELS)


@pytest.mark.parametrize("shape", [(7, 9), (7, 9, 2), (1, 1, 3), (7, 9, 3), (7, 9, 4)])
def test_avif_at_100_is_lossless(shape):
    image = noise(shape)
    file = stx.encode(image, "avif", quality=100)
    assert_same(stx.read(file), image)
    assert_same(np.atleast_3d(by_pillow(file))[..., -1], np.atleast_3d(image)[..., -1])


def test_avif_holds_10_of_16_bits():
    image = noise((7, 9, 4), "uint16")
    assert_within(stx.read(stx.encode(image, "avif", quality=100)), image, 33)


def test_pillow_reads_our_avif_with_its_metadata(tmp_path):
    image, exif = smooth((40, 60, 3)), exif_with({ORIENTATION: 6, MAKE: "Maker"})
    metadata = stx.read_metadata(saved(image, "JPEG", exif=exif, icc_profile=PROFILE, xmp=XMP))
    sizes = []
    for quality in (40, 90):
        stx.write(tmp_path / "a.avif", image, quality=quality, metadata=metadata)
        sizes.append((tmp_path / "a.avif").stat().st_size)
    assert sizes[0] < sizes[1]
    with Image.open(tmp_path / "a.avif") as written:
        assert_within(np.array(written), image, 12)
        assert (written.info["icc_profile"], written.info["xmp"]) == (PROFILE, XMP)
        assert (written.getexif()[MAKE], written.getexif().get(ORIENTATION, 1)) == ("Maker", 1)


def test_code_points_become_a_profile_and_come_back():
    points = {"color_primaries": 9, "transfer_characteristics": 16, "matrix_coefficients": 9}
    file = heic(np.full((64, 64, 3), 38055, "u2"), **points)  # PQ's white paper
    with pytest.warns(UserWarning, match="HDR"):
        assert_within(stx.read(file, color="srgb", dtype="uint8"), np.full((64, 64, 3), 255), 2)
    written = stx.encode(stx.read(file), "avif", metadata=stx.read_metadata(file))
    assert b"nclx" + struct.pack(">HH", 9, 16) in written
    assert stx.read_metadata(written).icc_profile == stx.read_metadata(file).icc_profile


@pytest.mark.parametrize("kind", ["heic", "avif"])
def test_a_cut_file_is_refused(kind):
    image = noise((64, 64, 3))
    file = heic(image) if kind == "heic" else saved(image, "AVIF")
    for length in (12, 40, 200, len(file) // 2, len(file) - 1):
        with pytest.raises(OSError, match="cannot read"):
            stx.read(file[:length])
    with pytest.raises(OSError, match=r"64x64.*max_pixels"):
        stx.read(file, max_pixels=4095)
