"""The matchers' accuracy, on scenes that each have left.png, right.png and truth.png."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import subtexel as stx
from bench.cpu_peers import opencv_matcher

Pixels = NDArray[Any]


@dataclass(frozen=True)
class DataSet:
    """A pixel is wrong if it is off by more than both `pixels` and `share` of the truth."""

    name: str
    folder: str
    pixels: float
    share: float = 0
    num_disparities: int | None = None  # None takes each scene's from scenes.tsv

    def scenes(self, data: Path) -> dict[Path, int]:
        folder = data / self.folder
        if self.num_disparities is not None:
            truths = sorted(folder.glob("*/truth.png"))
            return {it.parent: self.num_disparities for it in truths}
        if not (folder / "scenes.tsv").is_file():
            return {}
        with (folder / "scenes.tsv").open() as table:
            rows = csv.DictReader(table, delimiter="\t")
            return {folder / it["scene"]: int(it["num_disparities"]) for it in rows}

    def is_wrong(self, disparity: Pixels, truth: Pixels) -> Pixels:
        is_right: Pixels = np.abs(disparity - truth) <= np.maximum(self.pixels, self.share * truth)
        return ~is_right

    def bad_percent(self, disparity: Pixels, truth: Pixels) -> float:
        """An unknown pixel first takes the smaller of the nearest known ones in its row."""

        def nearest_before(rows: Pixels) -> Pixels:
            columns = np.where(np.isnan(rows), 0, np.arange(rows.shape[1]))
            return np.take_along_axis(rows, np.maximum.accumulate(columns, axis=1), axis=1)

        filled = np.fmin(nearest_before(disparity), nearest_before(disparity[:, ::-1])[:, ::-1])
        return 100 * float(np.mean(self.is_wrong(filled, truth)[truth > 0]))


MIDDLEBURY = DataSet("Middlebury", "stereo", pixels=2)
ETH3D = DataSet("ETH3D", "stereo-eth3d", pixels=1, num_disparities=64)
KITTI = DataSet("KITTI", "stereo-kitti", pixels=3, share=0.05, num_disparities=128)


def read_scene(folder: Path) -> tuple[Pixels, Pixels, Pixels]:
    """The pair, and its true disparities with 0 where they are unknown."""
    left, right, truth = (stx.read(folder / f"{it}.png") for it in ("left", "right", "truth"))
    return left, right, truth / 256


def opencv(
    left: Pixels, right: Pixels, num_disparities: int, blocks: bool, side: int = 3
) -> Pixels:
    """The pair is widened, since OpenCV leaves as many columns unknown as there are disparities."""
    import cv2

    pair = [
        cv2.copyMakeBorder(it, 0, 0, num_disparities, 0, cv2.BORDER_REPLICATE)
        for it in (left, right)
    ]
    if blocks and left.ndim == 3:
        pair = [cv2.cvtColor(it, cv2.COLOR_RGB2GRAY) for it in pair]
    matcher = opencv_matcher(num_disparities, blocks=blocks, channels=pair[0][0, 0].size, side=side)
    sixteenths = matcher.compute(*pair)[:, num_disparities:]
    return np.where(sixteenths < 0, np.nan, sixteenths / 16)


def print_scores(middlebury: Path) -> None:
    """The folders of the other two sets lie beside `middlebury`."""
    matchers: dict[str, Callable[..., Pixels]] = {
        "default": stx.stereo.match,
        "fast": partial(stx.stereo.match, quality="fast"),
        "best, filled": partial(stx.stereo.match, quality="best", fill_holes=True),
        "bm": partial(stx.stereo.match, method="bm"),
    }
    if find_spec("cv2"):
        for side in (3, 7):
            matchers[f"OpenCV SGBM {side}x{side}"] = partial(opencv, blocks=False, side=side)
        matchers["OpenCV BM"] = partial(opencv, blocks=True)
    for data_set in (replace(MIDDLEBURY, folder=middlebury.name), ETH3D, KITTI):
        scenes = data_set.scenes(middlebury.parent)
        if not scenes:
            folder = middlebury.parent / data_set.folder
            print(f"\n{data_set.name} is not scored: {folder} has no scenes. See --scenes.")
            continue
        print(f"\n{data_set.name}, means over {len(scenes)} scenes, percent")
        print(f"{'':19}     wrong     known")
        for name, matcher in matchers.items():
            scores = []
            for scene, count in scenes.items():
                left, right, truth = read_scene(scene)
                disparity = matcher(left, right, num_disparities=count)
                known = 100 * np.isfinite(disparity).mean()
                scores.append((data_set.bad_percent(disparity, truth), known))
            print(f"{name:19}", *(f"{mean:9.2f}" for mean in np.mean(scores, axis=0)))
