"""YUV and Bayer formats against float64 and OpenCV."""

import cv2
import numpy as np
import pytest

import subtexel as stx
from references import assert_same, assert_within, noise

LUMA_WEIGHTS = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}
# OpenCV names a mosaic by its second row.
OPENCV_MOSAICS = {"rggb": "BG", "bggr": "RG", "grbg": "GB", "gbrg": "GR"}


def rgb_to_yuv_matrix(matrix, range):
    red, blue = LUMA_WEIGHTS[matrix]
    y = np.array([red, 1 - red - blue, blue])
    rows = np.array([y, ([0, 0, 1] - y) / (2 - 2 * blue), ([1, 0, 0] - y) / (2 - 2 * red)])
    if range == "full":
        return rows, np.array([0, 128, 128])
    return rows * np.array([[219], [224], [224]]) / 255, np.array([16, 128, 128])


def doubled(plane, shape):
    return plane.repeat(2, 0).repeat(2, 1)[: shape[0], : shape[1]]


@pytest.mark.parametrize("range", ["limited", "full"])
@pytest.mark.parametrize("matrix", LUMA_WEIGHTS)
def test_both_directions_are_within_rounding_of_float64(place, matrix, range):
    rows, offsets = rgb_to_yuv_matrix(matrix, range)
    y, uv = noise((101, 203)), noise((51, 102, 2), seed=1)
    exact = (np.dstack([y, doubled(uv, y.shape)]) - offsets) @ np.linalg.inv(rows).T
    rgb = stx.convert((place.put(y), place.put(uv)), "nv12", "rgb", matrix=matrix, range=range)
    assert_within(place.get(rgb), exact.clip(0, 255), 0.505)

    image = noise((101, 203, 3))
    planes = stx.convert(place.put(image), "rgb", "i420", matrix=matrix, range=range)
    exact = np.pad(image, ((0, 1), (0, 1), (0, 0)), "edge") @ rows.T + offsets
    means = exact.reshape(51, 2, 102, 2, 3).mean((1, 3)).clip(0, 255)
    wanted = exact[:-1, :-1, 0], means[..., 1], means[..., 2]
    for plane, values in zip(planes, wanted, strict=True):
        assert_within(place.get(plane), values, 0.505)


@pytest.mark.parametrize(
    ("format", "shape", "code"),
    [
        ("nv12", (45, 64), cv2.COLOR_YUV2RGB_NV12),
        ("i420", (45, 64), cv2.COLOR_YUV2RGB_I420),
        ("i420", (48, 62), cv2.COLOR_YUV2RGB_I420),
        ("yuyv", (31, 64, 2), cv2.COLOR_YUV2RGB_YUYV),
    ],
)
def test_arrays_are_laid_out_as_in_opencv_at_any_pitch(place, format, shape, code):
    surface = noise((shape[0], 128, *shape[2:])).clip(16, 235)
    result = stx.convert(place.put(surface)[:, : shape[1]], format, "rgb", matrix="bt601")
    assert_within(place.get(result), cv2.cvtColor(surface[:, : shape[1]].copy(), code), 1)


def test_linear_chroma_is_a_linear_enlargement():
    y, u, v = noise((40, 60)), noise((20, 30), seed=1), noise((20, 30), seed=2)
    rows, offsets = rgb_to_yuv_matrix("bt709", "full")
    large = [np.floor(cv2.resize(plane.astype(float), (60, 40)) + 0.5) for plane in (u, v)]
    exact = (np.dstack([y, *large]) - offsets) @ np.linalg.inv(rows).T
    result = stx.convert((y, u, v), "i420", "rgb", range="full", chroma="linear")
    assert_within(result, exact.clip(0, 255), 0.505)


def test_grey_is_the_luma_and_has_no_colour():
    grey = noise((6, 8))
    frame = stx.convert(grey, "gray", "nv12", range="full")
    assert_same(frame, np.vstack([grey, np.full((3, 8), 128, np.uint8)]))
    frame[6:] = noise((3, 8))
    assert_same(stx.convert(frame, "nv12", "gray", range="full"), grey)


def test_yuv_formats_change_without_loss(place):
    frame = noise((30, 24))
    planar = stx.convert(place.put(frame), "nv12", "i420")
    assert_same(place.get(planar)[20:].reshape(2, -1), frame[20:].reshape(-1, 2).T)
    packed = stx.convert(planar, "i420", "yuyv")
    assert packed.shape == (20, 24, 2)
    assert_same(place.get(stx.convert(packed, "yuyv", "nv12")), frame)


def test_batches_layouts_and_outputs(place):
    frames = noise((3, 12, 10, 1))
    expected = np.stack([stx.convert(frame, "nv12", "bgra", dtype="float32") for frame in frames])
    result = stx.convert(place.put(frames), "nv12", "bgra", dtype="float32")
    assert_same(place.get(result), expected)
    planar = stx.convert(
        place.put(frames[0, ..., 0]), "nv12", "bgra", dtype="float32", layout="chw"
    )
    assert_same(place.get(planar), expected[0].transpose(2, 0, 1))
    out = place.put(noise((8, 10))), place.put(noise((4, 5, 2)))
    assert stx.convert(place.put(expected[0]), "bgra", "nv12", out=out) is out
    stacked = np.vstack([place.get(plane).reshape(-1, 10) for plane in out])
    assert_same(stacked, stx.convert(expected[0], "bgra", "nv12"))


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize("pattern", OPENCV_MOSAICS)
def test_demosaicing_is_opencvs_of_the_mirrored_image(place, pattern, dtype):
    mosaic = noise((37, 53), dtype)
    code = getattr(cv2, f"COLOR_Bayer{OPENCV_MOSAICS[pattern]}2RGB")
    expected = cv2.cvtColor(np.pad(mosaic, 2, "reflect"), code)[2:-2, 2:-2]
    result = stx.convert(place.put(mosaic), f"bayer_{pattern}", "rgb")
    assert_same(place.get(result), expected)
    assert_same(place.get(stx.convert(result, "rgb", f"bayer_{pattern}")), mosaic)


@pytest.mark.parametrize(
    ("image", "format", "error", "message"),
    [
        (noise((10, 8)), "nv12", ValueError, "3/2 of an even height"),
        (noise((9, 7)), "i420", ValueError, "planes apart"),
        (noise((9, 7, 2)), "yuyv", ValueError, "even width"),
        (noise((9, 8), "uint16"), "nv12", TypeError, "holds uint8"),
        ((noise((5, 5)), noise((2, 2, 2))), "nv12", ValueError, "one of 3x3 with 2 channels"),
        ((noise((4, 4)), noise((2, 2, 2))), "i420", ValueError, "two of 2x2"),
        ((noise((4, 4)),), "nv12", ValueError, "1 planes"),
        (noise((1, 8)), "bayer_rggb", ValueError, "at least 2x2"),
    ],
)
def test_a_frame_of_the_wrong_shape_is_refused(image, format, error, message):
    with pytest.raises(error, match=message):
        stx.convert(image, format, "rgb")
