"""Pipelines beside the real torchvision and timm, with their choices replayed."""

import io
import json
import pickle

import numpy as np
import pytest
from PIL import Image

import subtexel as stx
from references import assert_same, assert_within, noise, saved, smooth_noise

torch = pytest.importorskip("torch", reason="torch is not installed")
v1 = pytest.importorskip("torchvision.transforms", reason="torchvision is not installed")
from torchvision.transforms import v2  # noqa: E402

from replay import replay  # noqa: E402

pytestmark = pytest.mark.any_pillow

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
MODE = v1.InterpolationMode
SIZES = [(64, 48), (47, 101), (40, 40), (131, 37), (33, 50), (72, 65)]
FILES = [saved(smooth_noise(*size, seed), "JPEG") for seed, size in enumerate(SIZES)] * 3

# Each gives transforms from either version. A last crop then brings the images to one size.
RECIPES = {
    "resize": lambda t: [t.Resize(41), t.Resize((33, 45), MODE.BICUBIC)],
    "resize within": lambda t: [t.Resize(30, MODE.LANCZOS, max_size=50)],
    "resize by others": lambda t: [t.Resize(50, MODE.NEAREST), t.Resize([29], MODE.BOX)],
    "crop and pad": lambda t: [
        t.CenterCrop((45, 52)),
        t.Pad((1, 2, 3, 4), (9, 8, 7)),
        t.Resize(31),
    ],
    "pad by pixels": lambda t: [t.Pad(3, padding_mode="edge"), t.Pad((50, 2), 0, "symmetric")],
    "random crop": lambda t: [t.RandomHorizontalFlip(), t.RandomVerticalFlip(), t.RandomCrop(30)],
    "padded crop": lambda t: [t.RandomCrop(12, (30, 2, 3, 24), fill=77), t.RandomVerticalFlip()],
    "needed padding": lambda t: [t.RandomHorizontalFlip(), t.RandomCrop(55, pad_if_needed=True)],
    "cifar": lambda t: [t.Resize((32, 32)), t.RandomCrop(32, 4, padding_mode="reflect")],
    "flip first": lambda t: [t.RandomHorizontalFlip(), t.RandomResizedCrop((30, 34))],
    "jitter": lambda t: [t.ColorJitter(0.4, 0.4, 0.4, 0.1), t.ColorJitter(contrast=0.5)],
    "fixed steps": lambda t: [
        t.RandomGrayscale(0.3),
        t.RandomSolarize(150),
        t.RandomPosterize(3),
        t.RandomEqualize(),
        t.RandomAutocontrast(),
        t.RandomInvert(),
        t.RandomAdjustSharpness(2),
    ],
    "grey": lambda t: [t.Grayscale(3)],
    "affine": lambda t: [t.RandomAffine(30, (0.2, 0.1), (0.7, 1.3), (-9, 9, -5, 5), fill=50)],
    "scale and shift": lambda t: [t.RandomAffine(0, (0.3, 0.3), (0.5, 2), center=(3, 9))],
    "smooth affine": lambda t: [t.RandomAffine(9, shear=9, interpolation=MODE.BICUBIC)],
    "rotation": lambda t: [t.RandomRotation(180, MODE.BILINEAR, center=(9, 4), fill=(1, 2, 3))],
    "expanding": lambda t: [t.RandomRotation(it, expand=True) for it in (50, (90, 90))],
    "rand augment": lambda t: [t.RandAugment(4, interpolation=MODE.BILINEAR, fill=128)],
    "trivial augment": lambda t: [t.TrivialAugmentWide()] * 3,
    "auto augment": lambda t: [t.AutoAugment(it) for it in v1.AutoAugmentPolicy],
    "random apply": lambda t: [
        t.RandomApply([t.Resize(20), t.RandomApply([t.ColorJitter(1), t.Pad(2)]), t.RandomCrop(9)]),
        t.RandomHorizontalFlip(),
    ],
}


def opened(file):
    return Image.open(io.BytesIO(file)).convert("RGB")


def on_host(batch):
    return batch.get() if hasattr(batch, "get") else batch.cpu().numpy()


def ours_and_theirs(transform, device=None, files=FILES):
    pipeline = stx.Pipeline.from_torchvision(transform)
    images = [*map(opened, files)]
    choices = pipeline.draw([image.size for image in images], seed=1)
    theirs = [replay(transform, *pair) for pair in zip(images, map(iter, choices), strict=True)]
    return on_host(pipeline(files, device=device, seed=1)), np.stack(theirs)


