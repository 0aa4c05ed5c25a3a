"""The distributions of a pipeline's choices, beside those that torchvision draws."""

from collections import Counter

import numpy as np
import pytest
from PIL import Image
from scipy import stats

import subtexel as stx

torch = pytest.importorskip("torch", reason="torch is not installed")
v1 = pytest.importorskip("torchvision.transforms", reason="torchvision is not installed")
from torchvision.transforms import autoaugment, v2  # noqa: E402

COUNT = 3000
# Both sides are seeded, so this is how unlikely a sample must be to count as a difference.
LEAST_CHANCE = 1e-4


def ours(transform, size):
    steps = [v2.ToImage(), transform] if isinstance(transform, v2.RandomErasing) else [transform]
    pipeline = stx.Pipeline.from_torchvision(v2.Compose(steps))
    return [choice for (choice,) in pipeline.draw([size] * COUNT, seed=0)]


def assert_alike(first, second):
    """Each is a list of samples, with several numbers in each."""
    for own, other in zip(np.array(first, float).T, np.array(second, float).T, strict=True):
        assert stats.ks_2samp(own, other, method="asymp").pvalue > LEAST_CHANCE


def box_numbers(left, top, right, bottom):
    return left, top, right - left, bottom - top, (right - left) * (bottom - top)


def their_box(it):
    left, top = it["left"] - it.get("padding", [0])[0], it["top"] - it.get("padding", [0, 0])[1]
    return box_numbers(left, top, left + it["width"], top + it["height"])


def their_erasure(it):
    if it["v"] is None:
        return box_numbers(0, 0, 0, 0)
    return box_numbers(it["j"], it["i"], it["j"] + it["w"], it["i"] + it["h"])


def our_box(it):
    return box_numbers(*it["box"])


def affine_numbers(it):
    return it["angle"], *it["translate"], it["scale"], *it["shear"]


JITTERS = ("brightness", "contrast", "saturation", "hue")
CASES = {
    "resized crop": (v2.RandomResizedCrop(9), our_box, their_box),
    "rarely fitting crop": (v2.RandomResizedCrop(9, (0.9, 1), (0.9, 1.2)), our_box, their_box),
    "crop": (v2.RandomCrop((50, 20), (1, 2, 3, 4), pad_if_needed=True), our_box, their_box),
    "erasing": (v2.RandomErasing(1, (0.1, 0.9), (0.2, 1.1)), our_box, their_erasure),
    "affine": (v2.RandomAffine(20, (0.1, 0.3), (0.5, 2), (1, 5, -9, 0)), *[affine_numbers] * 2),
    "rotation": (v2.RandomRotation((-5, 40)), *[lambda it: [it["angle"]]] * 2),
    "blur": (v2.GaussianBlur(5), lambda it: [it["sigma"]], lambda it: it["sigma"][:1]),
    "jitter": (
        v2.ColorJitter(0.4, 1.5, (1, 2), 0.1),
        lambda it: [*(it[name] for name in JITTERS), *map(JITTERS.index, it["order"])],
        lambda it: [*(it[f"{name}_factor"] for name in JITTERS), *it["fn_idx"].tolist()],
    ),
}


@pytest.mark.parametrize("size", [(50, 37), (16, 90)])
@pytest.mark.parametrize("case", CASES)
def test_amounts(case, size):
    transform, our_numbers, their_numbers = CASES[case]
    torch.manual_seed(0)
    image = torch.empty(3, *size[::-1])
    theirs = [their_numbers(transform.make_params([image])) for _ in range(COUNT)]
    assert_alike([*map(our_numbers, ours(transform, size))], theirs)


@pytest.mark.parametrize(
    "transform",
    [
        v2.RandomHorizontalFlip(0.2),
        v1.RandomVerticalFlip(0.2),
        v2.RandomSolarize(9, 0.2),
        v1.RandomGrayscale(0.2),
        v2.RandomErasing(0.2),
        v2.RandomApply([v2.Resize(9)], 0.2),
    ],
)
def test_probabilities(transform):
    applied = sum(choice["applied"] for choice in ours(transform, (50, 50)))
    assert stats.binomtest(applied, COUNT, 0.2).pvalue > LEAST_CHANCE


@pytest.mark.parametrize("version", [v1, v2], ids=["v1", "v2"])
@pytest.mark.parametrize("name", ["RandAugment", "TrivialAugmentWide", "AutoAugment"])
def test_operations_and_their_magnitudes(name, version, monkeypatch):
    transform, theirs = getattr(version, name)(), Counter()

    def key(operation, magnitude):
        return operation, round(magnitude, 3)

    def note(image, operation, magnitude, *_, **__):
        theirs[
            key(operation, magnitude * (255 if version is v2 and operation == "Solarize" else 1))
        ] += 1
        return image

    monkeypatch.setattr(autoaugment, "_apply_op", note)
    transform._apply_image_or_video_transform = note
    torch.manual_seed(0)
    for image in [Image.new("RGB", (90, 50))] * COUNT:
        transform(image)
    pairs = (zip(*[*it.values()][1:], strict=True) for it in ours(transform, (90, 50)))
    own = Counter(key(*pair) for choice in pairs for pair in choice)
    del own["Identity", 0], theirs["Identity", 0]
    table = [[counts[it] for it in own | theirs] for counts in (own, theirs)]
    assert stats.chi2_contingency(table).pvalue > LEAST_CHANCE
    assert abs(own.total() / theirs.total() - 1) < 0.05
