from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import subtexel as stx
from references import assert_same, noise
from test_calibration import MIDDLEBURY, RIG, ros_text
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
    run(
        f"stereo l.png r.png d.pfm --num-disparities 16 --calibration calib.txt "
        f"--preview p.png --cloud c.ply --device {device}"
    )
    expected = stx.stereo.match(LEFT, RIGHT, num_disparities=16)
    known = np.isfinite(expected)
    assert 0.5 < known.mean() < 1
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
