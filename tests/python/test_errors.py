"""Bad arguments get an error that names the value and the remedy."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import subtexel as stx
from choices import choices
from references import noise

IMAGE = noise((8, 10, 3))


def raises(kind, *parts):
    return pytest.raises(kind, match=".*".join(map(re.escape, parts)))


@pytest.mark.parametrize(
    ("options", "kind", "parts"),
    [
        ({"width": None}, ValueError, ["no size", "give width"]),
        ({"scale": 2}, ValueError, ["more than one way"]),
        ({"width": 0}, ValueError, ["width=0", "give 1 to"]),
        ({"width": 2**24 + 1}, ValueError, ["width=16777217", "16777216"]),
        ({"width": 2**40}, ValueError, ["width=1099511627776", "out of range"]),
        ({"width": 2**70}, ValueError, ["width=", "out of range"]),
        ({"width": 4.5}, TypeError, ["width=4.5", "integer"]),
        ({"width": True}, TypeError, ["width=True", "integer"]),
        ({"width": None, "scale": float("nan")}, ValueError, ["scale=nan", "finite"]),
        ({"width": None, "scale": "2"}, TypeError, ["scale='2'", "number"]),
        ({"filter": "bilinear"}, ValueError, ["filter='bilinear'", "linear", "lanczos"]),
        ({"filter": Image.Resampling.BICUBIC}, TypeError, ["filter=", "string"]),
        ({"antialias": "false"}, TypeError, ["antialias='false'", "True or False"]),
        ({"antialias": None}, TypeError, ["antialias=None", "True or False"]),
        ({"crop": (0, 0, 11, 8)}, ValueError, ["crop=(0, 0, 11, 8)", "right <= 10"]),
        ({"crop": (0, 0, 5.5, 8)}, TypeError, ["crop[2]=5.5", "integer"]),
        ({"crop": (1, 2)}, ValueError, ["crop=(1, 2)", "left, top, right, bottom"]),
        ({"box": 3}, TypeError, ["box=3", "left, top, right, bottom"]),
        ({"box": (0, 0, float("inf"), 1)}, ValueError, ["box=(0, 0, inf, 1)"]),
        ({"fit": "pad"}, ValueError, ["fit='pad'", "both width and height"]),
        ({"fill": 256}, ValueError, ["fill=256", "0 to 255"]),
        ({"fill": (1, 2)}, ValueError, ["fill has 2 values", "3 channels"]),
        ({"fill": []}, ValueError, ["fill=[]", "one value"]),
        ({"fill": "red"}, TypeError, ["fill='red'", "number"]),
        ({"alpha": "straight"}, ValueError, ["alpha='straight'", "has 3"]),
        ({"match": "torch", "filter": "area"}, ValueError, ["match='torch'", "filter='area'"]),
        ({"layout": "nchw"}, ValueError, ["layout='nchw'", "'chw'"]),
        ({"stream": "main"}, TypeError, ["stream='main'", "torch or CuPy"]),
    ],
)
def test_bad_resize_options(place, options, kind, parts):
    with raises(kind, *parts):
        stx.resize(place.put(IMAGE), **{"width": 5, **options})


@pytest.mark.parametrize(
    ("image", "kind", "parts"),
    [
        (noise(5), ValueError, ["(5,)", "(H, W)"]),
        (noise((1, 1, 2, 2, 3)), ValueError, ["(1, 1, 2, 2, 3)", "(N, H, W, C)"]),
        (noise((3, 8, 10)), ValueError, ["(3, 8, 10)", "layout='chw'"]),
        (noise((0, 10, 3)), ValueError, ["empty", "10x0"]),
        (np.zeros((8, 10)), TypeError, ["float64", "float32"]),
        (np.zeros((8, 10), np.int32), TypeError, ["int32", "uint16"]),
        (np.zeros((8, 10), bool), TypeError, ["bool", "uint8"]),
    ],
)
def test_bad_arrays(place, image, kind, parts):
    with raises(kind, *parts):
        stx.resize(place.put(image), width=5)


@pytest.mark.parametrize(
    ("image", "kind", "parts"),
    [
        ("photo.jpg", TypeError, ["image is a str", "NumPy"]),
        ([[1, 2]], TypeError, ["image is a list", "NumPy"]),
        (np.zeros((2, 2), object), TypeError, ["object", "uint8"]),
        (np.zeros((2, 2), "M8[s]"), TypeError, ["datetime64", "uint8"]),
        (np.broadcast_to(np.uint8(0), (1, 2**32 + 1)), ValueError, ["4294967297", "limit"]),
        (Image.new("P", (4, 4)), ValueError, ["mode 'P'", "convert("]),
        (Image.new("CMYK", (4, 4)), ValueError, ["mode 'CMYK'", "convert('RGB')"]),
    ],
)
def test_things_that_are_not_images(image, kind, parts):
    with raises(kind, *parts):
        stx.resize(image, width=5)


@pytest.mark.parametrize(
    ("out", "kind", "parts"),
    [
        (np.zeros((4, 6, 3), np.uint8), ValueError, ["(4, 6, 3)", "(4, 5, 3)"]),
        (np.zeros((4, 5, 3), np.uint16), TypeError, ["uint16", "uint8"]),
        (np.zeros((4, 5, 3), ">u2"), ValueError, ["out (>u2)", "byte-swapped"]),
        (np.broadcast_to(np.uint8(0), (4, 5, 3)), ValueError, ["read-only", "writable"]),
        (np.ndarray((4, 5, 3), np.uint8, bytearray(15), 0, (0, 3, 1)), ValueError, ["overlap"]),
        (Image.new("RGB", (5, 4)), ValueError, ["read-only"]),
    ],
)
def test_bad_outputs_are_left_alone(out, kind, parts):
    with raises(kind, *parts):
        stx.resize(IMAGE, width=5, out=out)
    assert not np.any(out)


def test_bad_convert_arguments():
    with raises(ValueError, "source='rgba'", "3 channels"):
        stx.convert(IMAGE, "rgba", "rgb")
    with raises(ValueError, "target='cmyk'", "gray"):
        stx.convert(IMAGE, "rgb", "cmyk")
    with raises(TypeError, "dtype is float64", "float32"):
        stx.convert(IMAGE, "rgb", "rgb", dtype=float)
    with raises(TypeError, "dtype is 'deep'", "uint16"):
        stx.convert(IMAGE, "rgb", "rgb", dtype="deep")
    with raises(ValueError, "fill=-1", "0 to 255"):
        stx.convert(IMAGE, "rgb", "rgba", fill=-1)


def test_a_host_image_takes_no_stream():
    with raises(ValueError, "stream=0", "on the host"):
        stx.resize(IMAGE, width=5, stream=0)


def test_images_never_change_device(gpu):
    with raises(ValueError, "out is on the host", "GPU 0"):
        stx.resize(gpu.put(IMAGE), out=IMAGE.copy())
    with raises(ValueError, "out is on GPU 0", "the host"):
        stx.resize(IMAGE, out=gpu.put(IMAGE))


def test_odd_tensors():
    torch = pytest.importorskip("torch", reason="torch is not installed")
    for tensor, kind, part in [
        (torch.zeros(4, 4, requires_grad=True), ValueError, "detach()"),
        (torch.zeros(4, 4, dtype=torch.bfloat16), TypeError, "bfloat16"),
        (torch.zeros(4, 4, device="meta"), ValueError, "on meta"),
        (torch.eye(4).to_sparse(), TypeError, "sparse"),
    ]:
        with raises(kind, part):
            stx.resize(tensor, width=2)


@pytest.mark.parametrize(("count", "kind"), [(-1, ValueError), (None, TypeError)])
def test_bad_thread_counts(count, kind):
    with raises(kind, f"threads={count}"):
        stx.set_num_threads(count)


EDGES = st.integers(-1, 11) | st.floats(-1, 11) | st.floats()


@settings(max_examples=400)
@given(
    options=st.fixed_dictionaries(
        {"filter": st.sampled_from(["nearest", "area", "box", "cubic", "lanczos"])},
        optional={
            "crop": st.tuples(*[st.integers(-1, 3)] * 2, *[st.integers(3, 11)] * 2),
            "box": st.tuples(*[st.floats(0, 2)] * 2, *[st.floats(0, 4) | EDGES] * 2),
            "fit": st.sampled_from(choices(stx.resize, "fit")),
            "antialias": st.booleans(),
            "enlarge": st.booleans(),
            "match": st.sampled_from(choices(stx.resize, "match")),
        },
    )
)
def test_any_options_fill_the_output_or_are_refused_and_write_nothing_else(options):
    canvas = np.zeros((9, 9, 3), np.uint8)
    try:
        stx.resize(np.full((8, 10, 3), 200, np.uint8), out=canvas[2:7, 1:8], fill=200, **options)
        value = 200
    except ValueError:
        value = 0
    expected = np.zeros_like(canvas)
    expected[2:7, 1:8] = value
    assert np.array_equal(canvas, expected)
