import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import subtexel as stx
from references import assert_same, noise
from test_calibration import MIDDLEBURY, RIG, ros_text
from test_calibration_formats import KALIBR, ZED
from test_command import files_in, run

LEFT = noise((480, 640, 3))
RIGHT = np.vstack([LEFT[:100], np.roll(LEFT[100:], -9, axis=1)])
RIGHT[300:, 300:] = 0


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stx.write("l.png", LEFT)
    stx.write("r.png", RIGHT)
    Path("calib.txt").write_text(MIDDLEBURY)
    return tmp_path


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_every_output(device):
    if device == "cuda" and not stx.info()["gpus"]:
        pytest.skip("this machine has no GPU")
    printed = run(
        f"stereo l.png r.png d.pfm --num-disparities 16 --calibration calib.txt "
        f"--preview p.png --cloud c.ply --depth z.tiff --confidence s.png --device {device}"
    )
    expected, confidence = stx.stereo.match(LEFT, RIGHT, num_disparities=16, confidence=True)
    assert_same(stx.read("s.png"), confidence)
    np.testing.assert_array_equal(
        stx.read("z.tiff"), stx.stereo.read_calibration("calib.txt").depth(expected)
    )
    known = np.isfinite(expected)
    assert 0.5 < known.mean() < 1
    assert printed == f"{known.mean():.1%} of the pixels are known\n"
    assert_same(cv2.imread("d.pfm", cv2.IMREAD_UNCHANGED), np.where(known, expected, np.inf))
    assert (stx.read("p.png").any(axis=2) == known).all()
    header, body = Path("c.ply").read_bytes().split(b"end_header\n", 1)
    assert f"element vertex {known.sum()}\n" in header.decode()
    cloud = np.frombuffer(body, [("point", "<f4", 3), ("colour", "u1", 3)])
    assert (
        cloud["point"] == stx.stereo.read_calibration("calib.txt").points(expected)[known]
    ).all()
    assert (cloud["colour"] == LEFT[known]).all()


def test_kittis_png_keeps_a_valid_zero():
    run("stereo l.png r.png d.png --num-disparities 16 --method bm --no-subpixel --no-lr-check")
    expected = stx.stereo.match(
        LEFT, RIGHT, num_disparities=16, method="bm", subpixel=False, max_lr_difference=None
    )
    assert_same(stx.read("d.png"), np.nan_to_num(np.maximum(expected * 256, 1)).astype(np.uint16))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_raw_euroc_pair_becomes_a_cloud(public_data, device):
    if device == "cuda" and not stx.info()["gpus"]:
        pytest.skip("this machine has no GPU")
    for path in (public_data / "formats" / "calibration").glob("euroc_*"):
        shutil.copy(path, ".")
    printed = run(
        "stereo euroc_left.png euroc_right.png d.pfm --calibration euroc_cam0.yaml euroc_cam1.yaml "
        f"--alpha 1 --fill-holes --cloud c.ply --depth z.png --rectified both --device {device}"
    )
    assert "rows" not in printed
    rig = stx.stereo.read_calibration("euroc_cam0.yaml", "euroc_cam1.yaml", alpha=1)
    raw = [stx.read(f"euroc_{it}.png") for it in ("left", "right")]
    assert_same(stx.read("both/right.png"), rig.rectify(*raw)[1])
    points = np.frombuffer(Path("c.ply").read_bytes().split(b"end_header\n")[1], "(3,)<f4, (3,)u1")[
        "f0"
    ]
    pixels = rig.left_camera.project(points @ rig.left_camera.R)
    assert len(pixels) > 150_000
    assert (np.abs(pixels - [375.5, 239.5]) < [375.6, 239.6]).all()
    millimetres = np.nan_to_num(np.rint(1000 * rig.depth(rig.match(*raw, fill_holes=True))))
    assert_same(stx.read("z.png"), np.where(millimetres < 65536, millimetres, 0).astype(np.uint16))


def test_folders_of_pairs(folder):
    for name in ("L/a.png", "L/deep/left_7.png", "L/lone.png", "L/odd.png"):
        Path(name).parent.mkdir(exist_ok=True)
        stx.write(name, LEFT[100:160])
    for name, rows in (("R/a.png", 160), ("R/deep/right_7.png", 160), ("R/odd.png", 150)):
        Path(name).parent.mkdir(exist_ok=True)
        stx.write(name, RIGHT[100:rows])
    printed = run("stereo L R out --num-disparities 16 --preview seen --format png", 1)
    assert "'L/lone.png' has no image" in printed
    assert "'L/odd.png': match: the left image is 640x60" in printed
    assert "2 written, 1 failed, 1 without a partner" in printed
    assert files_in(folder / "out") == files_in(folder / "seen") == ["a.png", "deep/left_7.png"]
    assert np.median(stx.read("out/deep/left_7.png")) == 9 * 256
    assert "would replace" in run("stereo L R R --format png", 2)
    assert "names a file" in run("stereo L R out --preview p.png", 2)


