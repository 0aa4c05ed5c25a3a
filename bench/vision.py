"""Machine vision on a photo that is tiled to 3840x2160, beside OpenCV, CV-CUDA and NPP."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import subtexel as stx
from bench import cpu
from bench.rows import BUFFER_SETS, Work

WIDTH, HEIGHT = 3840, 2160
GPU_BUFFER_SETS = 12  # so that no image is still in the L2 cache
DISC = (np.hypot(*(np.mgrid[:15, :15] - 7)) <= 7.5).astype(np.uint8)

Results = Iterator[tuple[str, dict[str, float | None]]]


@dataclass(frozen=True)
class VisionRow:
    """A row without a target is a hard shape, which may take 3 times as long as the photo."""

    call: Callable[..., Any]
    gpu_target_us: float | None = None
    picture: str = "gray"


_canny = partial(stx.canny, low=100, high=200, l2=True)
_otsu = partial(stx.threshold, level="otsu")
_label = partial(stx.label, connectivity=4)
VISION_ROWS = {
    "canny": VisionRow(_canny, 70),
    "bilateral_9": VisionRow(
        partial(stx.bilateral, size=9, sigma_color=50, sigma_space=5), 270, "rgb"
    ),
    "clahe": VisionRow(stx.clahe, 30),
    "otsu": VisionRow(_otsu, 18),
    "adaptive_31": VisionRow(partial(stx.threshold_adaptive, size=31, offset=5), 30),
    "dilate_disc_15": VisionRow(partial(stx.dilate, footprint=DISC), 60),
    "label": VisionRow(_label, 160, "mask"),
    "rgb_to_hsv": VisionRow(partial(stx.convert, source="rgb", target="hsv"), 23, "rgb"),
    "rgb_to_lab": VisionRow(partial(stx.convert, source="rgb", target="lab"), 45, "rgb"),
    "canny_winding": VisionRow(_canny, picture="winding"),
    "label_spiral": VisionRow(_label, picture="spiral"),
    "label_checkerboard": VisionRow(_label, picture="checkerboard"),
    "label_checkerboard_8": VisionRow(stx.label, picture="checkerboard"),
    "label_empty": VisionRow(_label, picture="empty"),
    "otsu_flat": VisionRow(_otsu, picture="flat"),
    "clahe_flat": VisionRow(stx.clahe, picture="flat"),
}


def spiral(line: int) -> NDArray[np.bool_]:
    """One line of that width. Each ring is cut below its top left corner, and leads to the next."""
    y, x = np.mgrid[:HEIGHT, :WIDTH] // line
    ring = np.minimum(np.minimum(x, x.max() - x), np.minimum(y, y.max() - y))
    return np.asarray((ring % 2 == 0) != ((x == ring) & (y == ring + 1)))


def picture_of(kind: str, photo: Path) -> NDArray[np.uint8]:
    pixels: NDArray[Any]
    if kind == "winding":  # an edge between the two thresholds, which is strong only at one end
        pixels = spiral(4) * 30
        pixels[:4, 0] = 150
    elif kind == "spiral":
        pixels = spiral(1)
    elif kind == "checkerboard":
        pixels = np.mgrid[:HEIGHT, :WIDTH].sum(axis=0) % 2
    elif kind in ("empty", "flat"):
        pixels = np.full((HEIGHT, WIDTH), 0 if kind == "empty" else 90)
    else:
        tile = stx.read(photo, target="rgb" if kind == "rgb" else "gray")
        pixels = tile[np.arange(HEIGHT) % tile.shape[0]][:, np.arange(WIDTH) % tile.shape[1]]
    return np.ascontiguousarray(pixels > 100 if kind == "mask" else pixels, np.uint8)


def opencv_work(name: str, source: Any, target: Any) -> Work:
    import cv2

    match name.split("_")[0]:
        case "canny":
            return partial(cv2.Canny, source, 100, 200, target, L2gradient=True)
        case "bilateral":
            return partial(cv2.bilateralFilter, source, 9, 50, 5, target)
        case "clahe":
            return partial(cv2.createCLAHE(2).apply, source, target)
        case "otsu":
            return partial(cv2.threshold, source, 0, 255, cv2.THRESH_OTSU, target)
        case "adaptive":
            kinds = cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY
            return partial(cv2.adaptiveThreshold, source, 255, *kinds, 31, 5, target)
        case "dilate":
            return partial(cv2.dilate, source, DISC, target)
        case "label":
            return partial(cv2.connectedComponents, source, target, 8 if name.endswith("8") else 4)
    code = cv2.COLOR_RGB2HSV if name.endswith("hsv") else cv2.COLOR_RGB2Lab
    return partial(cv2.cvtColor, source, code, target)


def measure_on_cpu(names: list[str], photo: Path, threads: int) -> Results:
    stx.set_num_threads(threads)
    if has_opencv := find_spec("cv2") is not None:
        import cv2

        cv2.setNumThreads(threads)
    for name in names:
        row = VISION_ROWS[name]
        image = picture_of(row.picture, photo)
        pairs = [(image.copy(), row.call(image)) for _ in range(BUFFER_SETS)]
        times = cpu.milliseconds(
            {
                "subtexel": [partial(row.call, source, out=target) for source, target in pairs],
                "OpenCV": [opencv_work(name, *pair) for pair in pairs if has_opencv],
            }
        )
        ours, theirs = times.values()
        yield name, times | {"lead": theirs / ours if ours and theirs else None}


def measure_on_gpu(names: list[str], photo: Path, with_odd_sizes: bool) -> Results:
    import torch

    from bench import gpu, vision_peers

    def times_for(name: str, pixels: NDArray[np.uint8]) -> dict[str, float | None]:
        call, image = VISION_ROWS[name].call, torch.from_numpy(pixels).cuda()
        pairs = [(image.clone(), call(image)) for _ in range(GPU_BUFFER_SETS)]
        times: dict[str, float | None] = {
            "subtexel": gpu.microseconds([partial(call, a, out=b) for a, b in pairs]),
            "target": VISION_ROWS[name].gpu_target_us,
        }
        for peer, work_of in vision_peers.PEERS.items():
            calls = [work for pair in pairs if (work := work_of(name, *pair)) is not None]
            times[peer] = gpu.microseconds(calls) if calls else None
        return times

    for name in names:
        pixels = picture_of(VISION_ROWS[name].picture, photo)
        yield name, times_for(name, pixels)
        if with_odd_sizes:
            padding = [(0, 3), (0, 3), (0, 0)][: pixels.ndim]
            yield "  odd", times_for(name, np.pad(pixels, padding, "edge")) | {"target": None}