def training(t):
    ending = [t.ToTensor()] if t is v1 else [t.ToImage(), t.ToDtype(torch.float32, scale=True)]
    augmenting = t.RandAugment(interpolation=MODE.BILINEAR)
    start = [t.RandomResizedCrop(32), t.RandomHorizontalFlip(), augmenting]
    return t.Compose(
        [*start, *ending, t.Normalize(MEAN, STD), t.RandomErasing(0.5, value=(1, 2, 3))]
    )


@pytest.fixture(params=["cpu", "torch-cuda", "cupy"])
def device(request):
    from places import PLACES

    return None if request.param == "cpu" else PLACES[request.param]().device


@pytest.mark.parametrize("version", [v1, v2], ids=["v1", "v2"])
@pytest.mark.parametrize("recipe", RECIPES)
def test_bytes_are_torchvisions(recipe, version, device):
    steps = [*RECIPES[recipe](version), version.CenterCrop((60, 70)), version.PILToTensor()]
    assert_same(*ours_and_theirs(version.Compose(steps), device))


# The centre of an odd image maps onto itself, so the last bit of a coefficient decides its level.
@pytest.mark.parametrize("version", [v1, v2], ids=["v1", "v2"])
def test_coefficients_are_torchvisions_to_the_last_bit(version):
    files = [saved(noise((31, 31, 3)), "PNG")] * 300
    slanting = version.RandomAffine(40, None, (0.8, 1.2), (-9, 9, -9, 9), MODE.BILINEAR)
    for transform in (slanting, version.RandomRotation(180, MODE.BILINEAR)):
        assert_same(*ours_and_theirs(transform, None, files))


def test_transforms_in_any_order(device):
    random = np.random.default_rng(0)
    known = [it for recipe in RECIPES.values() for it in recipe(v2)]
    # Without padding, a crop may not fit.
    known = [it for it in known if getattr(it, "pad_if_needed", type(it) is not v2.RandomApply)]
    known += [v2.CenterCrop(25), v2.RandomCrop(31, 3, True, fill=9)] * 3
    for _ in range(60):
        steps = [known[it] for it in random.integers(len(known), size=random.integers(1, 6))]
        transform = v2.Compose([*steps, v2.CenterCrop((50, 41))])
        ours, theirs = ours_and_theirs(transform, device, FILES[:6])
        assert np.array_equal(ours, theirs), transform


@pytest.mark.parametrize("version", [v1, v2], ids=["v1", "v2"])
def test_normalised_values_and_blurs_are_close(version, device):
    assert_within(*ours_and_theirs(training(version), device), 1e-6)
    blur = version.RandomApply([version.GaussianBlur((5, 23))], 0.7)
    for steps in ([blur, version.CenterCrop(30)], [version.CenterCrop(30), blur]):
        assert_within(*ours_and_theirs(version.Compose(steps), device), 1)


def test_tensors_are_resized_as_torch_does(device):
    steps = [v2.ToImage(), v2.RandomResizedCrop(24), v2.Resize(30, MODE.BICUBIC, antialias=False)]
    steps += [v2.RandomErasing(value=40), v2.ToDtype(torch.float32, scale=True)]
    assert_within(*ours_and_theirs(v2.Compose([*steps, v2.Normalize(MEAN, STD)]), device), 1e-6)


@pytest.mark.parametrize("size", [32, (3, 30, 40)])
@pytest.mark.parametrize("mode", ["center", "squash", "border"])
def test_timms_evaluation_transforms(size, mode, device):
    timm = pytest.importorskip("timm", reason="timm is not installed")
    transform = timm.data.create_transform(size, interpolation="bicubic", crop_mode=mode)
    assert_within(*ours_and_theirs(transform, device), 1e-6)


def test_the_transform_of_torchvisions_weights():
    from torchvision.models import ResNet50_Weights

    assert_within(*ours_and_theirs(ResNet50_Weights.DEFAULT.transforms(), files=FILES[:3]), 1e-6)


def test_any_file_is_taken_as_pillow_converts_it(device):
    turned = Image.Exif()
    turned[0x0112] = 6
    photo = Image.fromarray(smooth_noise(40, 30))
    files = [saved(photo, "JPEG", exif=turned), saved(photo, "JPEG", progressive=True, exif=turned)]
    files += [saved(photo.convert("CMYK"), "JPEG"), saved(photo.convert("L"), "JPEG")]
    files += [saved(photo, format) for format in ("GIF", "BMP", "TIFF", "WEBP")]
    files += [saved(noise((9, 9, 4)), "PNG"), saved(noise((9, 9), "uint16") >> 7, "PNG")]
    assert_same(*ours_and_theirs(v2.Resize((20, 24)), device, files))


