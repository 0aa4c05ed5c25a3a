"""Channels that are not colours, values that are not levels, and indices."""

import io
import struct

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

import subtexel as stx
from references import assert_same, assert_within, noise, saved
from test_command import run
from test_formats import tiff_of

pytestmark = pytest.mark.usefixtures("folder")

HEIGHTS = np.linspace(300, 3000, 48, dtype="f4").reshape(6, 8)
INDICES = noise((20, 30)) % 21
COLORS = np.vstack([np.zeros((1, 3), "u1"), noise((20, 3))])


def write_bands(image, photometric="minisblack", **options):
    extras = ["unspecified"] * (image.shape[2] - (3 if photometric == "rgb" else 1))
    options = {"extrasamples": extras, "planarconfig": "contig", **options}
    tifffile.imwrite("in.tif", image, photometric=photometric, **options)


def test_an_unspecified_sample_is_no_alpha():
    write_bands(np.full((8, 8, 4), (20, 60, 90, 10), "u1"), "rgb")
    assert stx.read_metadata("in.tif").extra_bands == 1
    assert stx.read("in.tif", target="rgba")[0, 0].tolist() == [20, 60, 90, 255]
    for line in ("out.ppm", "out.png", "out.png --to rgb"):
        assert "bands" in run(f"convert in.tif {line}")
        assert stx.read(line.split()[0])[0, 0].tolist() == [20, 60, 90]
    assert "first 3 of its 4 bands" in run("convert in.tif out.jpg")
    assert_within(stx.read("out.jpg"), np.full((8, 8, 3), (20, 60, 90)), 1)


def test_flattening_is_said_of_an_image_with_alpha_and_bands():
    image = np.full((8, 8, 5), (0, 0, 0, 0, 255), "u1")
    write_bands(image, "rgb", extrasamples=["unassalpha", "unspecified"])
    assert "laid on white" in run("convert in.tif out.ppm")
    assert stx.read("out.ppm")[0, 0].tolist() == [255, 255, 255]


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16", "float32"])
@pytest.mark.parametrize(
    ("photometric", "count"), [("rgb", 4), ("rgb", 6), *(("minisblack", n) for n in (2, 3, 4, 8))]
)
def test_bands_are_independent_and_stay_unmarked(photometric, count, dtype):
    image = noise((12, 16, count), dtype)
    write_bands(image, photometric)
    for line, expected in (
        ("resize --width 7", stx.resize(image, width=7, layout="hwc")),
        ("rotate --degrees 20", stx.rotate(image, 20, layout="hwc")),
        ("blur --sigma 1", stx.gaussian_blur(image, 1, layout="hwc")),
        ("convert", image),
    ):
        assert run(f"{line} in.tif out.tif") == ""
        with tifffile.TiffFile("in.tif") as before, tifffile.TiffFile("out.tif") as after:
            old, new = before.pages[0], after.pages[0]
            assert (new.photometric, new.extrasamples) == (old.photometric, old.extrasamples)
            assert_same(new.asarray(), expected)


def test_many_bands_are_turned_scaled_and_shown():
    image = noise((5, 7, 8), "uint16")
    write_bands(image, extratags=[(274, "H", 1, 6)])
    upright = np.rot90(image, -1)
    assert_same(stx.read("in.tif"), upright)
    assert_same(stx.read("in.tif", dtype="uint8"), np.rint(upright / 257).astype("u1"))
    assert_same(stx.read("in.tif", target="bgr"), upright[..., 2::-1])
    assert_same(stx.read(stx.encode(image, "tiff", layout="hwc")), image)
    for line in ("threshold", "clahe", "convert --dtype uint8", "median --size 3", "sobel"):
        run(f"{line} in.tif out.tif")
        assert stx.read_metadata("out.tif").channels == (1 if line == "threshold" else 8)
    assert run("regions in.tif").startswith("label,")


def test_rgba_without_the_tag_and_alpha_before_bands():
    image = noise((5, 7, 5))
    cv2.imwrite("in.tif", image[..., :4])
    assert stx.read_metadata("in.tif").extra_bands == 0
    write_bands(image, "rgb", extrasamples=["unassalpha", "unspecified"])
    run("convert in.tif out.tif")
    with tifffile.TiffFile("out.tif") as written:
        assert written.pages[0].extrasamples == (2, 0)
    assert "first 4 of its 5 bands" in run("convert in.tif out.png")
    assert_same(stx.read("out.png"), image[..., :4])


