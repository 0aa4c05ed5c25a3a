"""Measure the bright parts in a camera's raw frame, on the CPU or a GPU.

    python examples/count_parts.py raw.png --device cuda

The file holds an RGGB mosaic of 12 bits. Without one, a frame of washers is simulated.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import subtexel as stx

DISC = np.hypot(*(np.mgrid[:5, :5] - 2)) <= 2.5


def simulated_frame() -> NDArray[np.uint16]:
    """Six brass washers on a dusty belt, under light that fades to the right."""
    random = np.random.default_rng(0)
    y, x = np.mgrid[:480, :640]
    is_bright = random.random(x.shape) < 0.002
    for index, radius in enumerate([44, 30, 52, 36, 48, 26]):
        distance = np.hypot(x - 120 - 200 * (index % 3), y - 130 - 220 * (index // 3))
        is_bright |= (distance < radius) & (distance > 0.4 * radius)
    light = np.where(is_bright[..., None], [0.9, 0.7, 0.3], [0.2, 0.22, 0.25])
    scene = (light * (1 - x / 900)[..., None]).astype(np.float32)
    mosaic = stx.convert(scene, "rgb", "bayer_rggb") * 4095 + random.normal(0, 50, x.shape)
    return np.asarray(mosaic.clip(0, 4095), np.uint16)


def steps_of(raw: Any) -> dict[str, Any]:
    """Every image stays on the raw frame's device, and nothing here waits for a GPU."""
    rgb = stx.convert(raw, "bayer_rggb", "rgb", bits=12, demosaic="malvar", dtype="uint8")
    smooth = stx.bilateral(stx.convert(rgb, "rgb", "gray")[..., 0], 7, 20, 3)
    # One level cannot suit both sides of the belt, so each pixel is compared with its surroundings.
    mask = stx.threshold_adaptive(smooth, 151, -15)
    opened = stx.dilate(stx.erode(mask, footprint=DISC), footprint=DISC)  # this drops the dust
    return {
        "rgb": rgb,
        "smooth": smooth,
        "mask": mask,
        "opened": opened,
        "labels": stx.label(opened),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("raw", nargs="?", type=Path)
    parser.add_argument("--device", default="cpu", help="cuda needs torch or CuPy")
    options = parser.parse_args()
    file = options.raw or stx.encode(simulated_frame(), "png")
    parts = stx.regions(steps_of(stx.read(file, device=options.device))["labels"])
    for area, (x, y) in zip(parts.area.tolist(), parts.centroid.tolist(), strict=True):
        print(f"{area} pixels at ({x:.1f}, {y:.1f})")


if __name__ == "__main__":
    main()
