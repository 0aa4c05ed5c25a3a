"""Each Python, C++ and shell example of the README and the docs runs, beside its files."""

import os
import re
import shlex
import subprocess

import numpy as np
import pytest

import subtexel as stx
from locations import BUILD, COMMAND, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CAMERA = """
image_width: 160
image_height: 120
camera_matrix: {{rows: 3, cols: 3, data: [200, 0, 80, 0, 200, 60, 0, 0, 1]}}
distortion_model: plumb_bob
distortion_coefficients: {{rows: 1, cols: 5, data: [-0.1, 0, 0, 0, 0]}}
rectification_matrix: {{rows: 3, cols: 3, data: [1, 0, 0, 0, 1, 0, 0, 0, 1]}}
projection_matrix: {{rows: 3, cols: 4, data: [200, 0, 80, {shift}, 0, 200, 60, 0, 0, 0, 1, 0]}}
"""


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [(page.name, block) for page in PAGES for block in pattern.findall(page.read_text())]


def commands():
    texts = [block for _, block in blocks("sh")]
    lines = "".join(texts).replace("\\\n", "").splitlines()
    return [line for line in lines if line.startswith("subtexel ")]


@pytest.fixture
def image(photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pixels = stx.read(photo)[600:720, 200:360].copy()
    os.mkdir("photos")
    stx.write("photos/first.jpg", pixels)
    for name in (
        "photo.jpg",
        "portrait.jpg",
        "logo.png",
        "page.png",
        "scan.png",
        "left.png",
        "right.png",
    ):
        stx.write(name, pixels)
    stx.write("raw.png", pixels[..., 1].astype(np.uint16) * 16)
    for name, shift in (("camera.yaml", 0), ("left.yaml", 0), ("right.yaml", -20)):
        (tmp_path / name).write_text(CAMERA.format(shift=shift))
    (tmp_path / "look.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n1 0.5 1\n")
    return pixels


@pytest.mark.parametrize(("page", "code"), blocks("python"), ids=lambda text: text.split()[0])
def test_a_python_example_runs(image, page, code):
    if "torchvision" in code:
        pytest.importorskip("torchvision", reason="torchvision is not installed")
    names = dict.fromkeys(("image", "page", "left", "right"), image)
    names |= {"stx": stx, "np": np, "homography": np.eye(3)}
    given = set(names) | {"__builtins__"}
    exec(compile(code, page, "exec"), names)
    assert set(names) - given


def test_the_cpp_examples_run(image):
    program = (ROOT / "tests" / "docs" / "examples.cpp").read_text()
    for page, code in blocks("cpp"):
        assert " ".join(code.split()) in " ".join(program.split()), page
    assert subprocess.check_output(BUILD / "tests" / "docs_examples").split() == [b"200", b"55"]


@pytest.mark.parametrize("line", commands())
def test_a_command_runs(image, line):
    done = subprocess.run([COMMAND, *shlex.split(line, comments=True)[1:]], capture_output=True)
    assert done.returncode == 0, done.stderr
