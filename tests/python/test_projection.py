"""Points through a lens, scaled cameras, and the framing of rectified views."""

import pickle

import cv2
import numpy as np
import pytest

import subtexel as stx
from references import assert_same, noise
from test_cameras import D14, K1, K2, SIZE, R, T

FISHEYE = np.array([0.05, -0.01, 0.004, -0.0001])
POINTS = np.random.default_rng(0).uniform([-1, -1, 2], [1, 1, 6], (200, 3))
ORIGIN = np.zeros(3)


@pytest.mark.parametrize("model", ["pinhole", "fisheye"])
def test_project_is_opencvs_and_unproject_its_inverse(place, model):
    d, opencv = (D14, cv2) if model == "pinhole" else (FISHEYE, cv2.fisheye)
    camera = stx.Camera(K1, d, R=R, P=K2, model=model)
    pixels = camera.project(place.put(POINTS))
    expected = opencv.projectPoints(POINTS[:, None], ORIGIN, ORIGIN, K1, d)[0][:, 0]
    np.testing.assert_allclose(place.get(pixels), expected, atol=1e-9, rtol=0)
    rays = place.get(camera.unproject(pixels))
    np.testing.assert_allclose(rays, POINTS / POINTS[:, 2:], atol=1e-11, rtol=0)


def test_points_of_any_rank_and_type():
    camera = stx.Camera(K1)
    assert camera.project([0, 0, 2]).tolist() == [318, 243]
    assert camera.project(POINTS.reshape(2, 5, 20, 3)).shape == (2, 5, 20, 2)
    assert camera.unproject(np.zeros((0, 2), np.float32)).dtype == np.float32
    with pytest.raises(ValueError, match=r"\(200, 3\); give \(\.\.\., 2\)"):
        camera.unproject(POINTS)


def test_what_a_camera_cannot_see_is_nan():
    folding = stx.Camera(K1, [-0.5])
    assert np.isnan(folding.project([[0, 0, -1], [0, 0, 0], [1, 0, 1]])).all()
    assert np.isnan(folding.unproject([[318 + 520 * 0.55, 243], [np.nan, 0]])).all()
    near_the_fold = [[0.8, 0, 1]]
    np.testing.assert_allclose(folding.unproject(folding.project(near_the_fold)), near_the_fold)


def test_a_fisheye_sees_behind_itself():
    camera = stx.Camera(K1, model="fisheye")
    pixel = camera.project([1, 0, -1])
    np.testing.assert_allclose(pixel, [318 + 520 * 0.75 * np.pi, 243])
    np.testing.assert_allclose(camera.unproject(pixel), [1, 0, -1], atol=1e-12)


@pytest.mark.parametrize("dtype", ["uint16", "float32", "float64"])
def test_points_project_back_onto_their_pixels(place, dtype):
    camera = stx.Camera(K1, D14, **SIZE)
    depth = (noise((480, 640)).astype(int) * 20).astype(dtype)
    points = place.get(camera.points(place.put(depth), scale=0.001))
    assert_same(np.isnan(points).any(axis=2), depth == 0)
    np.testing.assert_allclose(points[depth > 0, 2], depth[depth > 0] / 1000, rtol=1e-6)
    pixels = np.dstack(np.indices((480, 640))[::-1])
    np.testing.assert_allclose(camera.project(points)[depth > 0], pixels[depth > 0], atol=1e-3)


@pytest.mark.parametrize("factor", [0.5, 0.37, 2])
def test_a_scaled_camera_follows_resize(factor):
    camera = stx.Camera(K1, D14[:5], **SIZE)
    places = np.dstack(np.indices((480, 640), np.float32)[::-1])
    resized = stx.resize(places, scale=factor, filter="linear", antialias=False)
    scaled = camera.scaled(factor)
    assert (scaled.height, scaled.width) == resized.shape[:2]
    found = stx.sample(resized, scaled.project(POINTS[POINTS[:, 2] > 3]))
    np.testing.assert_allclose(found, camera.project(POINTS[POINTS[:, 2] > 3]), atol=0.01)


def test_a_scaled_rig_keeps_depths():
    rig = stx.stereo.Rig(stx.Camera(K1), stx.Camera(K2), R=R, T=T)
    depth = rig.depth(np.full((480, 640), 20, np.float32))
    half = np.full((240, 320), 10, np.float32)
    np.testing.assert_allclose(rig.scaled(0.5).depth(half), depth[::2, ::2], rtol=1e-6)
    with pytest.warns(UserWarning, match="far from the centre of this 320x240") as caught:
        rig.depth(half)
    assert caught[0].filename == __file__
    with pytest.raises(ValueError, match="factor=0"):
        rig.scaled(0)


def framed(alpha, model="pinhole"):
    d = D14[:5] if model == "pinhole" else FISHEYE
    cameras = (stx.Camera(k, d, model=model, **SIZE) for k in (K1, K2))
    return stx.stereo.Rig(*cameras, R=R, T=T, alpha=alpha)


@pytest.mark.parametrize("model", ["pinhole", "fisheye"])
def test_alpha_goes_from_no_border_to_no_loss(model):
    def furthest_out(places):
        return np.max(np.abs(np.array(places) - [319.5, 239.5]) - [319.5, 239.5])

    tight, wide = framed(0, model), framed(1, model)
    assert -1 < furthest_out([tight.left_camera.map(), tight.right_camera.map()]) < 0.02
    pixels = np.dstack(np.indices((480, 640))[::-1])
    seen = [
        it.unproject(pixels) @ (it.P[:, :3] @ it.R).T
        for it in (wide.left_camera, wide.right_camera)
    ]
    assert furthest_out([it[..., :2] / it[..., 2:] for it in seen]) == pytest.approx(0, abs=0.02)
    assert 1 / wide.Q[3, 2] == pytest.approx(np.linalg.norm(T))
    assert_same(pickle.loads(pickle.dumps(wide)).Q, wide.Q)


@pytest.mark.parametrize("alpha", [0, 0.4, 1])
def test_alpha_is_near_opencvs(alpha):
    expected = cv2.stereoRectify(K1, D14[:5], K2, D14[:5], (640, 480), R, T[:, None], alpha=alpha)
    np.testing.assert_allclose(framed(alpha).right_camera.P, expected[3], rtol=0.01)


def test_alpha_is_checked():
    assert_same(framed(-1).Q, framed(None).Q)
    with pytest.raises(ValueError, match="alpha=2"):
        framed(2)
    with pytest.raises(ValueError, match="needs the size"):
        stx.stereo.Rig(stx.Camera(K1), stx.Camera(K2), T=T, alpha=0)


def test_a_rig_matches_raw_images(public_data, place):
    folder = public_data / "formats" / "calibration"
    rig = stx.stereo.read_calibration(folder / "kalibr_euroc.yaml", alpha=1)
    pair = [stx.read(folder / f"euroc_{it}.png") for it in ("left", "right")]
    found = place.get(rig.match(*map(place.put, pair), num_disparities=64))
    np.testing.assert_array_equal(found, rig.match(*pair, num_disparities=64))
    y, x = np.nonzero(np.isfinite(found))
    assert len(x) > 80_000
    for camera, columns in ((rig.left_camera, x), (rig.right_camera, x - found[y, x])):
        sources = camera.map()[y, np.rint(columns).astype(int)]
        assert (np.abs(sources - [375.5, 239.5]) <= [375.5, 239.5]).all()
    with pytest.raises(TypeError, match="'disparities'"):
        rig.match(*pair, disparities=64)
