"""Wall time of model preprocessing from Python, where planning counts as much as pixels."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import subtexel as stx
from bench import cpu
from bench.inputs import MEAN, SIDE, STD
from bench.rows import REPEATS
from bench.torchvision_peer import torchvision_transform


def mixed_microseconds(transform: Callable[[Any], Any]) -> float:
    """For 256 images on the GPU whose sizes are new each time, until the result is there."""
    import torch

    random = np.random.default_rng(0)

    def one_round() -> float:
        images = [
            torch.randint(0, 256, (rows, columns, 3), dtype=torch.uint8, device="cuda")
            for rows, columns in random.integers(300, 701, (256, 2)).tolist()
        ]
        torch.cuda.synchronize()
        start = time.perf_counter()
        transform(images)
        torch.cuda.synchronize()
        return (time.perf_counter() - start) * 1e6

    return statistics.median([one_round() for _ in range(2 + REPEATS)][2:])


def print_mixed(with_torchvision: bool) -> None:
    ours = partial(stx.preprocess, width=SIDE, height=SIDE, mean=MEAN, std=STD)
    peer = f"{mixed_microseconds(torchvision_transform):.0f}" if with_torchvision else "-"
    print(
        f"preprocess_mixed takes {mixed_microseconds(ours):.0f} microseconds of wall time "
        f"(target 900, torchvision {peer})."
    )


def print_imagenet() -> None:
    """The evaluation transform of one decoded 500x375 image, on one thread."""
    from PIL import Image

    stx.set_num_threads(1)
    pixels = cpu.noise(375 * 500 * 3, 1).reshape(375, 500, 3)
    image = Image.fromarray(pixels)
    mean, std = (np.array(values, np.float32) for values in (MEAN, STD))

    def pillow() -> Any:
        cropped = image.resize((341, 256), Image.Resampling.BILINEAR).crop((58, 16, 282, 240))
        return np.ascontiguousarray(
            ((np.array(cropped, np.float32) / 255 - mean) / std).transpose(2, 0, 1)
        )

    ours = partial(
        stx.preprocess, pixels, width=SIDE, height=SIDE, shorter_side=256, mean=MEAN, std=STD
    )
    times = cpu.milliseconds({"ours": [ours] * 20, "peer": [pillow] * 20})
    print(
        f"preprocess_imagenet takes {times['ours']:.2f} milliseconds on one thread "
        f"(Pillow and NumPy {times['peer']:.2f})."
    )
