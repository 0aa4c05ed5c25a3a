"""However a file describes its colours, they look the same after any job."""

import dataclasses
import io
import struct
import sys

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms

import subtexel as stx
from locations import ROOT
from references import assert_same, assert_within, noise, saved
from test_command import run
from test_files import PROFILE, exif_with
from test_formats import tiff_of

sys.path.append(str(ROOT / "tests" / "fuzz"))

from handmade import grey_profile, png_chunk, with_png_chunks

GAMMA_18 = grey_profile(1.8)
SRGB = (0.3127, 0.3290, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
ADOBE = (0.3127, 0.3290, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
P3 = (0.3127, 0.3290, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
GAMMA_1 = png_chunk(b"gAMA", struct.pack(">I", 100_000))
CHRM = png_chunk(b"cHRM", struct.pack(">8I", *(round(1e5 * it) for it in ADOBE)))
CICP = png_chunk(b"cICP", bytes([12, 13, 0, 1]))
COLOURS = noise((16, 16, 3))


def light_of_srgb(values):
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def srgb_of_light(light):
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def in_srgb(light, chromaticities):
    """Levels of 255, for linear values with these primaries and sRGB's white."""

    def to_xyz(points):
        x, y = np.reshape(points, (4, 2)).T
        white, *primaries = np.transpose([x / y, np.ones(4), (1 - x - y) / y])
        return np.transpose(primaries) * np.linalg.solve(np.transpose(primaries), white)

    matrix = np.linalg.solve(to_xyz(SRGB), to_xyz(chromaticities))
    return 255 * srgb_of_light(np.clip(light @ matrix.T, 0, 1))


def look_of(path):
    """What a viewer with colour management shows."""
    with Image.open(path) as image:
        if "icc_profile" not in image.info or not image.info["icc_profile"]:
            return np.array(image.convert("RGB"))
        profile, srgb = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
        return np.array(ImageCms.profileToProfile(image, profile, srgb, outputMode="RGB"))


def test_a_profile_with_another_illuminant_reaches_a_png(public_data, folder):
    path = public_data / "formats" / "jpeg" / "P3-sRGB-blue.jpg"
    assert run(f"convert {path} out.png") == ""
    with Image.open(path) as before, Image.open("out.png") as after:
        assert after.info["icc_profile"] == before.info["icc_profile"]


@pytest.mark.parametrize(
    "profile",
    [
        PROFILE + bytes(7),
        PROFILE[:68] + bytes(12) + PROFILE[80:],
        PROFILE[:64] + b"\0\0\0\7" + PROFILE[68:],
    ],
    ids=["padded", "illuminant", "intent"],
)
def test_profiles_that_libpng_dislikes_are_read_and_written(profile):
    for format in ("JPEG", "PNG"):
        metadata = stx.read_metadata(saved(COLOURS, format, icc_profile=profile))
        assert metadata.icc_profile == profile
    with Image.open(io.BytesIO(stx.encode(COLOURS, "png", metadata=metadata))) as written:
        assert written.info["icc_profile"] == profile[: len(PROFILE)]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
def test_a_profile_for_other_channels_is_ignored(format):
    for image, profile in ((COLOURS[..., 0], PROFILE), (COLOURS, GAMMA_18)):
        file = saved(image, format, icc_profile=profile)
        assert_same(stx.read(file, color="srgb"), stx.read(file))
        assert stx.read_metadata(file).icc_profile is None


@pytest.mark.parametrize(
    "line",
    [
        "convert grey.png out.webp --quality 100",
        "convert grey.png out.png --to rgb",
        "convert grey.png out.jpg --to rgb",
        "convert grey.png out.tif --to rgba",
        "lut grey.png out.png --lut same.cube",
        "convert rgb.png out.png --to gray",
    ],
)
def test_a_grey_profile_keeps_its_look_in_other_channels(folder, line):
    (folder / "grey.png").write_bytes(
        saved(np.full((8, 8), 100, "u1"), "PNG", icc_profile=GAMMA_18)
    )
    (folder / "same.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n")
    run("convert grey.png rgb.png --to rgb")
    assert run(line) == ""
    assert_within(look_of(line.split()[2]), np.full((8, 8, 3), 119), 1)


@pytest.mark.parametrize(
    ("chunks", "expected"),
    [
        ([GAMMA_1], in_srgb(COLOURS / 255, SRGB)),
        ([CHRM], in_srgb(light_of_srgb(COLOURS / 255), ADOBE)),
        ([GAMMA_1, CHRM], in_srgb(COLOURS / 255, ADOBE)),
        ([CICP], in_srgb(light_of_srgb(COLOURS / 255), P3)),
        ([png_chunk(b"cICP", bytes([1, 8, 0, 0]))], in_srgb((COLOURS - 16.0) / 219, SRGB)),
    ],
    ids=["gAMA", "cHRM", "both", "cICP", "narrow"],
)
def test_a_pngs_colour_chunks_are_applied_or_kept(folder, chunks, expected):
    (folder / "in.png").write_bytes(with_png_chunks(saved(COLOURS, "PNG"), *chunks))
    assert_same(stx.read("in.png"), COLOURS)
    assert_within(stx.read("in.png", color="srgb"), expected, 2)
    assert run("resize in.png out.png --scale 1") == ""
    assert all(chunk in (folder / "out.png").read_bytes() for chunk in chunks)
    run("convert in.png out.tif")
    assert_within(look_of("out.tif"), expected, 2)
    run("convert in.png out.png --color srgb")
    assert stx.read_metadata("out.png").icc_profile is None


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA"])
def test_linear_55_is_srgb_128(mode):
    file = with_png_chunks(saved(Image.new("L", (2, 2), 55).convert(mode), "PNG"), GAMMA_1)
    assert np.atleast_3d(stx.read(file, color="srgb"))[0, 0, 0] == 128


def test_chunks_that_mean_srgb_or_are_outranked_change_nothing():
    usual = png_chunk(b"gAMA", struct.pack(">I", 45455))
    for chunks in ([usual], [png_chunk(b"sRGB", b"\0"), GAMMA_1], [png_chunk(b"gAMA", bytes(4))]):
        assert (
            stx.read_metadata(with_png_chunks(saved(COLOURS, "PNG"), *chunks)).icc_profile is None
        )
    file = with_png_chunks(saved(COLOURS, "PNG", icc_profile=PROFILE), GAMMA_1)
    assert stx.read_metadata(file).icc_profile == PROFILE


def marked_as_adobe(format):
    exif = exif_with({0x8769: {0xA001: 0xFFFF, 0xA005: {1: "R03"}}})
    return saved(COLOURS, format, exif=exif.tobytes())


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_adobe_rgb_may_be_marked_only_in_exif(folder, format):
    (folder / "in").write_bytes(marked_as_adobe(format))
    expected = in_srgb((stx.read("in") / 255) ** (563 / 256), ADOBE)
    assert_within(stx.read("in", color="srgb"), expected, 2)
    run("convert in out.png")
    assert_within(look_of("out.png"), expected, 2)
    run("convert in out.png --color srgb --keep-metadata")
    assert_within(stx.read("out.png", color="srgb"), expected, 2)


def test_16_bits_are_converted_within_a_level_of_255():
    image = noise((64, 64, 3), "uint16")
    file = with_png_chunks(cv2.imencode(".png", image[..., ::-1])[1].tobytes(), CICP)
    assert_within(
        stx.read(file, color="srgb") / 257, in_srgb(light_of_srgb(image / 65535), P3), 0.9
    )


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_lab_tiffs_become_srgb(dtype):
    # White, black, and sRGB's red and blue under D50.
    lab = np.array([[[100, 0, 0], [0, 0, 0], [54.29, 80.81, 69.89], [29.57, 68.30, -112.03]]])
    top = np.iinfo(dtype).max
    signed = np.rint(lab * [top / 100, *[(top + 1) / 256] * 2]).astype(int).astype(dtype)
    shifted = np.rint((lab + [0, 128, 128]) * [top / 100, *[top / 255] * 2]).astype(dtype)  # noqa: RUF005
    for file in (tiff_of(signed, photometric="cielab"), tiff_of(shifted, photometric="icclab")):
        image = stx.read(file)
        assert image[0, :2].tolist() == [[255, 255, 255], [0, 0, 0]]
        assert_within(image[0, 2:], np.array([[255, 0, 0], [0, 0, 255]]), 6 if top == 255 else 1)


def test_what_cannot_carry_a_profile_says_so(folder):
    (folder / "in.png").write_bytes(with_png_chunks(saved(COLOURS, "PNG"), CICP))
    assert "pnm holds no colour profile" in run("convert in.png out.ppm")
    assert run("convert in.png out.ppm --color srgb") == ""
    (folder / "in.png").write_bytes(saved(COLOURS, "PNG", icc_profile=PROFILE))
    assert run("convert in.png out.ppm") == ""
    damaged = dataclasses.replace(stx.read_metadata("in.png"), icc_profile=b"profile")
    with pytest.warns(UserWarning, match=r"'a\.jpg': the colour profile is damaged"):
        stx.write("a.jpg", COLOURS, metadata=damaged)
    (folder / "inks.jpg").write_bytes(saved(Image.fromarray(COLOURS).convert("CMYK"), "JPEG"))
    assert "lacks its CMYK inks" in run("convert inks.jpg out.jpg")


def test_a_mask_gets_no_profile(folder):
    (folder / "in.png").write_bytes(with_png_chunks(saved(COLOURS, "PNG"), GAMMA_1))
    run("threshold in.png out.png")
    assert stx.read_metadata("out.png").icc_profile is None
