import re
import subprocess
import sys

import numpy as np
import pytest

import subtexel as stx
from locations import BUILD, ROOT
from references import assert_same, noise


def test_thumbnail(photo, tmp_path):
    subprocess.run([BUILD / "bin" / "thumbnail", photo, tmp_path / "small.png"], check=True)
    expected = stx.resize(stx.convert(stx.read(photo), "rgb", "rgba"), width=256, filter="area")
    assert_same(stx.read(tmp_path / "small.png"), expected)


def test_a_users_kernel_gets_samples_bits_with_fast_math(photo, tmp_path):
    command = [BUILD / "bin" / "swirl", photo, tmp_path / "swirl.jpg"]
    assert subprocess.check_output(command, text=True) == "sample() gives the same bits\n"


def test_count_parts_finds_each_washer(place):
    line = [sys.executable, ROOT / "examples/count_parts.py", "--device"]
    text = subprocess.check_output([*line, "cuda" if place.on_gpu else "cpu"], text=True)
    found = np.array(re.findall(r"(\d+) pixels at \((.*), (.*)\)", text), float)
    found = found[np.lexsort([found[:, 1], found[:, 2] // 240])]
    radii = np.array([44, 30, 52, 36, 48, 26])
    np.testing.assert_allclose(found[:, 0], 0.84 * np.pi * radii**2, rtol=0.06)
    centres = [(x, y) for y in (130, 350) for x in (120, 320, 520)]
    np.testing.assert_allclose(found[:, 1:], centres, atol=0.5)


def test_training_passes_over_a_bad_file(tmp_path):
    pytest.importorskip("torchvision", reason="torchvision is not installed")
    for index, name in enumerate(["cat/a.jpg", "cat/b.png", "dog/c.jpg", "dog/d.jpg"]):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        stx.write(tmp_path / name, noise((40, 50, 1 + index % 2 * 2), seed=index))
    (tmp_path / "dog/cut.jpg").write_bytes(b"\xff\xd8")
    line = [sys.executable, ROOT / "examples/train.py", tmp_path, "--side", "32", "--epochs", "2"]
    done = subprocess.run(line, capture_output=True, text=True)
    assert "epoch 2: the loss is" in done.stdout, done.stderr
    assert "nan" not in done.stdout
    assert done.stderr.count("passed over") == 2