def test_inks_lab_and_palettes_keep_their_alpha():
    alpha = {"extrasamples": ["unassalpha"], "planarconfig": "contig"}
    inks = tiff_of(np.uint8([[[255, 0, 0, 0, 77]]]), photometric="separated", **alpha)
    assert stx.read(inks).tolist() == [[[0, 255, 255, 77]]]
    lab = tiff_of(np.uint8([[[255, 0, 0, 77]]]), photometric="cielab", **alpha)
    assert stx.read(lab).tolist() == [[[255, 255, 255, 77]]]
    image = Image.fromarray(noise((5, 7, 3))).convert("P").convert("PA")
    image.putalpha(77)
    assert_same(stx.read(saved(image, "TIFF")), np.array(image.convert("RGBA")))


@pytest.mark.parametrize("image", [HEIGHTS, noise((5, 7)), noise((5, 7, 3), "float32")], ids="fur")
def test_a_tiff_without_a_photometric_tag_gives_its_values(image):
    file = tiff_of(image, photometric="rgb" if image.ndim == 3 else None)
    assert_same(
        stx.read(file.replace(struct.pack("<HH", 262, 3), struct.pack("<HH", 263, 3))), image
    )


@pytest.mark.parametrize("tags", [[(50706, "B", 4, (1, 4, 0, 0))], []], ids=["dng", "nef"])
def test_a_raw_file_is_not_taken_for_its_preview(tags):
    with tifffile.TiffWriter("a.dng") as writer:
        writer.write(noise((4, 4, 3)), subfiletype=1, subifds=1, extratags=tags)
        writer.write(noise((40, 40), "uint16"), photometric="cfa")
    with pytest.raises(OSError, match="camera's raw file"):
        stx.read("a.dng")


@pytest.mark.parametrize("image", [HEIGHTS, HEIGHTS.astype("i4"), -HEIGHTS.astype("i2")], ids="fih")
@pytest.mark.parametrize("output", ["out.png", "out.jpg", "out.tif --dtype uint16"])
def test_the_command_says_when_it_clips(image, output):
    tifffile.imwrite("in.tif", image)
    said = run(f"convert in.tif {output}")
    assert "'in.tif' to 'out." in said
    assert "48 of its 48 values lie outside" in said
    assert "keep their type in a tiff" in said
    assert run("convert in.tif out.tif") == ""


def test_python_says_when_it_clips(place, recwarn):
    for format in ("png", "jpeg"):
        with pytest.warns(UserWarning, match=r"image 1: 48 of its 48 values lie outside 0\.\.1"):
            stx.encode([place.put(HEIGHTS / 3000), place.put(HEIGHTS)], format)
    with pytest.warns(UserWarning, match=r"'a\.jpg': 1 of its 2 values"):
        stx.write("a.jpg", place.put(np.float16([[0.5, np.nan]])))
    stx.write("a.tif", HEIGHTS)
    with pytest.warns(UserWarning, match=r"'a\.tif': 48 of"):
        stx.read_batch(["in.png", "a.tif"])
    with pytest.warns(UserWarning, match="16,777,216"):
        stx.read(tiff_of(np.int32([[2**24 + 1]])))
    assert not recwarn


def test_the_command_says_when_it_rounds_or_flattens():
    stx.write("deep.png", noise((4, 4), "uint16"))
    assert "its 16 bits for each value are rounded to 8" in run("convert deep.png out.jpg")
    assert run("convert deep.png out.jpg --dtype uint8") == ""
    stx.write("logo.png", noise((4, 4, 4)))
    assert "laid on white" in run("convert logo.png out.jpg")
    assert run("convert logo.png out.jpg --background white") == ""
    stx.write("opaque.png", np.full((4, 4, 4), 255, "u1"))
    assert run("convert opaque.png out.jpg") == ""


