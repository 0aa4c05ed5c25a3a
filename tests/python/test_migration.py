"""Each line of docs/migration.md, against the call that it replaces."""

import re
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps

import subtexel as stx
from locations import ROOT
from references import assert_within

SECTIONS = re.split(r"^## ", (ROOT / "docs/migration.md").read_text(), flags=re.MULTILINE)[1:]
LINES = {
    section.split()[0]: re.findall(r"^\| `(.+?)` \| `(.+?)` \| (\d+)", section, re.MULTILINE)
    for section in SECTIONS
}
# The benchmark's rows that call these functions.
NPP_ROWS = {
    "nppiSwapChannels_8u_C3C4R": "rgb_to_rgba",
    "nppiNV12ToRGB_709CSC_8u_P2C3R": "nv12_to_rgb",
    "nppiResize_8u_C3R, NPPI_INTER_SUPER": "area_rgb",
    "nppiResize_8u_C3R, NPPI_INTER_LINEAR": "linear_plain",
    "nppiRemap_8u_C3R, NPPI_INTER_LINEAR": "remap_rgb",
    "nppiFilterSobelVertBorder_8u16s_C1R": "sobel_x",
    "nppiFilterGaussAdvancedBorder_8u_C3R": "gaussian_rgb",
    "nppiFilterBoxBorder_8u_C1R": "box_31",
    "nppiFilterMedianBorder_8u_C1R": "median_5",
}


@pytest.fixture(scope="module")
def picture(photo):
    return stx.read(photo)[500:800, 100:500].copy()


@pytest.mark.parametrize(
    ("library", "theirs", "ours", "bound"),
    [(name, *line) for name in ("Pillow", "OpenCV", "torchvision") for line in LINES[name]],
)
def test_a_line_is_within_its_bound(picture, library, theirs, ours, bound):
    names = {"a": picture, "grey": picture[..., 0].copy(), "im": Image.fromarray(picture)}
    names |= {"stx": stx, "np": np, "cv2": cv2}
    names |= {"Image": Image, "ImageFilter": ImageFilter, "ImageOps": ImageOps}
    if library == "torchvision":
        v2 = pytest.importorskip("torchvision.transforms.v2", reason="torchvision is not installed")
        names |= {"T": sys.modules["torchvision.transforms"], "F": v2.functional}
        names["t"] = v2.functional.pil_to_tensor(names["im"])
    assert_within(np.asarray(eval(ours, names)), np.asarray(eval(theirs, names)), int(bound))


@pytest.mark.parametrize(("function", "ours", "bound"), LINES["NPP"])
def test_npp_is_within_its_bound(picture, monkeypatch, function, ours, bound):
    torch = pytest.importorskip("torch", reason="torch is not installed")
    if not torch.cuda.is_available():
        pytest.skip("torch finds no GPU")
    monkeypatch.syspath_prepend(ROOT)
    from bench import gpu, inputs, npp
    from bench.rows import ROWS

    row = next(row for row in ROWS if row.name == NPP_ROWS[function])
    small = tuple(side * 320 // row.source[0] for side in row.target)
    row = replace(row, source=(320, 180), target=small)
    source, theirs = row.buffers(gpu.noise)[0]
    rows, columns, channels = source.shape
    pixels = picture[:rows, :columns, :channels]
    source.copy_(torch.from_numpy(pixels.clip(16, 235)))
    work = npp.OPERATIONS[row.operation](row, source, theirs)
    if work is None:
        pytest.skip("NPP is not installed")
    work()
    names = {"stx": stx, "a": source, "grey": source, "w": small[0], "h": small[1]}
    result = eval(ours, names | {"points": inputs.radial_map(row.source)})
    assert_within(result.cpu().numpy(), theirs.cpu().numpy(), int(bound))
