import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage

import subtexel as stx
from references import assert_same, noise

LEFT = noise((24, 60, 3))
RIGHT = np.roll(LEFT, -5, axis=1)


@pytest.mark.parametrize("options", [{}, {"method": "bm"}, {"quality": "best", "fill_holes": True}])
def test_a_real_pair_is_the_same_on_each_device(public_data, place, options):
    pair = [stx.read(public_data / "stereo" / "cones" / f"{it}.png") for it in ("left", "right")]
    found = stx.stereo.match(*map(place.put, pair), num_disparities=64, **options)
    np.testing.assert_array_equal(
        place.get(found), stx.stereo.match(*pair, num_disparities=64, **options)
    )


def test_layouts_batches_and_out(place):
    expected = stx.stereo.match(LEFT, RIGHT, num_disparities=16)
    assert (expected[:, 12:52] == 5).all()
    planes = [place.put(it.transpose(2, 0, 1)) for it in (LEFT, RIGHT)]
    out = place.put(np.zeros((24, 60), np.float32))
    assert stx.stereo.match(*planes, num_disparities=16, layout="chw", out=out) is out
    np.testing.assert_array_equal(place.get(out), expected)
    batch = [place.put(np.stack(it)) for it in ([LEFT, LEFT], [RIGHT, LEFT])]
    both = place.get(stx.stereo.match(*batch, num_disparities=16))
    np.testing.assert_array_equal(both[..., 0], [expected, np.zeros((24, 60))])


def test_mask_and_confidence(place):
    mask = np.ones((24, 60), bool)
    mask[5:9, 20:40] = False
    pair = [place.put(it) for it in (LEFT, RIGHT)]
    options = {"num_disparities": 16, "fill_holes": True, "confidence": True}
    results = stx.stereo.match(*pair, mask=place.put(mask), **options)
    disparity, confidence = map(place.get, results)
    assert_same(np.isfinite(disparity), mask)
    assert confidence.dtype == np.uint8
    assert not confidence[~mask].any()
    assert (confidence[16:, 20:40] == 255).all()
    out = tuple(place.put(np.zeros_like(it)) for it in (disparity, confidence))
    again = stx.stereo.match(*pair, mask=place.put(mask), out=out, **options)
    assert again[0] is out[0]
    assert again[1] is out[1]
    assert_same(place.get(out[1]), confidence)


def test_each_pair_of_a_batch_has_its_mask():
    masks = np.arange(2 * 24 * 60).reshape(2, 24, 60, 1) % 7 > 0
    batch = np.stack([LEFT, LEFT]), np.stack([RIGHT, RIGHT])
    camera = stx.Camera([[50, 0, 30], [0, 50, 12], [0, 0, 1]])
    for match in (stx.stereo.match, stx.stereo.Rig(camera, camera, T=[-1, 0, 0]).match):
        disparity, confidence = match(*batch, mask=masks, fill_holes=True, confidence=True)
        assert_same(np.isfinite(disparity), masks)
        assert confidence.shape == masks.shape


def test_misalignment(place):
    left = ndimage.zoom(noise((30, 40)), 3, order=1)
    right = np.roll(left, (2, -6), (0, 1))
    assert stx.stereo.misalignment(place.put(left), place.put(right)) == (
        pytest.approx(2, abs=0.05),
        False,
    )
    assert stx.stereo.misalignment(right, left).swapped
    found = stx.stereo.match(
        place.put(left), place.put(right), num_disparities=16, row_offset="auto"
    )
    np.testing.assert_allclose(place.get(found)[8:-8, 16:-16], 6, atol=0.1)


def census(image):
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(image, [(2, 2), (2, 2), (0, 0)], "edge"), (5, 5), (0, 1)
    )
    return (windows < image[..., None, None]).reshape(*image.shape[:2], -1)


