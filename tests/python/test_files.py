import dataclasses
import io
import os
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

import subtexel as stx
from references import assert_same, assert_within, noise, saved

ORIENTATION, MAKE = 0x0112, 0x010F
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def exif_with(tags):
    exif = Image.Exif()
    exif.update(tags)
    return exif


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize("shape", [(7, 9), (7, 9, 2), (7, 9, 3), (7, 9, 4)])
def test_png_keeps_every_value(tmp_path, dtype, shape):
    image = noise(shape, dtype)[::-1]
    stx.write(tmp_path / "a b é.PNG", image)
    assert_same(stx.read(tmp_path / "a b é.PNG"), image)


def test_others_read_what_we_write(tmp_path, photo):
    image = stx.resize(stx.read(photo), width=200)
    stx.write(tmp_path / "a.jpg", image.transpose(2, 0, 1), quality=100, layout="chw")
    with Image.open(tmp_path / "a.jpg") as jpeg:
        assert_within(np.array(jpeg), image, 4)
    deep = noise((7, 9, 3), "uint16")
    stx.write(tmp_path / "a.png", deep)
    assert_same(cv2.imread(str(tmp_path / "a.png"), cv2.IMREAD_UNCHANGED)[..., ::-1], deep)


def test_other_depths_are_scaled(tmp_path):
    stx.write(tmp_path / "a.png", np.array([[0, 0.5, 1]], np.float32))
    assert stx.read(tmp_path / "a.png").tolist() == [[0, 32768, 65535]]
    stx.write(tmp_path / "a.jpg", np.full((8, 8), 100 * 257, np.uint16))
    assert_same(stx.read(tmp_path / "a.jpg"), np.full((8, 8), 100, np.uint8))


def test_alpha_needs_a_background_in_jpeg(tmp_path):
    image = np.full((8, 8, 4), (200, 200, 200, 51), np.uint8)
    with pytest.raises(ValueError, match=r"a\.jpg.*give a background"):
        stx.write(tmp_path / "a.jpg", image)
    stx.write(tmp_path / "a.jpg", image, background=100)
    assert_same(stx.read(tmp_path / "a.jpg"), np.full((8, 8, 3), 120, np.uint8))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_images_are_turned_upright(format, orientation):
    file = saved(noise((5, 8, 3)), format, exif=exif_with({ORIENTATION: orientation}))
    stored = Image.open(io.BytesIO(file))
    upright = ImageOps.exif_transpose(stored)
    assert_same(stx.read(file), np.array(upright))
    assert_same(stx.read(file, orient=False), np.array(stored))
    metadata = stx.read_metadata(file)
    assert (metadata.width, metadata.height, metadata.orientation) == (*upright.size, orientation)


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_metadata_is_carried_with_the_orientation_reset(tmp_path, name):
    exif = exif_with({ORIENTATION: 6, MAKE: "Maker"})
    file = saved(noise((5, 8, 3)), "JPEG", exif=exif, icc_profile=PROFILE)
    stx.write(tmp_path / name, stx.read(file), metadata=stx.read_metadata(file))
    with Image.open(tmp_path / name) as written:
        assert written.size == (5, 8)
        assert written.info["icc_profile"] == PROFILE
        assert dict(written.getexif()) == {ORIENTATION: 1, MAKE: "Maker"}


def test_metadata_describes_the_pixels():
    assert dataclasses.asdict(stx.read_metadata(saved(noise((5, 8), "uint16"), "PNG"))) == {
        **{"format": "png", "width": 8, "height": 5, "channels": 1, "dtype": "uint16"},
        **{"depth": 16, "orientation": 1, "icc_profile": None, "exif": None},
        **{"pages": 1, "resolution": None, "xmp": None},
        **{"extra_bands": 0, "no_data": None, "palette": None},
    }


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_a_cut_file_is_named(tmp_path, format):
    file = saved(noise((64, 64, 3)), format)
    for length in (0, 5, 30, len(file) // 2, len(file) - 40):
        (tmp_path / "cut.img").write_bytes(file[:length])
        with pytest.raises(OSError, match=r"cannot read '.*cut\.img': \w"):
            stx.read(tmp_path / "cut.img")


def test_a_huge_claim_is_refused_from_the_header():
    file = bytearray(saved(noise((1, 1)), "PNG"))
    file[16:24] = struct.pack(">II", 100000, 100000)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    with pytest.raises(OSError, match=r"100000x100000.*536870912.*max_pixels"):
        stx.read(file)


def test_paths_that_cannot_be_used(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.png"):
        stx.read(tmp_path / "absent.png")
    with pytest.raises(OSError, match=r"absent/a\.png.*No such file"):
        stx.write(tmp_path / "absent" / "a.png", noise((2, 2)))
    with pytest.raises(ValueError, match=r"a\.xyz.*png"):
        stx.write(tmp_path / "a.xyz", noise((2, 2)))
    with pytest.raises(TypeError, match="path first"):
        stx.write(noise((2, 2)), "a.png")
    with pytest.raises(OSError, match="No such file"):
        stx.write(tmp_path / os.fsdecode(b"caf\xe9") / "a.png", noise((2, 2)))


def test_a_failed_write_keeps_the_older_file(tmp_path):
    (tmp_path / "a.jpg").write_bytes(b"older")
    with pytest.raises(OSError, match=r"a\.jpg.*70000x1.*65500"):
        stx.write(tmp_path / "a.jpg", noise((1, 70000)))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"older"]


def test_public_jpegs_decode_as_in_pillow(public_data):
    formats = public_data / "formats"
    paths = [*formats.glob("jpeg/*.jpg"), *formats.glob("exif-orientation/*.jpg")]
    assert len(paths) > 20
    for path in paths:
        if path.name == "testorig12.jpg":
            with pytest.raises(OSError, match="12-bit"):
                stx.read(path)
            continue
        with Image.open(path) as image:
            if image.mode == "CMYK":
                difference = stx.read(path) - np.array(image.convert("RGB"), float)
                assert abs(difference).mean() < 20, path.name
            else:
                assert_same(stx.read(path), np.array(ImageOps.exif_transpose(image)))


def test_public_pngs_decode_as_in_opencv(public_data):
    paths = list(public_data.glob("formats/pngsuite/*.png"))
    assert len(paths) > 100
    for path in paths:
        image = np.atleast_3d(stx.read(path, orient=False))
        colours = image[..., : 3 if image.shape[2] > 2 else 1]
        expected = np.atleast_3d(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))[..., 2::-1]
        assert_same(np.broadcast_to(colours, expected.shape), expected)


@pytest.mark.parametrize(
    ("name", "clear"), [("tbbn3p08", 454), ("tbbn0g04", 464), ("tbwn0g16", 453), ("tbrn2c08", 453)]
)
def test_colour_keys_become_alpha(public_data, name, clear):
    image = stx.read(public_data / "formats" / "pngsuite" / f"{name}.png")
    assert (image[..., -1] == 0).sum() == clear


def test_srgb_goes_through_the_profile(public_data):
    path = public_data / "formats" / "jpeg" / "rgb-to-gbr-test.jpg"
    with Image.open(path) as image:
        profile = io.BytesIO(image.info["icc_profile"])
        expected = ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"))
    assert_within(stx.read(path, color="srgb"), np.array(expected), 1)
