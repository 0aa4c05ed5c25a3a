"""Augmentation and whole training recipes, beside CV-CUDA, and torchvision on Pillow images."""

import io
import statistics
import time
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

import subtexel as stx
from bench import cpu, gpu, jpeg
from bench.inputs import MEAN, SIDE, STD
from bench.rows import BUFFER_SETS, TRAINING_TARGETS, Work

WORKERS = 16
STEPS = {
    "batch_contrast": ("contrast", 1.3),
    "batch_hue": ("hue", 0.1),
    "batch_sharpness": ("sharpness", 1.5),
    "batch_equalize": ("equalize",),
}


def tiles_of(files: list[bytes]) -> Any:
    """Photos, since the speed of a histogram may depend on its pixels."""
    options: dict[str, Any] = {"width": SIDE, "height": SIDE, "out_layout": "hwc"}
    return stx.preprocess(files, fit="cover", dtype="uint8", device="cuda", **options)


def cvcuda_step(step: Any, source: Any, target: Any) -> Work:
    import cvcuda as cv

    name, *amounts = step
    function = cv.histogrameq_into if name == "equalize" else getattr(cv, f"adjust_{name}_into")
    tensors = (cv.as_tensor(it, "NHWC") for it in (target, source))
    return partial(function, *tensors, *amounts, stream=cv.as_stream(torch.cuda.current_stream()))


def measure_steps(names: list[str], folder: Path) -> Iterator[tuple[str, dict[str, float | None]]]:
    tiles = tiles_of(jpeg.photos_in(folder / "small", 4))
    pairs = [(tiles.clone(), torch.empty_like(tiles)) for _ in range(BUFFER_SETS)]
    for name in (it for it in names if it in STEPS):
        ours: list[Work] = [partial(stx.augment, a, [STEPS[name]], out=b) for a, b in pairs]
        peer = [cvcuda_step(STEPS[name], *pair) for pair in pairs if find_spec("cvcuda")]
        times = {"subtexel": gpu.microseconds(ours), "target": TRAINING_TARGETS[name]}
        yield name, {**times, "CV-CUDA": gpu.microseconds(peer) if peer else None}


def recipe() -> Any:
    from torchvision import transforms

    return transforms.Compose(
        [
            transforms.RandomResizedCrop(SIDE),
            transforms.RandomHorizontalFlip(),
            transforms.RandAugment(interpolation=transforms.InterpolationMode.BILINEAR),
            transforms.ToTensor(),
            transforms.Normalize(MEAN, STD),
            transforms.RandomErasing(0.25),
        ]
    )


def by_pillow(transform: Any, files: list[bytes]) -> Any:
    return torch.stack([transform(Image.open(io.BytesIO(it)).convert("RGB")) for it in files])


def loader_microseconds(files: list[bytes]) -> float:
    """For a batch, once the workers are under way. Each round takes a batch from every worker."""
    collate = partial(by_pillow, recipe())
    rounds = 3
    loader = torch.utils.data.DataLoader(
        files * WORKERS * (rounds + 1), len(files), num_workers=WORKERS, collate_fn=collate
    )
    arrivals = [time.perf_counter() for _ in loader][WORKERS - 1 :: WORKERS]
    return statistics.median(np.diff(arrivals).tolist()) / WORKERS * 1e6


def print_recipe_on_gpu(folder: Path) -> None:
    files = jpeg.photos_in(folder / "small", 4)
    stx.set_num_threads(jpeg.THREADS)
    pipeline = stx.Pipeline.from_torchvision(recipe())
    ours = jpeg.microseconds(partial(pipeline, files, device="cuda"))
    stx.set_num_threads(0)
    print(
        f"train_randaugment takes {ours:.0f} microseconds of wall time (target "
        f"{TRAINING_TARGETS['train_randaugment']}, Pillow in {WORKERS} DataLoader workers "
        f"{loader_microseconds(files):.0f})."
    )


def print_recipe_on_cpu(folder: Path) -> None:
    files, transform = jpeg.photos_in(folder / "small", 4), recipe()
    stx.set_num_threads(1)
    torch.set_num_threads(1)
    ours = partial(stx.Pipeline.from_torchvision(transform), files)
    times = cpu.milliseconds({"ours": [ours], "peer": [partial(by_pillow, transform, files)]})
    print(
        f"train_randaugment takes {times['ours']:.0f} milliseconds on one thread "
        f"(torchvision and Pillow {times['peer']:.0f})."
    )