@pytest.mark.parametrize("hole", [-9999, np.nan, -3.4028234663852886e38])
def test_a_no_data_value_is_kept_and_never_bleeds_unsaid(hole):
    heights = HEIGHTS.copy()
    heights[2, 3] = hole
    tifffile.imwrite("in.tif", heights, extratags=[(42113, "s", 0, str(hole))])
    with pytest.warns(
        UserWarning, match=r"'in\.tif': some pixels have its no-data value; give inv"
    ):
        assert_same(stx.read("in.tif"), heights)
    assert f"--invalid={hole}" in run("resize in.tif out.tif --width 4")
    assert run("resize in.tif out.tif --width 4 --filter nearest") == ""
    assert run(f"resize in.tif out.tif --width 4 --filter linear --invalid={hole}") == ""
    assert tifffile.imread("out.tif").min() >= 300
    assert_same(np.float64(stx.read_metadata("out.tif").no_data), np.float64(hole))
    tifffile.imwrite(
        "in.tif", HEIGHTS, extratags=[(42113, "s", 0, str(hole)), (33922, "d", 6, [0] * 6)]
    )
    assert run("resize in.tif out.tif --width 4").endswith("the result lacks its georeferencing\n")


def mask(format, **options):
    image = Image.fromarray(INDICES)
    image.putpalette(COLORS.tobytes())
    return saved(image, format, optimize=False, **options)


def assert_is_mask(source, indices):
    with Image.open(source) as written:
        assert written.mode == "P"
        assert_same(np.array(written), indices)
        assert written.getpalette()[:63] == COLORS.ravel().tolist()


@pytest.mark.parametrize("format", ["PNG", "TIFF", "GIF", "BMP"])
def test_a_mask_keeps_its_indices_and_palette(folder, format):
    (folder / "mask").write_bytes(mask(format))
    assert_same(stx.read("mask"), COLORS[INDICES])
    assert_same(stx.read("mask", palette="indices"), INDICES)
    nearest = {"filter": "nearest"}
    for line, expected in (
        (
            "resize mask out.png --width 11 --filter nearest",
            stx.resize(INDICES, width=11, **nearest),
        ),
        ("rotate mask out.tif --degrees 30 --filter nearest", stx.rotate(INDICES, 30, **nearest)),
        ("resize mask out.png --crop 1,2,9,7", INDICES[2:7, 1:9]),
        ("convert mask out.png", INDICES),
        (
            "rotate mask out.png --degrees 30 --filter nearest --fill 255 --palette indices",
            stx.rotate(INDICES, 30, fill=255, **nearest),
        ),
    ):
        assert run(line) == ""
        assert_is_mask(line.split()[2], expected)
    for line, expected in (
        ("resize mask out.png --width 11", stx.resize(COLORS[INDICES], width=11)),
        (
            "rotate mask out.png --degrees 30 --filter nearest --fill 255",
            stx.rotate(COLORS[INDICES], 30, fill=255, **nearest),
        ),
        ("convert mask out.png --palette colors", COLORS[INDICES]),
        ("convert mask out.ppm", COLORS[INDICES]),
        ("convert mask out.png --palette indices", INDICES),
    ):
        run(line)
        assert_same(np.array(Image.open(line.split()[2])), expected)


def test_python_writes_indices_only_with_their_own_metadata(place):
    file = mask("PNG", transparency=bytes([0, 128]), bits=8)
    metadata = stx.read_metadata(file, palette="indices")
    assert (metadata.channels, metadata.palette[1]) == (1, (*COLORS[1], 128))
    indices = place.put(INDICES)
    assert_is_mask(io.BytesIO(stx.encode(indices, "png", metadata=metadata)), INDICES)
    for format in ("png", "tiff", "webp"):
        written = stx.encode(indices, format, metadata=metadata, quality=100)
        assert_same(stx.read(written), stx.read(file))
    assert stx.read(stx.encode(indices, "jpeg", metadata=metadata, background=0)).shape == (
        20,
        30,
        3,
    )
    assert_same(stx.read(stx.encode(indices, "png", metadata=stx.read_metadata(file))), INDICES)


def test_indices_of_few_bits_and_of_other_files():
    for bits in (1, 2, 4):
        image = Image.fromarray(INDICES % 2**bits)
        image.putpalette(COLORS[: 2**bits].tobytes())
        assert_same(stx.read(saved(image, "PNG", bits=bits), palette="indices"), INDICES % 2**bits)
    assert_same(stx.read(saved(INDICES, "PNG"), palette="indices"), INDICES)
    for options in ({"target": "rgb"}, {"dtype": "float32"}):
        with pytest.raises(ValueError, match="leave out target and dtype"):
            stx.read(mask("PNG"), palette="indices", **options)
