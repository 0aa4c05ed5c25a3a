import re

import cv2
import numpy as np
import pytest

import subtexel as stx
from test_cameras import D14, K1, K2, R, T

RIG = stx.stereo.Rig(stx.Camera(K1, D14[:5]), stx.Camera(K2, D14), R=R, T=T)
MIDDLEBURY = """cam0=[700 0 300; 0 700 200; 0 0 1]
cam1=[700 0 330; 0 700 200; 0 0 1]
doffs=30
baseline=150
width=640
height=480
"""
KITTI = "calib_time: 09-Jan-2012 13:57:47\n" + "".join(
    f"P{index}: 7.0e+02 0 600 {shift} 0 700 180 {index / 10} 0 0 1 0.002\n"
    for index, shift in enumerate([0, -380, 45, -340])
)


def opencv_file(path, **values):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for name, value in values.items():
        storage.write(name, value)
    storage.release()
    return path


def ros_text(camera, model="rational_polynomial"):
    matrices = {
        "camera_matrix": camera.K,
        "distortion_coefficients": camera.D[None],
        "rectification_matrix": camera.R,
        "projection_matrix": camera.P,
    }
    return f"image_width: 640\nimage_height: 480\ndistortion_model: {model}\n" + "".join(
        f"{name}:\n  rows: {len(it)}\n  cols: {it.shape[1]}\n  data: {it.ravel().tolist()}\n"
        for name, it in matrices.items()
    )


def saved(folder, text, name="calib.txt"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def assert_is_the_rig(rig):
    np.testing.assert_allclose(rig.Q, RIG.Q, rtol=1e-12)
    for name in "KDRP":
        np.testing.assert_allclose(
            getattr(rig.right_camera, name), getattr(RIG.right_camera, name), atol=1e-12
        )


@pytest.mark.parametrize("extension", ["yml", "xml", "json"])
@pytest.mark.parametrize("matrix", ["M", "K"])
def test_opencv_in_one_file_or_two(tmp_path, extension, matrix):
    inner = {f"{matrix}1": K1, "D1": D14[None, :5], f"{matrix}2": K2, "D2": D14[:, None]}
    outer = {"R": R, "T": T[:, None]}
    paths = [
        opencv_file(tmp_path / f"{n}.{extension}", **it)
        for n, it in enumerate([inner, outer, inner | outer])
    ]
    assert_is_the_rig(stx.stereo.read_calibration(paths[2]))
    assert_is_the_rig(stx.stereo.read_calibration(paths[1], paths[0]))


def test_opencv_with_a_list_and_a_stored_rectification(tmp_path):
    path = opencv_file(tmp_path / "rig.yml", M1=K1, D1=D14[None, :5], M2=K2, D2=D14[None], R=R)
    path.write_text(path.read_text() + f"T: {T.tolist()}\n")
    assert_is_the_rig(stx.stereo.read_calibration(path))
    r1, r2, p1, p2, q, *_ = cv2.stereoRectify(K1, D14[:5], K2, D14, (640, 480), R, T[:, None])
    stored = opencv_file(tmp_path / "stored.xml", R1=r1, R2=r2, P1=p1, P2=p2)
    np.testing.assert_allclose(stx.stereo.read_calibration(path, stored).Q, q, rtol=1e-9)


def test_ros(tmp_path):
    left, right = (
        saved(tmp_path, ros_text(getattr(RIG, f"{it}_camera")), it) for it in ("left", "right")
    )
    assert_is_the_rig(stx.stereo.read_calibration(left, right))
    assert stx.read_camera(left).width == 640
    wide = stx.Camera(K1, D14[:4], R=R, P=K1)
    assert stx.read_camera(saved(tmp_path, ros_text(wide, "equidistant"))).model == "fisheye"
    with pytest.raises(OSError, match="number of cameras is 1"):
        stx.stereo.read_calibration(left)


@pytest.mark.parametrize("key", ["P", "P_rect_0"])
def test_kitti(tmp_path, key):
    path = saved(tmp_path, KITTI.replace("P", key))
    disparity = np.full((360, 1200), 10, np.float32)
    assert stx.stereo.read_calibration(path).depth(disparity)[0, 0] == 38.5
    assert stx.stereo.read_calibration(path, kitti_gray=True).depth(disparity)[0, 0] == 38


def test_public_files(public_data):
    folder = public_data / "formats" / "calibration"
    camera = stx.read_camera(folder / "ros_usb_cam_camera_info.yaml")
    assert (camera.K[0, 0], camera.D[0], camera.R[0, 1], camera.P[0, 2]) == (
        438.783367,
        -0.361976,
        0.002789,
        322.797939,
    )
    assert stx.read_camera(folder / "ros_test_calibration.yaml").D[1] == 1.59252
    assert stx.read_camera(folder / "opencv_sample_intrinsics.yml").K[0, 2] == 3.3568643204394891e02
    with pytest.raises(OSError, match="baseline is unknown"):
        stx.stereo.read_calibration(folder / "opencv_sample_intrinsics.yml")


def test_depth_on_middlebury(public_data):
    paths = sorted(public_data.glob("stereo/*/calib.txt"))
    assert paths
    for path in paths:
        focal, offset, baseline = (
            float(re.search(rf"{key}=[ \[]*([\d.]+)", path.read_text())[1])
            for key in ("cam0", "doffs", "baseline")
        )
        rig = stx.stereo.read_calibration(path)
        truth = stx.read(path.with_name("truth.png")) / np.float32(256)
        np.testing.assert_allclose(rig.depth(truth), focal * baseline / (truth + offset), rtol=1e-6)
        image = stx.read(path.with_name("left.png"))
        assert (np.array(rig.rectify(image, image)) == image).all()


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: re.sub(" (?=[^v])", "\t", text),
        lambda text: text.replace("\n", " \n\n"),
        str.rstrip,
    ],
    ids=["crlf", "cr", "bom", "tabs", "blank lines", "no last newline"],
)
def test_files_as_editors_save_them(tmp_path, resave):
    values = {"M1": K1, "D1": D14[None], "M2": K2, "D2": D14[None], "R": R, "T": T[None]}
    texts = [opencv_file(tmp_path / f"a.{it}", **values).read_text() for it in ("yml", "xml")]
    for text in (MIDDLEBURY, KITTI, *texts):
        clean, other = (
            stx.stereo.read_calibration(saved(tmp_path, it)) for it in (text, resave(text))
        )
        assert (clean.Q == other.Q).all()


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "empty"),
        ("hello", "no camera matrix"),
        ("a: [1,\nb: }", "line 2"),
        ("K:\n\trows: 3\n  cols: 3", "line 3.*not tabs"),
        ("<opencv_storage>\n<M1>", "line 2"),
        (MIDDLEBURY.encode("utf-16").decode("latin-1"), "UTF-16"),
        (MIDDLEBURY.replace("baseline=150", ""), "baseline is missing"),
        (MIDDLEBURY.replace("150", "150,5"), "'150,5'"),
        (MIDDLEBURY.replace("; 0 0 1]", "]"), "cam0 has 6 numbers"),
        (MIDDLEBURY.replace("700", "0"), "not a camera matrix"),
        (KITTI[:-20], "P3 has"),
        (ros_text(RIG.left_camera, "omni"), "'omni' is unknown"),
        (ros_text(RIG.left_camera).replace("distortion_coe", "coe"), "distortion_coefficients"),
    ],
    ids=range(13),
)
def test_a_broken_file_is_named_with_its_fault(tmp_path, text, named):
    with pytest.raises(OSError, match=f"calib.txt.*{named}"):
        stx.stereo.read_calibration(saved(tmp_path, text))