def test_a_zeds_frames_pick_their_calibration():
    frame = noise((720, 2560))
    Path("frames").mkdir()
    stx.write("frames/1.png", frame)
    Path("zed.conf").write_text(ZED)
    run(
        "stereo frames out --side-by-side --num-disparities 8 --calibration zed.conf "
        "--rectified flat"
    )
    rig = stx.stereo.read_calibration("zed.conf", size=(1280, 720))
    assert_same(stx.read("flat/right/1.png"), rig.rectify(*np.hsplit(frame, 2))[1])
    expected = rig.match(*np.hsplit(frame, 2), num_disparities=8)
    assert_same(stx.read("out/1.pfm"), np.nan_to_num(expected, nan=np.inf))


def test_a_faulty_rig_gives_a_warning():
    assert "probably swapped" in run("stereo r.png l.png d.pfm --num-disparities 16")
    stx.write("low.png", np.roll(RIGHT, 2, axis=0))
    assert "2.00 rows lower" in run("stereo l.png low.png d.pfm --num-disparities 16")
    for offset in ("auto", "2"):
        assert "warning" not in run(
            f"stereo l.png low.png d.pfm --num-disparities 16 --row-offset {offset}"
        )
        assert np.median(stx.read("d.pfm")[110:290]) == 9
    Path("rig.yaml").write_text(KALIBR.replace("distortion_model", "unread"))
    line = "stereo l.png r.png d.pfm --num-disparities 16 --calibration rig.yaml"
    assert "subtexel: warning: 'rig.yaml': four" in run(line)
    assert "four" not in run(f"{line} --model fisheye")


def test_a_mask():
    stx.write("m.png", LEFT[..., 0] // 128)
    run("stereo l.png r.png d.pfm --num-disparities 16 --mask m.png --fill-holes")
    assert_same(np.isfinite(stx.read("d.pfm")), LEFT[..., 0] > 127)


def test_undistort_takes_either_camera():
    Path("rig.yaml").write_text(KALIBR)
    for options, camera in (("--calibration rig.yaml --camera right", 1), ("--camera rig.yaml", 0)):
        run(f"undistort l.png out.png {options}")
        assert_same(stx.read("out.png"), stx.read_camera("rig.yaml", camera=camera).undistort(LEFT))
    assert "--calibration is missing" in run("undistort l.png out.png --camera right", 2)


def test_undistort():
    Path("camera.yaml").write_text(ros_text(RIG.left_camera))
    run("undistort l.png out.png --calibration camera.yaml --filter cubic")
    assert_same(stx.read("out.png"), RIG.left_camera.undistort(LEFT, filter="cubic"))


@pytest.mark.parametrize(
    ("line", "status", "named"),
    [
        ("l.png d.pfm", 2, "LEFT RIGHT OUT"),
        ("l.png r.png d.jpg", 2, "cannot hold"),
        ("l.png r.png d.png --min-disparity -4", 2, "0 to 255"),
        ("l.png r.png d.pfm --window 4", 2, "window=4"),
        ("l.png r.png d.pfm --cloud c.ply", 2, "--calibration"),
        ("l.png r.png d.pfm --depth z.pfm", 2, "--calibration"),
        ("l.png r.png d.pfm --depth z.jpg --calibration calib.txt", 2, "cannot hold depths"),
        ("l.png r.png d.pfm --row-offset guess", 2, "--row-offset"),
        ("l.png r.png d.pfm --side-by-side", 2, "FRAME OUT"),
        ("l.png . out", 2, "two files or two folders"),
        ("l.png r.png r.png", 2, "would replace"),
        ("l.png r.png d.png --preview ./d.png", 2, "would replace"),
        ("l.png absent.png d.pfm", 1, "absent.png"),
        ("l.png r.png d.pfm --calibration r.png", 1, "r.png"),
    ],
)
def test_a_refusal_writes_nothing(folder, line, status, named):
    assert named in run(f"stereo {line}", status)
    assert files_in(folder) == ["calib.txt", "l.png", "r.png"]


@pytest.mark.parametrize("shape", [(5, 7), (5, 7, 3)])
def test_pfm_holds_floats(shape):
    image = noise(shape, "float32") * 1000 - 500
    stx.write("a.pfm", image)
    assert_same(stx.read("a.pfm"), image)
    assert_same(
        cv2.imread("a.pfm", cv2.IMREAD_UNCHANGED), image[..., ::-1] if len(shape) == 3 else image
    )
    with pytest.raises(OSError, match="cut short"):
        stx.read(Path("a.pfm").read_bytes()[:-1])


def test_pfm_in_both_byte_orders(public_data):
    for name in ("hopper.pfm", "hopper_be.pfm"):
        path = public_data / "formats" / "pnm" / name
        with Image.open(path) as expected:
            assert_same(stx.read(path), np.array(expected))
