"""preprocess() against the pipelines that models were trained with."""

import cv2
import numpy as np
import pytest
from PIL import Image

import subtexel as stx
from references import assert_same, assert_within, noise

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
SQUARE = {"width": 224, "height": 224}
SIZES = [(500, 375), (640, 427), (333, 500), (427, 640), (150, 101), (224, 224), (259, 257)]


@pytest.fixture(scope="module")
def photos(photo):
    image = Image.open(photo).convert("RGB")
    return [image.crop((300, 400, 300 + width, 400 + height)) for width, height in SIZES]


@pytest.fixture(scope="module")
def transforms():
    return pytest.importorskip("torchvision.transforms", reason="torchvision is not installed")


def check(place, photos, expected, **options):
    """`expected` has a Pillow image or an array for each photo, before normalisation."""
    images = [place.put(photo) for photo in photos]
    levels = np.stack([np.array(image) for image in expected])
    height, width = levels.shape[1:3]
    options |= {"width": width, "height": height}
    result = stx.preprocess(images, dtype="uint8", out_layout="hwc", **options)
    assert_same(place.get(result), levels)
    normalised = (levels / np.float32(255) - np.float32(MEAN)) / np.float32(STD)
    result = stx.preprocess(images, mean=MEAN, std=STD, **options)
    assert_same(place.get(result), normalised.transpose(0, 3, 1, 2))
    return place.get(result)


@pytest.mark.parametrize("side", [256, 232, 199])
def test_torchvisions_imagenet_transform(place, photos, transforms, side):
    geometry = transforms.Compose([transforms.Resize(side), transforms.CenterCrop(224)])
    whole = transforms.Compose([geometry, transforms.ToTensor(), transforms.Normalize(MEAN, STD)])
    result = check(place, photos, [geometry(photo) for photo in photos], shorter_side=side)
    assert_within(result, np.stack([whole(photo).numpy() for photo in photos]), 1e-6)


def test_torchvisions_random_resized_crop_and_flip(place, photos, transforms):
    import torch

    torch.manual_seed(0)
    crops, expected = [], []
    flips = [index % 2 == 0 for index in range(len(photos))]
    for photo, flip in zip(photos, flips, strict=True):
        region = transforms.RandomResizedCrop.get_params(photo, (0.08, 1), (3 / 4, 4 / 3))
        top, left, height, width = region
        crops.append((left, top, left + width, top + height))
        image = transforms.functional.resized_crop(photo, *region, [224, 224])
        expected.append(transforms.functional.hflip(image) if flip else image)
    check(place, photos, expected, crops=torch.tensor(crops), flips=np.array(flips))


@pytest.mark.parametrize("side", [224, 201])
def test_clips_processor(place, photos, side):
    library = pytest.importorskip("transformers", reason="transformers is not installed")
    # From version 5 on, the plain name is a variant that resizes with torch.
    kind = getattr(library, "CLIPImageProcessorPil", library.CLIPImageProcessor)
    processor = kind(size={"shortest_edge": side}, image_mean=MEAN, image_std=STD)
    levels = processor(photos, do_rescale=False, do_normalize=False)["pixel_values"]
    expected = [np.uint8(image).transpose(1, 2, 0) for image in levels]
    result = check(
        place, photos, expected, shorter_side=side, filter="cubic", crop_rounding="floor"
    )
    assert_within(result, np.stack(processor(photos)["pixel_values"]), 1e-6)


