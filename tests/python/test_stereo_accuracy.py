"""The matcher on public scenes with known truth, and on pairs with the faults of real rigs."""

import sys

import numpy as np
import pytest
from scipy import ndimage

import subtexel as stx
from locations import ROOT
from references import noise

sys.path.append(str(ROOT))
from bench.stereo_scores import ETH3D, KITTI, MIDDLEBURY, read_scene

BEST = {"quality": "best", "fill_holes": True}


def scenes_of(data_set, public_data):
    scenes = data_set.scenes(public_data)
    assert scenes
    return [(*read_scene(folder), count) for folder, count in scenes.items()]


def score(data_set, scenes, **options):
    return np.mean(
        [
            data_set.bad_percent(stx.stereo.match(*pair, num_disparities=count, **options), truth)
            for *pair, truth, count in scenes
        ]
    )


def test_the_score_fills_holes_from_the_further_side():
    disparity = np.array([[np.nan, 9, np.nan, 3, 50, 106]])
    truth = np.array([[9, 9, 9, 3, 0, 102]])
    assert MIDDLEBURY.bad_percent(disparity, truth) == 40
    assert KITTI.bad_percent(disparity, truth) == 20


@pytest.mark.parametrize(
    ("data_set", "options", "most_wrong"),
    [
        (MIDDLEBURY, {}, 10.8),
        (ETH3D, {}, 13.5),
        (KITTI, {}, 4.4),
        (MIDDLEBURY, BEST, 9.1),
        (ETH3D, BEST, 10.5),
        (KITTI, BEST, 4.2),
        (MIDDLEBURY, {"method": "bm"}, 16.3),
    ],
)
def test_scores(public_data, data_set, options, most_wrong):
    assert score(data_set, scenes_of(data_set, public_data), **options) <= most_wrong


@pytest.mark.parametrize(
    ("options", "least_known"), [({}, 80), (BEST, 100), ({"method": "bm"}, 70)]
)
def test_most_pixels_are_known(public_data, options, least_known):
    shares = [
        np.isfinite(stx.stereo.match(left, right, num_disparities=count, **options)).mean()
        for left, right, _, count in scenes_of(MIDDLEBURY, public_data)
    ]
    assert 100 * np.mean(shares) >= least_known


@pytest.mark.parametrize("data_set", [MIDDLEBURY, ETH3D, KITTI])
def test_the_confident_half_has_under_a_third_of_the_errors(public_data, data_set):
    rates = []
    for left, right, truth, count in scenes_of(data_set, public_data):
        found, confidence = stx.stereo.match(left, right, num_disparities=count, confidence=True)
        known = np.isfinite(found) & (truth > 0)
        wrong = data_set.is_wrong(found, truth)[known]
        rates.append(
            (wrong[confidence[known] >= np.median(confidence[known])].mean(), wrong.mean())
        )
    confident, overall = np.mean(rates, axis=0)
    assert confident < overall / 3


@pytest.mark.parametrize("rows", [0.5, 1, -2])
def test_a_measured_row_offset_restores_the_score(public_data, rows):
    scenes = scenes_of(KITTI, public_data)
    moved = [
        (left, stx.warp(right, [[1, 0, 0], [0, 1, rows]], border="replicate"), *rest)
        for left, right, *rest in scenes
    ]
    assert score(KITTI, moved, row_offset="auto") <= 1.3 * score(KITTI, scenes)


def test_one_bright_float_changes_little(public_data):
    scenes = scenes_of(KITTI, public_data)
    floats = [
        (left / np.float32(255), right / np.float32(255), *rest) for left, right, *rest in scenes
    ]
    for left, *_ in floats:
        left[2, 9] = 1000
    assert score(KITTI, floats, method="bm") == pytest.approx(
        score(KITTI, scenes, method="bm"), abs=0.05
    )


@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize("shift", [10.125, 10.375, 10.75])
def test_sharp_texture_is_not_drawn_to_whole_pixels(order, shift):
    left = noise((60, 200)).astype(np.float32)
    right = ndimage.shift(left, (0, -shift), order=order, mode="wrap")
    found = stx.stereo.match(left, right, num_disparities=32, white=255)[8:-8, 40:-20]
    assert np.isfinite(found).mean() > 0.99
    assert np.nanmean(np.abs(found - shift)) < 0.1


@pytest.mark.parametrize("method", ["sgm", "bm"])
def test_black_borders_are_unknown(public_data, method):
    left, right, _ = read_scene(public_data / "stereo" / "cones")
    y, x = np.indices(left.shape[:2])
    borders = [(x < reach + (y - 187) ** 2 / 900) | (y < 15) for reach in (70, 20)]
    left[borders[0]] = right[borders[1]] = 0
    found = stx.stereo.match(left, right, num_disparities=64, method=method)
    assert np.isnan(found[ndimage.binary_dilation(borders[0], iterations=3)]).all()
    assert np.isfinite(found[~borders[0]]).mean() > 0.75
