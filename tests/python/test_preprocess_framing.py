"""sizes, anchor, enlarge, boxes and the other options for detectors, and placement for them."""

import numpy as np
import pytest
from PIL import Image

import subtexel as stx
from references import assert_same, assert_within, noise, pillow_resize, saved

IMAGES = [noise((30, 50, 3)), noise((44, 20, 3), seed=1)]
BYTES = {"dtype": "uint8", "out_layout": "hwc"}


def test_sizes_at_the_top_left_are_padded_with_zeros(place):
    sizes = [(25, 14), (9, 32)]
    options = {"mean": (0.485, 0.456, 0.406), "std": 0.22}
    batch = stx.preprocess(
        [*map(place.put, IMAGES)],
        width=30,
        height=32,
        sizes=sizes,
        anchor="top_left",
        fill="mean",
        **options,
    )
    expected = np.zeros((2, 3, 32, 30), np.float32)
    for frame, image, (width, height) in zip(expected, IMAGES, sizes, strict=True):
        frame[:, :height, :width] = stx.preprocess(image, width=width, height=height, **options)
    assert_same(place.get(batch), expected)


def test_without_enlarge_a_small_picture_is_only_padded():
    for options in ({}, {"fit": "pad"}, {"fit": "cover"}, {"shorter_side": 60}):
        result = stx.preprocess(IMAGES[0], width=60, height=60, enlarge=False, **options, **BYTES)
        assert_same(result, np.pad(IMAGES[0], [(15, 15), (5, 5), (0, 0)]))


def test_the_mean_as_the_fill_of_bytes():
    result = stx.preprocess(IMAGES[0], width=9, height=9, fit="pad", fill="mean", mean=0.2, **BYTES)
    assert result[0].tolist() == [[51] * 3] * 9


def test_boxes_are_pillows_and_may_be_many(place):
    boxes = [[(0.5, 1.25, 40, 22.5), (10, 3, 14, 9)], (0, 0, 20, 44)]
    batch = stx.preprocess([*map(place.put, IMAGES)], width=12, height=16, boxes=boxes, **BYTES)
    pairs = zip([IMAGES[0], *IMAGES], [*boxes[0], boxes[1]], strict=True)
    expected = np.stack([pillow_resize(it, 12, 16, Image.BILINEAR, box) for it, box in pairs])
    assert_same(place.get(batch), expected)
    files = [saved(image, "PNG") for image in IMAGES]
    from_files = stx.preprocess(
        files, width=12, height=16, boxes=boxes, device=place.device, **BYTES
    )
    assert_same(place.get(from_files), expected)
    for own, result in [(place.put(boxes[0]), expected[:2]), (boxes[0][0], expected[0])]:
        alone = stx.preprocess(place.put(IMAGES[0]), width=12, height=16, boxes=own, **BYTES)
        assert_same(place.get(alone), result)
    assert stx.preprocess(IMAGES, width=2, height=2, boxes=[[], []]).shape == (0, 3, 2, 2)


def test_a_box_has_the_fill_past_the_edge(place):
    boxes = [(-5, -3, 15, 7), (45, 25, 65, 35), (100, 0, 120, 10)]
    batch = stx.preprocess(place.put(IMAGES[0]), width=20, height=10, boxes=boxes, fill=7, **BYTES)
    padded = np.pad(IMAGES[0], [(10, 10), (10, 80), (0, 0)], constant_values=7)
    expected = [
        padded[top + 10 : bottom + 10, left + 10 : right + 10] for left, top, right, bottom in boxes
    ]
    assert_same(place.get(batch), np.stack(expected))


def test_boxes_of_a_jpeg_need_only_their_blocks(place):
    file, boxes = saved(noise((200, 300, 3)), "JPEG"), [(90.5, 70, 120, 99), (-9, 150, 40, 230)]
    batch = stx.preprocess(file, width=8, height=8, boxes=boxes, device=place.device)
    assert_same(place.get(batch), stx.preprocess(stx.read(file), width=8, height=8, boxes=boxes))


