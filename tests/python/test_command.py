import os
import re
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageCms

import subtexel as stx
from locations import COMMAND
from programs import help_of
from references import assert_same, noise

IMAGE = noise((30, 40, 3))
ORIENTATION, MAKE = 0x0112, 0x010F

pytestmark = pytest.mark.usefixtures("folder")


def run(line, status=0, **environment):
    done = subprocess.run(
        [COMMAND, *line.split()], env={**os.environ, **environment}, capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_photo_gets_pillows_bytes(photo, device):
    if device == "cuda" and not stx.info()["gpus"]:
        pytest.skip("this machine has no GPU")
    os.symlink(photo, "photo.jpg")
    run(f"resize photo.jpg out.png --width 0300 --filter lanczos --device {device}")
    with Image.open(photo) as original, Image.open("out.png") as result:
        assert_same(np.array(result), np.array(original.resize((300, 300), Image.LANCZOS)))


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--scale 0.5 --linear-light --threads 1", {"scale": 0.5, "linear_light": True}),
        ("--shorter-side 12 --no-antialias", {"shorter_side": 12, "antialias": False}),
        ("--height 90 --no-enlarge", {"height": 90, "enlarge": False}),
        ("--width 9 --crop 1,2,20,21", {"width": 9, "crop": (1, 2, 20, 21)}),
        ("--width 9 --box 1.5,2,20,21.25", {"width": 9, "box": (1.5, 2, 20, 21.25)}),
        ("--width 9 --match opencv", {"width": 9, "match": "opencv"}),
        (
            "--width 9 --height 20 --fit pad --fill 1,2,3",
            {"width": 9, "height": 20, "fit": "pad", "fill": (1, 2, 3)},
        ),
    ],
)
def test_options_are_pythons_keywords(flags, options):
    run(f"resize in.png out.png {flags}")
    assert_same(stx.read("out.png"), stx.resize(IMAGE, **options))


def test_rotate_and_warp():
    run("rotate in.png out.png --degrees -30 --expand --filter cubic --fill 1,2,3")
    assert_same(
        stx.read("out.png"), stx.rotate(IMAGE, -30, expand=True, filter="cubic", fill=(1, 2, 3))
    )
    run("warp in.png out.png --matrix -0.5,0,25,0,1,0 --width 20 --border wrap --antialias")
    matrix = [[-0.5, 0, 25], [0, 1, 0]]
    assert_same(
        stx.read("out.png"), stx.warp(IMAGE, matrix, width=20, border="wrap", antialias=True)
    )


def test_alpha_is_straight_and_lies_on_the_background():
    stx.write("logo.png", np.array([[[255, 255, 255, 255], [0, 0, 0, 0]]], np.uint8))
    run("resize logo.png out.png --width 1")
    assert stx.read("out.png").tolist() == [[[255, 255, 255, 128]]]
    run("resize logo.png out.jpg --width 1 --background black")
    assert stx.read("out.jpg").tolist() == [[[128, 128, 128]]]
    run("convert logo.png out.png --to rgb --background #010203")
    assert stx.read("out.png").tolist() == [[[255, 255, 255], [1, 2, 3]]]
    run("convert logo.png out.png --to gray")
    assert stx.read("out.png").tolist() == [[255, 255]]


def test_convert_changes_channels_and_depth():
    run("convert in.png out.png --to rgba --dtype uint16")
    assert_same(stx.read("out.png"), stx.convert(IMAGE, "rgb", "rgba", dtype="uint16"))
    pair = noise((3, 4, 2))
    stx.write("pair.png", pair)
    run("convert pair.png out.png --to rgba")
    assert_same(stx.read("out.png"), pair[..., [0, 0, 0, 1]])
    run("convert pair.png out.png")
    assert_same(stx.read("out.png"), pair)


def test_the_profile_stays_and_exif_goes_unless_kept():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif = Image.Exif()
    exif.update({ORIENTATION: 6, MAKE: "Maker"})
    Image.fromarray(IMAGE).save("phone.jpg", exif=exif, icc_profile=profile)
    for flag, tags in [("", {}), ("--keep-metadata", {ORIENTATION: 1, MAKE: "Maker"})]:
        run(f"resize phone.jpg out.jpg --width 15 {flag}")
        with Image.open("out.jpg") as result:
            assert (result.size, result.info["icc_profile"]) == ((15, 20), profile)
            assert dict(result.getexif()) == tags


def test_a_folder_is_mirrored_and_a_bad_file_does_not_stop_it(folder):
    os.makedirs("photos/trip")
    stx.write("photos/b.PNG", IMAGE)
    stx.write("photos/trip/c.jpg", IMAGE)
    (folder / "photos" / "a.jpg").write_text("not an image")
    (folder / "photos" / "notes.txt").write_text("text")
    said = run("resize photos small --width 8 --format png", status=1)
    assert "photos/a.jpg" in said
    assert "2 written, 1 failed" in said
    assert files_in(folder / "small") == ["b.png", "trip/c.png"]


