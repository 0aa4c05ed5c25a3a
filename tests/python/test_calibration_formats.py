"""The calibration files of robots and of reconstruction programs."""

import json
import re

import cv2
import numpy as np
import pytest

import subtexel as stx
from references import assert_same
from test_calibration import KITTI, MIDDLEBURY, RIG, assert_is_the_rig, opencv_file, ros_text, saved
from test_cameras import D14, K1, K2, R, T

FISHEYE = np.array([0.05, -0.01, 0.004, -0.001])
STEP = np.vstack([np.column_stack([R, T]), [0, 0, 0, 1]])


def kalibr_camera(index, k, model="radtan", **poses):
    lines = {
        "camera_model": "pinhole",
        "intrinsics": [float(k[at]) for at in ((0, 0), (1, 1), (0, 2), (1, 2))],
        "distortion_model": model,
        "distortion_coeffs": FISHEYE.tolist(),
        "resolution": [640, 480],
    } | {name: pose.tolist() for name, pose in poses.items()}
    return f"cam{index}:\n" + "".join(f"  {name}: {value}\n" for name, value in lines.items())


def ros_ini(camera, name):
    matrices = {
        "camera matrix": camera.K,
        "distortion": [camera.D],
        "rectification": camera.R,
        "projection": camera.P,
    }
    return (
        f"# oST version 5.0 parameters\n\n[image]\n\nwidth\n640\n\nheight\n480\n\n[{name}]\n"
        + "".join(
            f"\n{key}\n" + "".join(" ".join(map(str, row)) + "\n" for row in rows)
            for key, rows in matrices.items()
        )
    )


KALIBR = kalibr_camera(0, K1) + kalibr_camera(1, K2, T_cn_cnm1=STEP)
ROS_INI = ros_ini(RIG.left_camera, "narrow_stereo/left") + ros_ini(
    RIG.right_camera, "narrow_stereo/right"
)
ZED = (
    "[LEFT_CAM_HD]\nfx=700\nfy=701\ncx=640\ncy=360\nk1=-0.17\nk2=0.02\n"
    "[RIGHT_CAM_HD]\nfx=702\nfy=703\ncx=641\ncy=361\nk1=-0.18\nk2=0.03\nk3=0.001\np1=0.002\np2=0.003\n"
    "[STEREO]\nBaseline=120\nTY=0.3\nTZ=-0.5\nCV_HD=0.02\nRX_HD=-0.003\nRZ_HD=0.001\n"
)
COLMAP = (
    "3 OPENCV_FISHEYE 640 480 520 515 318.5 243.5 0.05 -0.01 0.004 -0.001\n"
    "7 SIMPLE_RADIAL 64 48 50 32 24 0.1\n"
)


@pytest.fixture
def files(public_data):
    return public_data / "formats" / "calibration"


@pytest.mark.parametrize("names", [["euroc_cam0.yaml", "euroc_cam1.yaml"], ["kalibr_euroc.yaml"]])
def test_the_euroc_pairs_rows_agree(files, names):
    rig = stx.stereo.read_calibration(*(files / it for it in names))
    pair = rig.rectify(*(stx.read(files / f"euroc_{it}.png") for it in ("left", "right")))
    rows, swapped = stx.stereo.misalignment(*pair)
    assert abs(rows) < 0.3
    assert not swapped
    assert 1 / rig.Q[3, 2] == pytest.approx(0.110, abs=0.001)


def test_public_zed_and_colmap(files):
    right = stx.read_camera(files / "zed.conf", size=(672, 376), camera=1)
    assert (right.K[0, 0], right.K[1, 2], right.D[0], right.width) == (
        349.791,
        193.637,
        -0.17398,
        672,
    )
    with pytest.raises(ValueError, match="size as one of 2208x1242, 1920x1080, 1280x720, 672x376"):
        stx.stereo.read_calibration(files / "zed.conf")
    camera = stx.read_camera(files / "colmap_cameras.txt")
    assert (camera.K[0, 0], camera.K[0, 2], camera.height) == (693.622, 366.294, 438)


