import pickle

import cv2
import numpy as np
import pytest

import subtexel as stx
from references import assert_same, noise

SIZE = {"width": 640, "height": 480}
K1 = np.array([[520.0, 0, 318], [0, 515, 243], [0, 0, 1]])
K2 = np.array([[530.0, 0, 325], [0, 528, 236], [0, 0, 1]])
D14 = np.array(
    [-0.2, 0.08, 1e-3, -2e-3, 0.01, 0.05, 0.02, 4e-3, 2e-3, -1e-3, 3e-3, 1e-3, 0.02, -0.03]
)
R = cv2.Rodrigues(np.array([0.02, -0.05, 0.03]))[0]
T = np.array([-0.12, 0.004, -0.007])


@pytest.mark.parametrize("count", [4, 5, 8, 12, 14])
def test_pinhole_maps_are_opencvs(count):
    new = np.column_stack([K2, [-60, 0, 0]])
    expected, _ = cv2.initUndistortRectifyMap(K1, D14[:count], R, new, (640, 480), cv2.CV_32FC2)
    np.testing.assert_allclose(
        stx.Camera(K1, D14[:count], R=R, P=new, **SIZE).map(), expected, atol=1e-3, rtol=0
    )


def test_fisheye_maps_are_opencvs():
    d, new = np.array([0.05, -0.01, 0.004, -0.001]), np.diag([0.5, 0.5, 1]) @ K2
    expected = cv2.fisheye.initUndistortRectifyMap(K1, d, R, new, (640, 480), cv2.CV_32FC1)
    camera = stx.Camera(K1, d, R=R, P=new, model="fisheye")
    np.testing.assert_allclose(camera.map(**SIZE), np.dstack(expected), atol=1e-3, rtol=0)


def test_undistort_is_remap(place):
    camera, images = stx.Camera(K1, D14), noise((2, 480, 640, 3))
    result = camera.undistort(place.put(images), filter="cubic")
    assert_same(place.get(result), stx.remap(images, camera.map(**SIZE), filter="cubic"))
    assert_same(stx.Camera(K1, None).undistort(images), images)


def rectified_pixels(rig, points, t):
    """Where points of the left camera's frame lie in the two rectified views."""
    frames = (points, points @ R.T + t)
    for camera, frame in zip((rig.left_camera, rig.right_camera), frames, strict=True):
        raw = cv2.projectPoints(frame, np.zeros(3), np.zeros(3), camera.K, camera.D)[0][:, 0]
        seen = frame @ (camera.P[:, :3] @ camera.R).T
        pixels = seen[:, :2] / seen[:, 2:]
        np.testing.assert_allclose(stx.sample(camera.map(**SIZE), pixels), raw, atol=0.01)
        yield pixels


@pytest.mark.parametrize("t", [T, -T, [0.004, -0.1, 0.002]], ids=["usual", "swapped", "stacked"])
def test_a_rig_brings_points_to_one_row_and_back(t):
    rig = stx.stereo.Rig(stx.Camera(K1, D14[:5]), stx.Camera(K2, D14[:8]), R=R, T=t)
    points = np.random.default_rng(0).uniform([-0.5, -0.5, 2], [0.5, 0.5, 6], (50, 3))
    left, right = rectified_pixels(rig, points, t)
    np.testing.assert_allclose(left[:, 1], right[:, 1], atol=1e-9)
    found = np.column_stack([left, left[:, 0] - right[:, 0], np.ones(50)]) @ rig.Q.T
    np.testing.assert_allclose(found[:, :3] / found[:, 3:], points @ rig.left_camera.R.T, atol=1e-9)


@pytest.mark.parametrize("columns", [3, 4])
def test_a_stored_rectification_wins(place, columns):
    r1, r2, p1, p2, q, *_ = cv2.stereoRectify(
        K1, D14[:5], K2, D14[:5], (640, 480), R, T[:, None], flags=0
    )
    left = stx.Camera(K1, D14[:5], R=r1, P=p1[:, :columns])
    rig = stx.stereo.Rig(left, stx.Camera(K2, D14[:5], R=r2, P=p2[:, :columns]), R=R, T=T)
    np.testing.assert_allclose(rig.Q, q, rtol=1e-9)
    image = noise((480, 640))
    assert_same(
        place.get(rig.rectify(place.put(image), place.put(image))[0]), left.undistort(image)
    )
    disparity = noise((480, 640), "float32") * 50 + 100
    points = place.get(rig.points(place.put(disparity)))
    np.testing.assert_allclose(points, cv2.reprojectImageTo3D(disparity, q), rtol=1e-5, atol=1e-6)
    assert_same(place.get(rig.depth(place.put(disparity))), points[..., 2].copy())


def test_a_pair_can_be_rectified_into_each_others_memory(place):
    camera = stx.Camera([[50, 0, 20], [0, 50, 15], [0, 0, 1]], [-0.2, 0, 0, 0], width=40, height=30)
    rig = stx.stereo.Rig(camera, camera, R=np.eye(3), T=[-1, 0.1, 0])
    pair = [noise((30, 40), seed=seed) for seed in (0, 1)]
    left, right = map(place.put, pair)
    results = rig.rectify(left, right, out=(right, left))
    for result, expected in zip(results, rig.rectify(*pair), strict=True):
        assert_same(place.get(result), expected)


def test_a_rig_can_be_pickled():
    rig = stx.stereo.Rig(
        stx.Camera(K1, D14, **SIZE), stx.Camera(K2, [0.1], model="fisheye"), R=R, T=T
    )
    restored = pickle.loads(pickle.dumps(rig))
    assert (restored.Q == rig.Q).all()
    assert_same(restored.left_camera.map(), rig.left_camera.map())
    assert restored.right_camera.model == "fisheye"


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: stx.Camera(K1.T, None), "not a camera matrix"),
        (lambda: stx.Camera(K1[:2], None), r"K has the shape \(2, 3\)"),
        (lambda: stx.Camera(K1, [np.nan]), "not finite"),
        (lambda: stx.Camera(K1, np.ones(15)), "15 coefficients"),
        (lambda: stx.Camera(K1, D14[:5], model="fisheye"), "at most 4"),
        (lambda: stx.Camera(K1, None, model="omni"), "omni"),
        (lambda: stx.Camera(K1, None, R=K1), "not a rotation"),
        (lambda: stx.Camera(K1, None, **SIZE).undistort(noise((240, 320))), "320x240.*640x480"),
        (lambda: stx.stereo.Rig(stx.Camera(K1), stx.Camera(K2), R=R), "give T"),
        (lambda: stx.stereo.Rig(stx.Camera(K1), stx.Camera(K2), T=[0, 0, 0]), "no length"),
        (lambda: stx.stereo.Rig(stx.Camera(K1), stx.Camera(K2), T=[0, 0, 1]), "line of sight"),
    ],
)
def test_errors_name_their_cause(make, named):
    with pytest.raises(ValueError, match=named):
        make()
