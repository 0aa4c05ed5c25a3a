"""The commands of machine vision give what their Python functions do."""

import subprocess

import numpy as np
import pytest

import subtexel as stx
from locations import COMMAND
from references import assert_same, noise

RGB = stx.resize(noise((10, 14, 3)), scale=3)
GREY = stx.convert(RGB, "rgb", "gray")[..., 0]
MASK = stx.threshold(GREY, 140)
DEPTH = noise((30, 42), "uint16") // 16 * (noise((30, 42), seed=1) > 70)
IMAGES = {"rgb": RGB, "grey": GREY, "mask": MASK, "depth": DEPTH}
DISC = np.hypot(*(np.mgrid[:7, :7] - 3)) <= 3.5


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, image in IMAGES.items():
        stx.write(f"{name}.png", image)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not stx.info()["gpus"]:
        pytest.skip("this machine has no GPU")
    return request.param


def run(line, status=0):
    done = subprocess.run([COMMAND, *line.split()], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def clahe_of_lightness(image):
    lab = stx.convert(image, "rgb", "lab")
    lab[..., 0] = stx.clahe(lab[..., 0])
    return stx.convert(lab, "lab", "rgb")


CASES = {
    "threshold rgb": lambda it: stx.threshold(GREY, "otsu"),
    "threshold depth --level 2000 --invert": lambda it: stx.threshold(it, 2000, invert=True),
    "threshold grey --size 9,5 --offset -2": lambda it: stx.threshold_adaptive(it, (9, 5), -2),
    "clahe grey --clip 3 --tiles 3,2": lambda it: stx.clahe(it, clip=3, tiles=(3, 2)),
    "clahe rgb": clahe_of_lightness,
    "canny rgb --low 900 --high 3000 --size 5 --l2": lambda it: stx.canny(
        it, 900, 3000, size=5, l2=True
    ),
    "bilateral rgb --size 5 --sigma-color 40 --sigma-space 2": lambda it: stx.bilateral(
        it, 5, 40, 2
    ),
    "bilateral depth --size 3 --sigma-color 900 --sigma-space 2 --invalid 0": lambda it: (
        stx.bilateral(it, 3, 900, 2, invalid=0)
    ),
    "label mask --connectivity 4": lambda it: stx.label(it, connectivity=4).astype(np.uint16),
    "pyramid rgb --level 2": lambda it: stx.pyramid(it, 3)[2],
    "dilate grey --size 7 --disc": lambda it: stx.dilate(it, footprint=DISC),
    "erode rgb --footprint 0,1;1,1;1,0": lambda it: stx.erode(
        it, footprint=[[0, 1], [1, 1], [1, 0]]
    ),
    "median depth --size 3 --invalid 0": lambda it: stx.median(it, 3, invalid=0),
    "blur depth --sigma 1 --invalid 0": lambda it: stx.gaussian_blur(it, 1, invalid=0),
    "resize depth --width 9 --filter area --invalid 0": lambda it: stx.resize(
        it, width=9, filter="area", invalid=0
    ),
    "rotate depth --degrees 9 --invalid 4095": lambda it: stx.rotate(it, 9, invalid=4095),
    "convert depth --from bayer_rggb --bits 12 --demosaic malvar": lambda it: stx.convert(
        it, "bayer_rggb", "rgb", bits=12, demosaic="malvar"
    ),
    "convert grey --bits 12 --packing mipi": lambda it: stx.convert(
        it, "gray", "gray", bits=12, packing="mipi"
    ),
    "convert rgb --to hsv": lambda it: stx.convert(it, "rgb", "hsv"),
}


@pytest.mark.parametrize("line", CASES)
def test_a_command_is_its_function(line, device):
    command, name, *options = line.split()
    run(f"{command} {name}.png out.png {' '.join(options)} --device {device}")
    assert_same(stx.read("out.png"), CASES[line](IMAGES[name]))


def test_masks_are_made_of_what_is_seen_and_filters_keep_alpha():
    alpha = np.where(np.arange(42) < 20, 255, 0).astype(np.uint8) + 0 * GREY
    stx.write("clear.png", np.dstack([RGB, alpha]))
    run("threshold clear.png out.png --level 140")
    assert_same(stx.read("out.png"), MASK | ~alpha)
    run("clahe clear.png out.png")
    assert_same(stx.read("out.png"), np.dstack([clahe_of_lightness(RGB), alpha]))


def test_reports_are_csv(device):
    def table(line):
        head, *rows = run(f"{line} --device {device}").splitlines()
        return head, np.loadtxt(rows, delimiter=",")

    head, rows = table("histogram rgb.png --bins 5 --range 0,200")
    assert head == "bin,channel_0,channel_1,channel_2"
    assert rows[:, 1:].T.tolist() == stx.histogram(RGB, bins=5, range=(0, 200)).tolist()
    head, rows = table("regions mask.png")
    assert head == "label,area,left,top,right,bottom,x,y"
    np.testing.assert_allclose(
        rows[:, 1:], np.column_stack(stx.regions(stx.label(MASK))), atol=6e-4
    )


def test_more_regions_than_16_bits_hold_is_an_error(tmp_path):
    stx.write("dots.png", np.tile(np.uint8([[255, 0], [0, 0]]), (256, 256)))
    assert "65536 regions" in run("label dots.png out.png", 1)
    assert not (tmp_path / "out.png").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("threshold --level 5 --size 3", "leave one out"),
        ("threshold --level mean", "'mean', which is not a number"),
        ("threshold --offset 3", "give --size too"),
        ("canny --low 5", "--high is missing"),
        ("bilateral --size 4 --sigma-color 1 --sigma-space 1", "give odd sides"),
        ("clahe --tiles 0", "--tiles has 0"),
        ("pyramid --level 25", "give 0 to 24"),
        ("erode --footprint 1,1;1", "different lengths"),
        ("resize --width 9 --invalid 0", "use area, linear"),
        ("convert --packing mipi", "--bits 10 or --bits 12"),
        ("convert --from nv12", "no image file holds"),
    ],
)
def test_wrong_usage_names_the_remedy(line, message):
    assert message in run(f"{line} grey.png out.png", 2)