@pytest.mark.parametrize("cost", ["ad", "sd", "census"])
@pytest.mark.parametrize(
    ("dtype", "window"), [("uint8", 1), ("uint8", 5), ("uint16", 3), ("float32", 31)]
)
def test_cost_volume_against_numpy(place, cost, dtype, window):
    pair = noise((2, 13, 40, 3), dtype)
    left, right = ((census(it) if cost == "census" else it).astype(float) for it in pair)
    slices = [abs(left - right[:, np.clip(np.arange(40) - d, 0, 39)]) for d in range(-3, 17)]
    costs = (np.stack(slices) ** (2 if cost == "sd" else 1)).sum(axis=3)
    expected = ndimage.correlate(costs, np.ones((1, window, window)), mode="nearest")
    volume = stx.stereo.cost_volume(
        *map(place.put, pair), num_disparities=20, min_disparity=-3, cost=cost, window=window
    )
    np.testing.assert_allclose(place.get(volume), expected, rtol=0 if dtype == "uint8" else 2e-6)


def test_a_volume_of_several_slabs():
    left, right = noise((2, 500, 600))
    volume = stx.stereo.cost_volume(left, right, num_disparities=30, window=3)
    for d in (0, 13, 14, 29):
        one = stx.stereo.cost_volume(left, right, num_disparities=1, min_disparity=d, window=3)
        assert_same(volume[d], one[0])


def test_errors_name_their_cause():
    with pytest.raises(ValueError, match=r"\(24, 60, 3\).*\(24, 59, 3\)"):
        stx.stereo.match(LEFT, RIGHT[:, 1:])
    with pytest.raises(TypeError, match="uint16"):
        stx.stereo.match(LEFT, RIGHT.astype(np.uint16))
    with pytest.raises(ValueError, match="method='census'"):
        stx.stereo.match(LEFT, RIGHT, method="census")
    with pytest.raises(ValueError, match="row_offset='guess'"):
        stx.stereo.match(LEFT, RIGHT, row_offset="guess")
    with pytest.raises(ValueError, match="the mask is 59x24"):
        stx.stereo.match(LEFT, RIGHT, mask=LEFT[:, 1:, 0])
    with pytest.raises(TypeError, match="give a pair of arrays"):
        stx.stereo.match(LEFT, RIGHT, confidence=True, out=np.zeros((24, 60), np.float32))
    with pytest.raises(ValueError, match="a batch of 2"):
        stx.stereo.misalignment(*np.zeros((2, 2, 24, 60, 1), np.uint8))
    with pytest.raises(ValueError, match="num_disparities=-1"):
        stx.stereo.cost_volume(LEFT, RIGHT, num_disparities=-1)


def test_a_video_loop_touches_no_new_memory():
    script = """if True:
        import resource, numpy as np, subtexel as stx
        stx.set_num_threads(1)
        camera = stx.Camera([[400, 0, 320], [0, 400, 240], [0, 0, 1]], [-0.1])
        rig = stx.stereo.Rig(camera, camera, T=[-1, 0, 0])
        frame, *pair = np.ones((3, 480, 640), np.uint8)
        disparity, depth = np.ones((2, 480, 640), np.float32)
        for index in range(4):
            if index == 1:
                before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
            rig.rectify(frame, frame, out=pair)
            rig.depth(stx.stereo.match(*pair, out=disparity), out=depth)
        print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)"""
    environment = {"MALLOC_MMAP_THRESHOLD_": "65536"}
    pages = subprocess.check_output([sys.executable, "-c", script], env=os.environ | environment)
    assert int(pages) < 50


@pytest.mark.parametrize("options", [{}, {"row_offset": "auto", "quality": "best"}])
def test_a_match_can_be_captured(gpu, options):
    pair = [gpu.put(np.tile(it, (40, 30, 1))) for it in (LEFT, RIGHT)]
    out = stx.stereo.match(*pair, **options)
    expected = gpu.get(out)
    out[:] = 0
    gpu.capture(lambda: stx.stereo.match(*pair, out=out, **options))()
    gpu.synchronize()
    np.testing.assert_array_equal(gpu.get(out), expected)