@pytest.mark.parametrize("channels", [1, 2, 4, 7, 13])
def test_any_channels_are_taken_as_they_are(place, channels):
    image, mean = noise((channels, 20, 30), "uint16"), np.linspace(0, 1, channels)
    options = {"width": 9, "height": 8, "filter": "linear", "layout": "chw"}
    batch = stx.preprocess(place.put(image), source=None, mean=mean, **options)
    assert_within(
        place.get(batch), stx.resize(image, **options) / 65535 - mean[:, None, None], 1e-6
    )


@pytest.mark.parametrize(
    "options",
    [
        {"shorter_side": 60, "flip": True},
        {"fit": "pad", "anchor": "top_left", "crop": (3, 2, 43, 22)},
        {"fit": "cover", "flip": True, "box": (-4, 2.5, 36, 28)},
        {"size": (75, 20)},
    ],
)
def test_a_placements_matrix_moves_a_mask_with_its_image(options):
    rows, columns = np.mgrid[:30, :50]
    ramps = np.dstack([columns, rows, rows * 0]).astype(np.float32)
    names = {"flip": "flips", "crop": "crops", "box": "boxes", "size": "sizes"}
    listed = {names.get(key, key): [it] if key in names else it for key, it in options.items()}
    (result,) = stx.preprocess([ramps], width=64, height=48, fill=-1, out_layout="hwc", **listed)
    placed = stx.placement(source_width=50, source_height=30, width=64, height=48, **options)
    moved = stx.warp(ramps, placed.matrix, width=64, height=48)
    inner = ((result[..., :2] > 5) & (result[..., :2] < (40, 19))).all(axis=2)
    assert inner.sum() > 300
    assert_within(moved[inner], result[inner], 0.06)


def test_means_in_the_wrong_units_get_a_warning():
    with pytest.warns(UserWarning, match="look like levels"):
        stx.preprocess(IMAGES, width=4, height=4, mean=(123.7, 116.3, 103.5))
    with pytest.warns(UserWarning, match="ignored for dtype='uint8'"):
        stx.preprocess(IMAGES, width=4, height=4, mean=0.5, dtype="uint8")


def test_out_gives_the_type_and_the_mean_may_be_an_array(place):
    out, mean = place.put(np.zeros((3, 4, 4), np.float16)), np.array([0.25, 0.5, 0.75])
    stx.preprocess(
        place.put(IMAGES[0]), width=4, height=4, mean=place.put(mean[:, None, None]), out=out
    )
    expected = stx.preprocess(IMAGES[0], width=4, height=4, mean=[*mean], dtype="float16")
    assert_same(place.get(out), expected)


def test_bfloat16_with_jax_on_the_cpu():
    jax = pytest.importorskip("jax", reason="JAX is not installed")
    image = jax.device_put(IMAGES[0], jax.devices("cpu")[0])
    result = stx.preprocess(image, width=4, height=4, dtype="bfloat16")
    assert (result.dtype, result.device) == (jax.numpy.bfloat16, image.device)
    assert_within(np.asarray(result), stx.preprocess(IMAGES[0], width=4, height=4), 2**-8)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": [(3, 3)]}, "sizes has 1 entries for 2 images"),
        ({"sizes": [(3, 3), (0, 3)]}, "image 1: sizes=0"),
        ({"sizes": [(3, 3)] * 2, "fit": "pad"}, "leave out shorter_side and fit"),
        ({"boxes": [(0, 0, 5, 5), (3, 0, 3, 5)]}, r"image 1: the box \(3, 0, 3, 5\) is empty"),
        ({"boxes": [(0, 0, 5)] * 2}, r"give \(4,\) or \(K, 4\)"),
        ({"boxes": [(0, 0, 5, 5)] * 2, "match": "opencv"}, "has no box"),
        ({"anchor": "left"}, "anchor='left'"),
        ({"fill": "grey"}, "fill='grey'"),
        ({"source": None, "mean": (0, 0)}, "2 values for 3 channels"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        stx.preprocess(IMAGES, width=4, height=4, **options)
