"""Folder jobs that decode, process and encode on a GPU write the CPU's files."""

import subprocess

import numpy as np
import pytest
from PIL import Image

import subtexel as stx
from locations import BUILD, COMMAND
from references import noise, saved

PHOTO = np.array(Image.fromarray(noise((9, 12, 3))).resize((120, 90), Image.BICUBIC))
TURNED = Image.Exif()
TURNED[0x0112] = 6
FILES = {
    "plain.jpg": saved(PHOTO, "JPEG"),
    "grey.jpg": saved(PHOTO[..., 0], "JPEG"),
    "deep/turned.jpg": saved(PHOTO[:70], "JPEG", subsampling=1, exif=TURNED),
    "progressive.jpg": saved(PHOTO, "JPEG", progressive=True),
    "logo.png": saved(noise((30, 30, 4)), "PNG"),
    "cut.jpg": saved(PHOTO, "JPEG")[:-400],
}


@pytest.fixture(params=["emulated", "cuda"])
def on_gpu(request):
    if request.param == "cuda":
        if not stx.info()["gpus"]:
            pytest.skip("this machine has no GPU")
        return COMMAND
    if not (command := BUILD / "tests" / "subtexel_on_emulator").exists():
        pytest.skip("the emulator is not built")
    return command


def job(command, folder, line, device):
    """What the command says, and the files that it leaves."""
    for name, file in FILES.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_bytes(file)
    (folder / "look.cube").write_text("LUT_1D_SIZE 2\n1 0 0\n0 1 0.5\n")
    arguments = [command, *line.split(), "--device", device, "--threads", "1"]
    done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    files = {it.relative_to(folder): it.read_bytes() for it in folder.rglob("*") if it.is_file()}
    return done.stderr, files


@pytest.mark.parametrize(
    "line",
    [
        "resize in out --width 40 --filter lanczos --keep-metadata",
        "resize in out --shorter-side 12 --draft --quality 70 --subsampling 4:2:2",
        "resize in in --scale 0.5 --overwrite",
        "rotate in out --degrees 20 --expand --format png",
        "convert in out --to gray --format jpeg",
        "lut in out --lut look.cube",
    ],
)
def test_the_files_and_messages_are_the_cpus(on_gpu, tmp_path, line):
    said, files = job(on_gpu, tmp_path / "gpu", line, "cuda")
    assert "5 written, 1 failed" in said
    assert "cut.jpg': the JPEG data is cut short" in said
    assert (said, files) == job(COMMAND, tmp_path / "cpu", line, "cpu")


def test_subsampling_is_that_of_write(tmp_path):
    stx.write(tmp_path / "in.png", PHOTO)
    line = "convert in.png out.jpg --subsampling 4:2:0"
    subprocess.run([COMMAND, *line.split()], cwd=tmp_path, check=True)
    assert (tmp_path / "out.jpg").read_bytes() == stx.encode(PHOTO, "jpeg", subsampling="4:2:0")
