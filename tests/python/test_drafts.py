"""JPEGs that are decoded at a reduced size."""

import io
import sys

import numpy as np
import pytest
from PIL import Image

import subtexel as stx
from locations import ROOT
from references import assert_same, assert_within, noise
from test_command import run
from test_files import ORIENTATION, exif_with, saved

sys.path.append(str(ROOT / "tests" / "fuzz"))

from handmade import lossless_jpeg

# Both sides end in one pixel of a block, and the slopes show a shift of one reduced pixel.
Y, X = np.mgrid[:481, :801]
WAVES = np.uint8(128 + 60 * np.sin(X / 25) + 60 * np.sin(Y / 25))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize(
    ("draft", "shape"), [(1, (9, 13)), (8, (9, 13)), (9, (17, 25)), (32, (33, 50)), (33, (65, 99))]
)
def test_a_draft_is_pillows(draft, shape, progressive):
    file = saved(noise((65, 99, 3)), "JPEG", progressive=progressive)
    image = Image.open(io.BytesIO(file))
    image.draft("RGB", (draft, draft))
    assert image.size[::-1] == shape
    assert_same(stx.read(file, draft=draft), np.array(image))


def test_inks_are_drafted():
    file = io.BytesIO()
    Image.new("CMYK", (99, 65), (255, 0, 255, 0)).save(file, "JPEG")
    assert_within(stx.read(file.getvalue(), draft=8), np.full((9, 13, 3), (0, 255, 0)), 1)


@pytest.mark.parametrize("draft", [None, 1, 16, 32])
def test_a_lossless_jpeg_is_read_whole(draft):
    image = noise((65, 99))
    try:
        found = stx.read(lossless_jpeg(image), draft=draft)
    except OSError as error:
        if "SOF type 0xc3" not in str(error):
            raise
        pytest.skip("libjpeg-turbo reads lossless files only from version 3 on")
    assert_same(found, image)


def test_other_formats_are_read_whole():
    assert_same(stx.read(saved(WAVES, "PNG"), draft=8), WAVES)


def test_the_limit_is_on_the_whole_image_and_a_draft_is_positive():
    file = saved(WAVES, "JPEG")
    with pytest.raises(OSError, match="801x481"):
        stx.read(file, draft=8, max_pixels=10000)
    with pytest.raises(ValueError, match="draft=0"):
        stx.read(file, draft=0)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    "size",
    [
        "--shorter-side 29",
        "--scale 0.1",
        "--width 40 --height 41 --fit contain --no-enlarge",
        "--width 25 --height 25 --fit cover",
        "--width 25 --height 25 --fit pad",
        "--width 20 --height 90",
        "--width 20 --box 10.5,50,400,481",
    ],
)
def test_the_command_keeps_the_geometry(folder, size, orientation):
    exif = exif_with({ORIENTATION: orientation})
    (folder / "a.jpg").write_bytes(saved(WAVES, "JPEG", quality=98, exif=exif))
    run(f"resize a.jpg whole.png {size}")
    run(f"resize a.jpg draft.png {size} --draft")
    draft, whole = stx.read("draft.png"), stx.read("whole.png")
    # Ignoring the part pixel would move the picture by up to 7 pixels, which is 17 levels an axis.
    # At the very edge it still weighs as a whole one.
    assert_within(draft, whole, 8)
    assert 0 < abs(draft - whole.astype(float)).mean() < 1


def test_a_mild_shrink_has_no_draft(folder):
    (folder / "a.jpg").write_bytes(saved(WAVES, "JPEG"))
    run("resize a.jpg b.png --scale 0.26 --draft")
    assert_same(stx.read("b.png"), stx.resize(stx.read("a.jpg"), scale=0.26))
    assert "'a.jpg': resize: box" in run("resize a.jpg b.png --width 9 --box 0,0,900,9 --draft", 1)


@pytest.mark.parametrize(
    "flag",
    ["--crop 0,0,9,9", "--linear-light", "--match pillow", "--no-antialias", "--filter nearest"],
)
def test_options_that_a_draft_would_defeat(flag):
    assert flag.split()[0] in run(f"resize a.jpg b.png --width 9 --draft {flag}", status=2)