def test_images_give_what_their_files_give(place):
    pipeline = stx.Pipeline.from_torchvision(training(v2))
    expected = pipeline(FILES, seed=4).numpy()
    images = [place.put(opened(file)) for file in FILES]
    assert_same(on_host(pipeline(images, seed=4)), expected)
    assert_same(on_host(pipeline([*map(opened, FILES)], seed=4, device=place.device)), expected)
    one = pipeline(FILES[0], seed=4).numpy()
    assert_same(on_host(pipeline(images[0], seed=4)), one)
    assert_same(on_host(pipeline(images[0][None], seed=4)), one[None])


def test_choices_survive_json_and_pipelines_survive_pickles():
    pipeline = stx.Pipeline.from_torchvision(training(v1))
    choices = json.loads(json.dumps(pipeline.draw(SIZES * 3, seed=9)))
    expected = pipeline(FILES, seed=9)
    assert torch.equal(pipeline(FILES, choices=choices), expected)
    assert torch.equal(pipeline(FILES[4:6], choices=choices[4:6]), expected[4:6])
    assert torch.equal(pickle.loads(pickle.dumps(pipeline))(FILES, seed=9), expected)
    assert b"subtexel._" not in pickle.dumps(pipeline)


def test_torchs_seed_governs_a_call_without_one():
    pipeline = stx.Pipeline.from_torchvision(training(v2))
    torch.manual_seed(3)
    first, second = pipeline(FILES), pipeline(FILES)
    torch.manual_seed(3)
    assert torch.equal(pipeline(FILES), first)
    assert not torch.equal(first, second)


def test_a_file_that_fails_is_black(device, tmp_path):
    pipeline = stx.Pipeline.from_torchvision(v2.RandomCrop(30))
    files, errors = [FILES[0][:-200], FILES[1], tmp_path / "absent.jpg", b"text"], {}
    batch = on_host(pipeline(files, device=device, on_error=errors.__setitem__))
    assert ([*errors], batch.any(axis=(1, 2, 3)).tolist()) == ([0, 2, 3], [0, 1, 0, 0])
    with pytest.raises(OSError, match="file 0: the JPEG data is cut short"):
        pipeline(files, device=device)


class OwnResize(v2.Resize):
    pass


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([v2.RandomPerspective()], "RandomPerspective"),
        ([v1.Lambda(abs)], "Lambda"),
        ([abs], "abs"),
        ([OwnResize(9)], "OwnResize"),
        ([v2.RandomApply([v2.AugMix()])], "AugMix"),
        ([v1.ToTensor(), v1.ColorJitter(1)], "ColorJitter: it follows the conversion"),
        ([v1.ToTensor(), v1.Resize(9)], "Resize: it resizes in floating point"),
        ([v1.ToTensor(), v1.RandomErasing(value="random")], "RandomErasing"),
        ([v1.ToTensor(), v1.RandomErasing(), v1.RandomVerticalFlip()], "follows RandomErasing"),
        ([v2.ToImage(), v2.ToDtype(torch.float32)], "ToDtype: only float32 with scale=True"),
        ([v2.Grayscale()], "Grayscale: it gives one channel"),
    ],
)
def test_what_cannot_be_reproduced_is_refused_by_name(steps, message):
    with pytest.raises(ValueError, match=f"cannot reproduce .*{message}"):
        stx.Pipeline.from_torchvision(v1.Compose(steps))


@pytest.mark.parametrize(
    ("transform", "given", "options", "message"),
    [
        (v2.Resize(20), FILES, {}, "image 1 becomes 20x42, but image 0 26x20"),
        (v2.RandomCrop(45), FILES, {}, "from image 2, which has only 40x40 pixels"),
        (v2.RandomCrop(9), FILES, {"choices": [[]]}, "1 entries for 18 images"),
        (v2.RandomCrop(9), FILES[:1], {"choices": [[{"box": 1}]]}, "must be for RandomCrop"),
        (v2.RandomCrop(9), FILES, {"seed": -1}, "seed=-1"),
        (v2.RandomCrop(9), [], {}, "at least one"),
        (v2.RandomCrop(9), [noise((3, 20, 20))], {}, r"images\[0\].*\(3, 20, 20\)"),
    ],
)
def test_bad_calls_are_explained(transform, given, options, message):
    with pytest.raises(ValueError, match=message):
        stx.Pipeline.from_torchvision(transform)(given, **options)


def test_resnet_18_predicts_the_same(public_data):
    timm = pytest.importorskip("timm", reason="timm is not installed")
    try:
        model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    files = [path.read_bytes() for path in sorted(public_data.glob("jpeg/small/*.jpg"))]
    with torch.inference_mode():
        ours, theirs = (
            model(torch.from_numpy(it)) for it in ours_and_theirs(transform, None, files)
        )
    assert torch.equal(ours.argmax(1), theirs.argmax(1))
    assert len(set(ours.argmax(1).tolist())) > 50