@pytest.mark.parametrize("key", ["T_cn_cnm1", "T_cam_imu", "T_imu_cam"])
def test_any_two_of_kalibrs_cameras(tmp_path, key):
    def pose(index):
        from_imu = np.linalg.matrix_power(STEP, index + 1)
        return {
            key: {"T_cn_cnm1": STEP, "T_cam_imu": from_imu, "T_imu_cam": np.linalg.inv(from_imu)}[
                key
            ]
        }

    path = saved(
        tmp_path,
        "".join(
            kalibr_camera(n, k, "equidistant", **pose(n)) for n, k in enumerate([K1, K2, K2, K1])
        ),
    )
    both = STEP @ STEP
    cameras = [stx.Camera(k, FISHEYE, model="fisheye") for k in (K2, K1)]
    expected = stx.stereo.Rig(*cameras, R=both[:3, :3], T=both[:3, 3])
    rig = stx.stereo.read_calibration(path, cameras=(1, 3))
    np.testing.assert_allclose(rig.Q, expected.Q, atol=1e-9)
    np.testing.assert_allclose(rig.right_camera.R, expected.right_camera.R, atol=1e-12)
    assert rig.left_camera.model == "fisheye"
    with pytest.warns(UserWarning, match="swapped"):
        assert stx.stereo.read_calibration(path, cameras=(3, 1)).Q[3, 2] == pytest.approx(
            -rig.Q[3, 2]
        )
    with pytest.raises(ValueError, match="no camera 4; give 0 to 3"):
        stx.read_camera(path, camera=4)


def test_zed(tmp_path):
    rig = stx.stereo.read_calibration(saved(tmp_path, ZED), size=(1280, 720))
    left = stx.Camera([[700, 0, 640], [0, 701, 360], [0, 0, 1]])
    right = stx.Camera([[702, 0, 641], [0, 703, 361], [0, 0, 1]])
    turn = cv2.Rodrigues(np.array([-0.003, 0.02, 0.001]))[0]
    expected = stx.stereo.Rig(left, right, R=turn, T=[-120, -0.3, 0.5])
    np.testing.assert_allclose(rig.right_camera.R, expected.right_camera.R, atol=1e-12)
    np.testing.assert_allclose(rig.Q, expected.Q, atol=1e-9)
    assert rig.right_camera.D.tolist() == [-0.18, 0.03, 0.002, 0.003, 0.001]


def test_colmap(tmp_path):
    path = saved(tmp_path, COLMAP)
    first, second = (stx.read_camera(path, camera=it) for it in (0, 1))
    assert_same(first.K, K1)
    assert (first.model, first.D.tolist()) == ("fisheye", FISHEYE.tolist())
    assert (second.K[1, 1], second.K[1, 2], second.D.tolist(), second.width) == (
        50,
        23.5,
        [0.1],
        64,
    )


def test_ros_ini_in_one_file_or_two(tmp_path):
    assert_is_the_rig(stx.stereo.read_calibration(saved(tmp_path, ROS_INI)))
    paths = [
        saved(tmp_path, ros_ini(getattr(RIG, f"{it}_camera"), it), it) for it in ("left", "right")
    ]
    assert_is_the_rig(stx.stereo.read_calibration(*paths))
    assert stx.read_camera(paths[1]).height == 480
    with pytest.warns(UserWarning, match="swapped"):
        stx.stereo.read_calibration(*paths[::-1])


def test_ros_binning_and_region(tmp_path):
    text = ros_text(RIG.right_camera)
    whole = stx.read_camera(saved(tmp_path, text + "binning_x: 0\nbinning_y: 1\n"))
    assert_same(whole.K, K2)
    binned = stx.read_camera(saved(tmp_path, text + "binning_x: 2\nbinning_y: 2\n"))
    assert_same(binned.map(), whole.scaled(0.5).map())
    region = "roi:\n  x_offset: 100\n  y_offset: 40\n  width: 200\n  height: 80\n"
    part = stx.read_camera(saved(tmp_path, text + region))
    np.testing.assert_allclose(part.map(), whole.map()[40:120, 100:300] - [100, 40], atol=1e-3)


def test_four_coefficients_need_a_model(tmp_path):
    path = opencv_file(
        tmp_path / "rig.yml", K1=K1, D1=FISHEYE[None], K2=K2, D2=FISHEYE[None], R=R, T=T[None]
    )
    with pytest.warns(UserWarning, match="rig.yml.*fisheye has four too") as caught:
        assert stx.stereo.read_calibration(path).left_camera.model == "pinhole"
    assert len(caught) == 1
    for model in ("pinhole", "fisheye"):
        assert stx.stereo.read_calibration(path, model=model).right_camera.model == model
    with pytest.raises(ValueError, match="model is pinhole, not fisheye"):
        stx.read_camera(saved(tmp_path, KALIBR), model="fisheye")


@pytest.mark.parametrize(("flag", "model"), [(True, "fisheye"), (False, "pinhole"), (1, "fisheye")])
def test_nested_lists_and_the_fisheye_flag(tmp_path, flag, model):
    values = {"K": K1.tolist(), "D": FISHEYE.reshape(1, 4, 1).tolist(), "fisheye_model": flag}
    camera = stx.read_camera(saved(tmp_path, json.dumps(values)))
    assert (camera.model, camera.D.tolist()) == (model, FISHEYE.tolist())