@pytest.mark.parametrize(("rounding", "start"), [("even", round), ("floor", int)])
def test_pillows_resize_and_centre_crop(place, photos, rounding, start):
    expected = []
    for photo in photos:
        width, height = (256 * side // min(photo.size) for side in photo.size)
        left, top = start((width - 224) / 2), start((height - 224) / 2)
        resized = photo.resize((width, height), Image.Resampling.BICUBIC)
        expected.append(resized.crop((left, top, left + 224, top + 224)))
    check(place, photos, expected, shorter_side=256, filter="cubic", crop_rounding=rounding)


def test_an_opencv_letterbox(place, photos):
    expected = []
    for photo in photos:
        scale = min(320 / photo.width, 256 / photo.height)
        width, height = round(photo.width * scale), round(photo.height * scale)
        left, top = (320 - width) // 2, (256 - height) // 2
        bars = top, 256 - height - top, left, 320 - width - left
        resized = cv2.resize(np.array(photo), (width, height))[..., ::-1]
        expected.append(cv2.copyMakeBorder(resized, *bars, cv2.BORDER_CONSTANT, value=[114] * 3))
        found = stx.placement(
            source_width=photo.width, source_height=photo.height, width=320, height=256, fit="pad"
        )
        assert found == ((width / photo.width, height / photo.height), (left, top))
    check(place, photos, expected, fit="pad", fill=114, match="opencv", source="bgr")


def test_placement_of_each_fit():
    def placed(fit):
        return stx.placement(source_width=200, source_height=100, width=50, height=50, fit=fit)

    assert placed("stretch") == ((0.25, 0.5), (0, 0))
    assert placed("contain") == ((0.25, 0.25), (0, 0))
    assert placed("cover") == ((0.5, 0.5), (-25, 0))
    assert (placed("pad").scale, placed("pad").offset) == ((0.25, 0.25), (0, 12))


def test_a_batch_a_list_one_image_and_planes_agree(place):
    frames = noise((3, 90, 80, 1))
    size = {"width": 31, "height": 24}
    resized = stx.resize(stx.convert(frames, "nv12", "rgb"), filter="linear", **size)
    expected = resized.transpose(0, 3, 1, 2) / np.float32(255)
    batch = place.put(frames)
    planes = batch[:, :60], batch[:, 60:].reshape(3, 30, 40, 2)
    for images in (batch, list(batch), planes, list(zip(*planes, strict=True))):
        assert_same(place.get(stx.preprocess(images, source="nv12", **size)), expected)
    assert_same(place.get(stx.preprocess(batch[1, ..., 0], source="nv12", **size)), expected[1])
    assert stx.preprocess(batch[:0], source="nv12", **size).shape == (0, 3, 24, 31)


def test_channels_first_in_and_half_floats_out(place):
    images = noise((2, 3, 50, 70))
    expected = stx.resize(images, filter="linear", layout="chw", **SQUARE) / np.float32(255)
    out = place.put(np.zeros((2, 3, 224, 224), np.float16))
    assert (
        stx.preprocess(place.put(images), layout="chw", dtype="float16", out=out, **SQUARE) is out
    )
    assert_same(place.get(out), expected.astype(np.float16))


def test_bfloat16(place):
    options = {"mean": MEAN, "std": STD, **SQUARE}
    images = place.put(noise((2, 50, 70, 3)))
    if not hasattr(place, "torch"):
        with pytest.raises(TypeError, match="give torch or JAX"):
            stx.preprocess(images, dtype="bfloat16", **options)
        return
    result = stx.preprocess(images, dtype=place.torch.bfloat16, **options)
    assert place.torch.equal(result, stx.preprocess(images, **options).bfloat16())
    for more in {"flips": [True, False]}, {"out_layout": "hwc"}:
        result = stx.preprocess(images, dtype="bfloat16", **options, **more)
        assert place.torch.equal(result, stx.preprocess(images, **options, **more).bfloat16())


@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        (noise((9, 9)), ValueError, "image 2: source='rgb' has 3 channels"),
        (noise((9, 9, 3), "uint16"), TypeError, "image 2: the type is uint16"),
        (noise((0, 9, 3)), ValueError, r"images\[2\]: the image is empty"),
        (noise((3, 9, 9)), ValueError, r"images\[2\] has the shape"),
        (noise((2, 9, 9, 3)), ValueError, r"images\[2\] is a batch"),
        (None, TypeError, r"images\[2\] is a NoneType"),
    ],
)
def test_a_bad_image_is_named_by_its_index(bad, error, message):
    with pytest.raises(error, match=message):
        stx.preprocess([noise((5, 6, 3)), noise((7, 4, 3)), bad], **SQUARE)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"crops": [None]}, "crops has 1 entries for 2 images"),
        ({"flips": []}, "flips is empty"),
        ({"crops": [None, (0, 0, 9, 9)]}, "image 1: crop="),
        ({"mean": (0, 0)}, "mean has 2 values"),
        ({"std": float("nan")}, "std=nan"),
        ({"shorter_side": 9, "fit": "pad"}, "leave one out"),
        ({"target": "nv12"}, "cannot be resized"),
        ({"out_layout": "nchw"}, "out_layout='nchw'"),
        ({"width": 0}, "width=0"),
        ({"fill": 300}, "fill=300"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        stx.preprocess(noise((2, 5, 6, 3)), **SQUARE | options)
