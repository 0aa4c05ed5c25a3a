"""The matchers' accuracy, on scenes that each have left.png, right.png and truth.png."""

import csv
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import subtexel as stx
from bench.cpu_peers import opencv_matcher

Pixels = NDArray[Any]


def bad_percent(disparity: Pixels, truth: Pixels) -> float:
    """Bad-2.0. An unknown pixel first takes the smaller of the nearest known ones in its row."""

    def nearest_before(rows: Pixels) -> Pixels:
        columns = np.where(np.isnan(rows), 0, np.arange(rows.shape[1]))
        return np.take_along_axis(rows, np.maximum.accumulate(columns, axis=1), axis=1)

    filled = np.fmin(nearest_before(disparity), nearest_before(disparity[:, ::-1])[:, ::-1])
    return 100 - 100 * float(np.mean(np.abs(filled - truth / 256)[truth > 0] <= 2))


def opencv(left: Pixels, right: Pixels, num_disparities: int, blocks: bool) -> Pixels:
    """The pair is widened, since OpenCV leaves as many columns unknown as there are disparities."""
    import cv2

    pair = [
        cv2.copyMakeBorder(it, 0, 0, num_disparities, 0, cv2.BORDER_REPLICATE)
        for it in (left, right)
    ]
    if blocks and left.ndim == 3:
        pair = [cv2.cvtColor(it, cv2.COLOR_RGB2GRAY) for it in pair]
    matcher = opencv_matcher(num_disparities, blocks=blocks, channels=pair[0][0, 0].size)
    sixteenths = matcher.compute(*pair)[:, num_disparities:]
    return np.where(sixteenths < 0, np.nan, sixteenths / 16)


def print_scores(folder: Path) -> None:
    if not (folder / "scenes.tsv").is_file():
        print(f"\nThe matchers are not scored: {folder} has no scenes.tsv. See --scenes.")
        return
    matchers: dict[str, Callable[..., Pixels]] = {
        "default": stx.stereo.match,
        "fast": partial(stx.stereo.match, quality="fast"),
        "best, filled": partial(stx.stereo.match, quality="best", fill_holes=True),
        "bm": partial(stx.stereo.match, method="bm"),
    }
    if find_spec("cv2"):
        matchers["OpenCV SGBM"] = partial(opencv, blocks=False)
        matchers["OpenCV BM"] = partial(opencv, blocks=True)
    with (folder / "scenes.tsv").open() as table:
        ranges = {
            it["scene"]: int(it["num_disparities"]) for it in csv.DictReader(table, delimiter="\t")
        }
    print(f"\nMeans over {len(ranges)} scenes, percent\n{'':19}   bad-2.0     known")
    for name, matcher in matchers.items():
        scores = []
        for scene, count in ranges.items():
            left, right, truth = (
                stx.read(folder / scene / f"{it}.png") for it in ("left", "right", "truth")
            )
            disparity = matcher(left, right, num_disparities=count)
            scores.append((bad_percent(disparity, truth), 100 * np.isfinite(disparity).mean()))
        print(f"{name:19}", *(f"{mean:9.2f}" for mean in np.mean(scores, axis=0)))