def test_no_distortion_as_null_and_a_key_of_the_users_own(tmp_path):
    values = {"K": K1.tolist(), "D": None, "resolution": "HD"}
    camera = stx.read_camera(saved(tmp_path, json.dumps(values)))
    assert (camera.D.size, camera.width) == (0, None)
    with pytest.raises(OSError, match="D holds 'null'"):
        stx.read_camera(saved(tmp_path, json.dumps(values | {"D": [0.1, None, 0, 0, 0]})))


def test_size_fills_in_and_must_agree(tmp_path):
    path = opencv_file(
        tmp_path / "rig.yml", K1=K1, D1=D14[None], K2=K2, D2=D14[None], R=R, T=T[None]
    )
    assert stx.stereo.read_calibration(path, size=(640, 480), alpha=0).left_camera.width == 640
    with pytest.raises(ValueError, match="calibrated at 640x480, not 320x240"):
        stx.read_camera(saved(tmp_path, KALIBR), size=(320, 240))
    with pytest.raises(TypeError, match="size=640"):
        stx.read_camera(path, size=640)


def test_kitti_tracking_has_lines_without_colons(tmp_path):
    expected = stx.stereo.read_calibration(saved(tmp_path, KITTI)).Q
    for text in (KITTI + "R_rect 1 0 0 0 1 0 0 0 1\n", KITTI.replace(":", "")):
        assert_same(stx.stereo.read_calibration(saved(tmp_path, text)).Q, expected)
    assert stx.read_camera(saved(tmp_path, KITTI), camera=1).P[0, 3] == -340


def test_comments_in_json_and_xml(tmp_path):
    values = {"M1": K1, "D1": D14[None, :5], "M2": K2, "D2": D14[None], "R": R, "T": T[None]}
    text = opencv_file(tmp_path / "a.json", **values, note="a // b").read_text()
    commented = '/* a "rig"\n*/' + text.replace(",\n", ', // it\'s "so": {\n').replace(
        "[ ", "[ /* # */"
    )
    assert_is_the_rig(stx.stereo.read_calibration(saved(tmp_path, commented)))
    text = opencv_file(tmp_path / "a.xml", **values).read_text()
    assert_is_the_rig(
        stx.stereo.read_calibration(saved(tmp_path, text.replace(" 0. ", " 0. <!-- 5 --> ")))
    )


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "# cam0=1\n" + text.replace("\n", " # P0: 1 \u00b0\n\n# camera matrix\n"),
        lambda text: re.sub("(?<=[^ ]) (?=[^ m])", "\t ", text).rstrip(),
    ],
    ids=["bom and crlf", "cr", "comments", "tabs"],
)
@pytest.mark.parametrize("text", [KALIBR, ROS_INI, ZED, COLMAP, KITTI, MIDDLEBURY], ids=range(6))
def test_files_as_editors_save_them(tmp_path, text, resave):
    size = (1280, 720) if text == ZED else None
    clean, other = (
        stx.read_camera(saved(tmp_path, it), camera=1, size=size) for it in (text, resave(text))
    )
    assert clean.__reduce__() == other.__reduce__()


def test_aliases_are_followed_but_cannot_explode(tmp_path):
    first = kalibr_camera(0, K1).replace("cam0:", "cam0: &same")
    assert_same(stx.read_camera(saved(tmp_path, first + "cam1: *same\n"), camera=1).K, K1)
    bomb = f"a: &a {'1 ' * 10_000}\n" + "".join(f"k{n}: *a\n" for n in range(2000))
    with pytest.raises(OSError, match="aliases"):
        stx.read_camera(saved(tmp_path, bomb))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (KALIBR.replace("pinhole", "omni"), "camera_model 'omni'"),
        (KALIBR.replace("radtan", "fov"), "'fov' is unknown"),
        (KALIBR.replace("T_cn", "X"), "baseline is unknown"),
        (KALIBR.replace("coeffs: [0.05", "coeffs: [{a: 1}"), "distortion_coeffs holds"),
        (COLMAP, "baseline is unknown"),
        (COLMAP.replace("OPENCV_FISHEYE", "FOV"), "model 'FOV'"),
        (COLMAP.replace(" 0.1", ""), "params has 3 numbers; give 4"),
        (ROS_INI[:-20], "projection_matrix has"),
    ],
    ids=range(8),
)
def test_a_broken_file_is_named_with_its_fault(tmp_path, text, named):
    with pytest.raises(OSError, match=f"calib.txt.*{named}"):
        stx.stereo.read_calibration(saved(tmp_path, text))
