"""HSV and Lab, sensors' bits, Malvar's demosaicing, and the further formats of video."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

import subtexel as stx
from references import assert_same, assert_within, noise

pytestmark = pytest.mark.filterwarnings("error")


def test_every_colour_has_opencvs_hsv_and_nearly_its_lab(place):
    colours = np.arange(1 << 24, dtype="<u4").view(np.uint8).reshape(4096, 4096, 4)[..., :3].copy()
    given = place.put(colours)
    hsv, lab = (place.get(stx.convert(given, "rgb", it)) for it in ("hsv", "lab"))
    assert np.array_equal(hsv, cv2.cvtColor(colours, cv2.COLOR_RGB2HSV))
    assert cv2.absdiff(lab, cv2.cvtColor(colours, cv2.COLOR_RGB2Lab)).max() <= 1


def test_floats_have_opencvs_ranges():
    image = noise((40, 50, 3), "float32")
    assert_within(stx.convert(image, "bgr", "hsv"), cv2.cvtColor(image, cv2.COLOR_BGR2HSV), 2e-3)
    # OpenCV interpolates Lab in a coarse table.
    assert_within(stx.convert(image, "bgr", "lab"), cv2.cvtColor(image, cv2.COLOR_BGR2Lab), 0.6)
    primaries = np.array([[[1, 1, 1], [1, 0, 0], [0, 0, 0]]], np.float32)
    expected = [[[100, 0, 0], [53.24, 80.09, 67.20], [0, 0, 0]]]
    assert_within(stx.convert(primaries, "rgb", "lab"), np.array(expected), 0.01)


@pytest.mark.parametrize("space", ["hsv", "lab"])
@pytest.mark.parametrize(("dtype", "bound"), [("uint16", 40), ("float32", 1e-4)])
def test_deep_colours_come_back(place, space, dtype, bound):
    image = noise((40, 300, 3), dtype)
    there = stx.convert(place.put(image), "bgr", space)
    assert_within(place.get(stx.convert(there, space, "bgr")), image, bound)


def test_bytes_come_back_as_in_opencv():
    image = noise((60, 70, 3))
    for space, code in (("hsv", cv2.COLOR_HSV2RGB), ("lab", cv2.COLOR_Lab2RGB)):
        there = stx.convert(image, "rgb", space)
        floats = there * np.float32([2, 1 / 255, 1 / 255] if space == "hsv" else [100 / 255, 1, 1])
        expected = cv2.cvtColor(floats - np.float32([0, 128, 128]) * (space == "lab"), code)
        assert_within(stx.convert(there, space, "rgba")[..., :3], expected * 255, 0.6)


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_bits_say_what_is_white(place, bits):
    white = 2**bits - 1
    raw = np.arange(white + 1, dtype=np.uint16).reshape(32, -1)
    for dtype, top, bound in (("uint8", 255, 0.501), ("uint16", 65535, 0.51), ("float32", 1, 1e-7)):
        result = stx.convert(place.put(raw), "gray", "gray", bits=bits, dtype=dtype)
        assert_within(place.get(result), raw / white * top, bound)
    colour = stx.convert(
        place.put(np.full((4, 6), white, np.uint16)), "bayer_rggb", "rgb", bits=bits
    )
    assert_same(place.get(colour), np.full((4, 6, 3), 65535, np.uint16))


@pytest.mark.parametrize(
    ("packing", "bits", "packed", "samples"),
    [
        ("mipi", 12, [0xAB, 0x12, 0x3C], [0xABC, 0x123]),
        ("genicam", 12, [0xBC, 0x3A, 0x12], [0xABC, 0x123]),
        ("mipi", 10, [0xFF, 0x00, 0x80, 0x01, 0b11_10_01_00], [0x3FC, 1, 0x202, 7]),
        ("genicam", 10, [0xFC, 0x07, 0x20, 0xE0, 0x01], [0x3FC, 1, 0x202, 7]),
    ],
)
def test_packed_bits(place, packing, bits, packed, samples):
    rows, raw = np.tile(np.uint8(packed), (4, 50)), np.tile(np.uint16(samples), (4, 50))
    for source, target in (("gray", "gray"), ("bayer_grbg", "bgr")):
        result = stx.convert(place.put(rows), source, target, bits=bits, packing=packing)
        assert_same(place.get(result), stx.convert(raw, source, target, bits=bits))


def test_malvar_has_the_papers_weights(place):
    mosaic = noise((12, 14), "float32")
    green = [[0, 0, -1, 0, 0], [0, 0, 2, 0, 0], [-1, 2, 4, 2, -1]]
    beside = [[0, 0, 0.5, 0, 0], [0, -1, 0, -1, 0], [-1, 4, 5, 4, -1]]
    opposite = [[0, 0, -1.5, 0, 0], [0, 2, 0, 2, 0], [-1.5, 0, 6, 0, -1.5]]
    green, beside, opposite = (np.array(it + it[1::-1]) / 8 for it in (green, beside, opposite))
    own = np.pad([[1.0]], 2)
    cell = {(0, 0): (own, green, opposite), (0, 1): (beside, own, beside.T)}
    cell |= {(1, 1): cell[0, 0][::-1], (1, 0): cell[0, 1][::-1]}
    result = place.get(stx.convert(place.put(mosaic), "bayer_rggb", "rgb", demosaic="malvar"))
    for (y, x), kernels in cell.items():
        expected = np.dstack([ndimage.correlate(mosaic, it, mode="mirror") for it in kernels])
        assert_within(result[y::2, x::2], expected[y::2, x::2], 1e-6)


def test_malvar_gains_3_db_on_each_kodak_photo(public_data):
    paths = sorted((public_data / "photos").glob("kodim*.png"))
    assert paths
    for path in paths:
        photo = stx.read(path)
        mosaic = stx.convert(photo, "rgb", "bayer_rggb")
        bilinear, malvar = (
            cv2.PSNR(stx.convert(mosaic, "bayer_rggb", "rgb", demosaic=it), photo)
            for it in ("bilinear", "malvar")
        )
        assert malvar >= bilinear + 3


@pytest.mark.parametrize("size", [(8, 12), (7, 9)])
def test_nv21_and_uyvy_only_change_the_order(place, size):
    image = noise((*size, 3))
    for format, usual in (("nv21", "nv12"), ("uyvy", "yuyv")):
        frame, plain = (stx.convert(place.put(image), "rgb", it) for it in (format, usual))
        assert_same(
            *(place.get(stx.convert(*it, "bgr")) for it in ((frame, format), (plain, usual)))
        )
    if size[0] % 2 == 0:
        pairs = stx.convert(image, "rgb", "nv12")[8:].reshape(-1, 2)
        assert_same(stx.convert(image, "rgb", "nv21")[8:].reshape(-1, 2), pairs[:, ::-1])
        assert_same(stx.convert(image, "rgb", "uyvy"), stx.convert(image, "rgb", "yuyv")[..., ::-1])


def bt709(rgb, bits, range):
    """Levels of Y, U and V from 0..1."""
    luma = rgb @ [0.2126, 0.7152, 0.0722]
    yuv = np.dstack([luma, (rgb[..., 2] - luma) / 1.8556, (rgb[..., 0] - luma) / 1.5748])
    step = 2 ** (bits - 8)
    if range == "full":
        return yuv * (2**bits - 1) + [0, 128 * step, 128 * step]
    return (yuv * [219, 224, 224] + [16, 128, 128]) * step


@pytest.mark.parametrize("range", ["limited", "full"])
def test_i444_and_p010_against_float64(place, range):
    image = noise((5, 7, 3))
    frame = place.get(stx.convert(place.put(image), "rgb", "i444", range=range))
    assert_within(frame.reshape(3, 5, 7).transpose(1, 2, 0), bt709(image / 255, 8, range), 0.505)
    for given in (frame, tuple(frame.reshape(3, 5, 7)), np.dstack(frame.reshape(3, 5, 7))):
        assert_within(stx.convert(given, "i444", "rgb", range=range), image, 2)

    deep = noise((3, 4, 3), "uint16").repeat(2, 0).repeat(2, 1)
    frame = place.get(stx.convert(place.put(deep), "rgb", "p010", range=range))
    expected = bt709(deep / 65535, 10, range)
    assert frame.dtype == "uint16"
    assert not (frame % 64).any()
    assert_within(frame[:6] / 64, expected[..., 0], 0.55)
    assert_within(frame[6:].reshape(3, 4, 2) / 64, expected[::2, ::2, 1:], 0.55)
    back = place.get(stx.convert(place.put(frame), "p010", "rgb", range=range))
    assert_within(back, deep, 130)  # half a level of luma and of chroma
    nv12 = stx.convert(stx.convert(deep, "rgb", "rgb", dtype="uint8"), "rgb", "nv12", range=range)
    assert_within(stx.convert(frame, "p010", "nv12", range=range), nv12, 1)
    assert_same(
        stx.convert(stx.convert(nv12, "nv12", "p010", range=range), "p010", "nv12", range=range),
        nv12,
    )


def test_left_sited_chroma_lies_on_the_even_pixels(place):
    luma, ramp = np.full((2, 8), 100, np.uint8), np.uint8([[100, 116, 132, 148]])
    planes = tuple(place.put(it) for it in (luma, ramp, ramp))
    enlarged = place.get(stx.convert(planes, "i420", "i444", chroma="linear", siting="left"))
    assert enlarged[2].tolist() == [100, 108, 116, 124, 132, 140, 148, 148]
    rgb = stx.convert(planes, "i420", "rgb", chroma="linear", siting="left")
    assert_same(place.get(rgb), stx.convert(enlarged, "i444", "rgb"))
    for frame, format in ((enlarged, "i444"), (place.get(rgb), "rgb")):
        shrunk = stx.convert(frame, format, "i420", siting="left")
        assert_within(shrunk[2, :4], np.array([102, 116, 132, 146]), 1 if format == "rgb" else 0)


@pytest.mark.parametrize("format", ["nv21", "uyvy", "i444", "p010", "hsv"])
@pytest.mark.parametrize("target", ["bgr", "gray"])
def test_preprocess_takes_them(place, format, target):
    frames = [stx.convert(place.put(noise((*it, 3))), "rgb", format) for it in [(20, 36), (15, 9)]]
    options = {"width": 8, "height": 6, "target": target, "mean": 0.5}
    decoded = [stx.convert(it, format, target) for it in frames]
    result = stx.preprocess(frames, source=format, **options)
    assert_same(place.get(result), place.get(stx.preprocess(decoded, source=target, **options)))


@pytest.mark.parametrize(
    ("dtype", "source", "options", "error", "message"),
    [
        ("uint8", "gray", {"bits": 12}, ValueError, "bits=12 .* 1 to 8, or name the packing"),
        ("uint16", "gray", {"bits": 17}, ValueError, "bits=17 .* give 1 to 16"),
        ("float32", "gray", {"bits": 12}, TypeError, "float32; give uint8 or uint16"),
        ("uint8", "gray", {"packing": "mipi"}, ValueError, "give bits=10 or bits=12"),
        ("uint8", "gray", {"packing": "mipi", "bits": 12}, ValueError, "multiple of 3 bytes"),
        ("uint16", "gray", {"packing": "mipi", "bits": 10}, TypeError, "bytes as uint8"),
        ("uint8", "nv12", {"bits": 8}, ValueError, "leave out bits=8"),
        ("uint8", "p010", {}, TypeError, "holds uint16"),
        ("uint8", "bayer_rggb", {"demosaic": "best"}, ValueError, "bilinear, malvar"),
    ],
)
def test_errors_name_the_value_and_the_remedy(dtype, source, options, error, message):
    with pytest.raises(error, match=message):
        stx.convert(noise((6, 10), dtype), source, "rgb", **options)