def test_an_input_is_replaced_only_on_request():
    os.symlink("in.png", "link.png")
    for output in ("in.png", "./in.png", "link.png", "."):
        assert "--overwrite" in run(f"resize in.png {output} --width 8", status=2)
    assert_same(stx.read("in.png"), IMAGE)
    run("resize in.png in.png --width 8 --overwrite")
    assert stx.read("in.png").shape == (6, 8, 3)


def test_a_link_to_a_missing_file_is_followed():
    os.mkdir("store")
    os.symlink("new.png", "store/latest.png")
    os.symlink("store/latest.png", "out.png")
    run("convert in.png out.png")
    assert os.path.islink("out.png")
    assert_same(stx.read("store/new.png"), IMAGE)
    os.symlink("loop.png", "loop.png")
    assert "symbolic links" in run("convert in.png loop.png", status=1)


def test_two_inputs_never_share_an_output(folder):
    stx.write("in.jpg", IMAGE)
    assert "both be written" in run("convert in.png in.jpg out --format png", status=2)
    assert files_in(folder) == ["in.jpg", "in.png"]


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("", "no command"),
        ("shrink in.png out.png", "shrink"),
        ("resize in.png --width 8", "no output"),
        ("resize in.png out.png", "no size"),
        ("resize in.png out.png --width 0", "width=0"),
        ("resize in.png out.png --width wide", "wide"),
        ("resize in.png out.png --width 8 --filter bilinear", "bilinear"),
        ("resize in.png out.png --width 8 --fit cover", "both width and height"),
        ("resize in.png out.png --width 8 --crop 1,2,3", "1,2,3"),
        ("resize in.png out.png --width 8 --device tpu", "tpu"),
        ("resize in.png out.xyz --width 8", "out.xyz"),
        ("rotate in.png out.png", "--degrees"),
        ("warp in.png out.png --matrix 1,0,0,1", "6 or 9"),
        ("warp in.png out.png --matrix 0,0,0,0,0,0", "singular"),
        ("convert in.png out.jpg --background teal", "teal"),
        ("convert in.png out.jpg --quality 101", "101"),
        ("convert in.png out.png --to nv12", "no image file holds"),
    ],
)
def test_wrong_usage(folder, line, named):
    assert named in run(line, status=2)
    assert files_in(folder) == ["in.png"]


def numeric_flags(command):
    return re.findall(r"^  (--[\w-]+) (?:INT|FLOAT)", help_of(command), re.MULTILINE)


@pytest.mark.parametrize(
    "line",
    [
        "resize in.png out.png",
        "rotate in.png out.png --expand",
        "sobel in.png out.png",
        "stereo in.png in.png out.pfm",
    ],
)
def test_any_number_of_leading_zeros_changes_nothing(line):
    def outcome(flag, value):
        done = subprocess.run([COMMAND, *line.split(), flag, value], capture_output=True)
        return done.returncode, done.stderr

    flags = numeric_flags(line.split()[0])
    assert "--threads" in flags
    for flag in flags:
        for sign, last in (("", "0"), ("", "9"), ("-", "9")):
            assert outcome(flag, sign + "0" * 100_000 + last) == outcome(flag, sign + last), flag


@pytest.mark.parametrize(
    ("line", "status", "named"),
    [
        ("resize in.png out.png --width {zeros}", 2, "width=0"),
        ("resize in.png out.png --width 1{zeros}", 2, "--width"),
        ("resize in.png out.png --scale 1{zeros}", 2, "scale=inf"),
        ("resize in.png out.png --width 8 --crop {zeros}", 2, "give 4"),
        ("resize in.png out.png --width 8 --filter {zeros}", 2, "lanczos"),
        ("convert in.png out.png --background {zeros}", 2, "not a colour"),
        ("convert in.png out.png --{zeros}", 2, "not expected"),
        ("convert {zeros}.png out.png", 1, "too long"),
        ("convert {brackets} out.png", 2, "no path"),
        ("stereo in.png in.png out.pfm --calibration={brackets}", 2, "no path"),
    ],
)
def test_a_very_long_argument_gets_a_short_error(folder, line, status, named):
    said = run(line.format(zeros="0" * 100_000, brackets="[" * 50_000 + "]" * 50_000), status)
    assert named in said
    assert len(said) < 10_000
    assert files_in(folder) == ["in.png"]


def test_failures_name_the_file():
    assert "absent.png" in run("convert absent.png out.png", status=1)
    assert "in.png" in run("resize in.png out.png --width 8 --crop 0,0,99,99", status=1)
    os.symlink("/dev/full", "full.png")
    assert "full.png': No space left" in run("convert in.png full.png", status=1)


def test_cuda_is_never_replaced_by_the_cpu(folder):
    line = "resize in.png out.png --width 8 --device cuda"
    assert "GPU" in run(line, status=1, CUDA_VISIBLE_DEVICES="")
    assert files_in(folder) == ["in.png"]


def test_auto_does_not_start_cuda_for_a_photo(photo):
    def looks_for_the_driver(line):
        return "libcuda.so" in run(line, LD_DEBUG="libs")

    os.symlink(photo, "photo.jpg")
    assert not looks_for_the_driver("resize photo.jpg out.jpg --width 800")
    assert looks_for_the_driver("info") == stx.info()["built_with_cuda"]


@pytest.mark.parametrize("gpu", ["torch-cuda"], indirect=True)
@pytest.mark.parametrize("fault", ["none", "full", "no kernels"])
def test_auto_leaves_the_files_to_the_cpu_if_the_gpu_fails(gpu, fault):
    image = noise((2000, 2000, 3))
    os.mkdir("large")
    for index in range(8):
        stx.write(f"large/{index}.ppm", image)
    # With these, the driver takes neither the machine code nor the PTX.
    no_kernels = {"CUDA_FORCE_PTX_JIT": "1", "CUDA_DISABLE_PTX_JIT": "1", "CUDA_CACHE_DISABLE": "1"}
    ballast = []
    try:
        if fault == "full":  # A CUDA context needs more than the 64 MiB that stay free.
            free = gpu.torch.cuda.mem_get_info()[0]
            ballast.append(gpu.torch.empty(free - (64 << 20), dtype=gpu.torch.uint8, device="cuda"))
        line = "rotate large turned --degrees 10 --antialias --threads 2"
        said = run(line, **(no_kernels if fault == "no kernels" else {}))
    finally:
        ballast.clear()
        gpu.torch.cuda.empty_cache()
    assert said.count("warning: the GPU failed on 'large/") == (fault != "none")
    assert "8 written, 0 failed" in said
    expected = stx.rotate(image, 10, antialias=True)
    for index in range(8):
        assert_same(stx.read(f"turned/{index}.ppm"), expected)


def test_info_agrees_with_python():
    said = run("info")
    assert f"subtexel {stx.__version__}\n" in said
    assert said.count("GPU") == max(1, len(stx.info()["gpus"]))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("blur --sigma 2", lambda: stx.gaussian_blur(IMAGE, 2)),
        (
            "blur --sigma 2,1 --size 5,3 --border wrap",
            lambda: stx.gaussian_blur(IMAGE, (2, 1), size=(5, 3), border="wrap"),
        ),
        (
            "blur --box --size 4 --border constant --fill 1,2,3",
            lambda: stx.box_blur(IMAGE, 4, border="constant", fill=(1, 2, 3)),
        ),
        ("median --size 5", lambda: stx.median(IMAGE, 5)),
        ("erode --size 3,1", lambda: stx.erode(IMAGE, (3, 1))),
        ("dilate --size 4", lambda: stx.dilate(IMAGE, 4)),
        ("sobel", lambda: stx.sobel(IMAGE, dtype="uint8")),
        (
            "sobel --output y --size 5 --dtype uint16",
            lambda: stx.sobel(IMAGE, "y", size=5, dtype="uint16"),
        ),
        (
            "correlate --kernel -1,0,2;0,.5,0",
            lambda: stx.correlate(IMAGE, [[-1, 0, 2], [0, 0.5, 0]], dtype="uint8"),
        ),
        (
            "correlate --kernel 0,1,0,0",
            lambda: stx.correlate(IMAGE, [[0, 1], [0, 0]], dtype="uint8"),
        ),
        (
            "correlate --kernel 0,1,0,0 --size 4,1",
            lambda: stx.correlate(IMAGE, [[0, 1, 0, 0]], dtype="uint8"),
        ),
        ("correlate --kernel-y .5,.5", lambda: stx.correlate(IMAGE, [[0.5], [0.5]], dtype="uint8")),
    ],
)
def test_filters_are_those_of_python(line, expected):
    run(f"{line} in.png out.png")
    assert_same(stx.read("out.png"), expected())


def test_filters_respect_alpha():
    image = noise((9, 12, 4))
    stx.write("alpha.png", image)
    run("blur alpha.png out.png --sigma 1")
    assert_same(stx.read("out.png"), stx.gaussian_blur(image, 1, alpha="straight"))
    run("sobel alpha.png out.png")
    assert_same(
        stx.read("out.png"), np.dstack([stx.sobel(image[..., :3], dtype="uint8"), image[..., 3]])
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("blur", "--sigma is missing"),
        ("blur --sigma -1", "sigma=-1"),
        ("median", "--size is missing"),
        ("median --size 4", "odd"),
        ("erode --size 2.5", "whole numbers"),
        ("sobel --size 4", "3, 5 or 7"),
        ("sobel --dtype int16", "not offered"),
        ("correlate", "--kernel"),
        ("correlate --kernel 1,2;3", "different lengths"),
    ],
)
def test_bad_filters_are_wrong_usage(line, message):
    assert message in run(f"{line} in.png out.png", 2)
