import os
import pty
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

import subtexel as stx
from locations import COMMAND
from references import assert_same, noise, saved
from test_command import files_in, run
from test_heif import heic

IMAGES = noise((12, 300, 400, 3))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("in")
    for index, image in enumerate(IMAGES):
        stx.write(f"in/{index:02}.{['tif', 'ppm', 'png'][index % 3]}", image)
    return tmp_path


def test_workers_give_each_file_its_own_result(folder):
    (folder / "in" / "bad\x1b[2J.webp").write_bytes(b"RIFF")
    said = run("resize in out --width 50 --format webp --quality 100 --threads 5", status=1)
    assert "bad?[2J.webp" in said
    assert "12 written, 1 failed" in said
    for index, image in enumerate(IMAGES):
        assert_same(stx.read(f"out/{index:02}.webp"), stx.resize(image, width=50))


def test_skip_existing(folder):
    run("resize in/00.tif out/ --width 5")
    assert "11 written, 0 failed" in run("resize in out --width 9 --skip-existing")
    assert stx.read_metadata("out/00.tif").width == 5
    assert "12 there already" in run("resize in out --width 9 --skip-existing")


def test_only_a_terminal_gets_a_bar():
    assert "12/12" not in run("resize in out --width 9")
    screen, terminal = pty.openpty()
    subprocess.run([COMMAND, "resize", "in", "out", "--width", "9"], stderr=terminal, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown:
        assert b"=] 12/12" in shown.read(4096)


def test_an_interrupt_leaves_only_whole_files(folder):
    job = subprocess.Popen(
        [COMMAND, "resize", "in", "out", "--scale", "5", "--format", "png", "--threads", "2"]
    )
    while job.poll() is None and not (folder / "out").exists():
        time.sleep(0.001)
    job.send_signal(signal.SIGTERM)
    assert job.wait() == -signal.SIGTERM
    written = files_in(folder / "out")
    assert len(written) < len(IMAGES)
    assert all(stx.read(folder / "out" / name).shape == (1500, 2000, 3) for name in written)


def test_an_original_in_the_output_folder_is_not_replaced(folder):
    os.mkdir("in/small")
    stx.write("in/small/02.png", IMAGES[5])
    said = run("resize in in/small --width 9", status=2)
    assert "would replace 'in/small/02.png'" in said
    assert files_in(folder / "in" / "small") == ["02.png"]
    assert "11 written" in run("resize in in/small --width 9 --skip-existing")
    assert_same(stx.read("in/small/02.png"), IMAGES[5])
    assert "12 written" in run("resize in in/small --width 9 --overwrite")


def test_every_file_of_a_mixed_folder_is_accounted_for(folder):
    image, jpeg = IMAGES[0, :64, :64], saved(IMAGES[0], "JPEG")
    files = {"a.HEIC": heic(image), "b.avif": saved(image, "AVIF"), "c.bmp": saved(image, "BMP")}
    files |= {"d.mpo": jpeg, "e": jpeg, "f.2024": jpeg, "g.gif": saved(image, "GIF")}
    files |= {
        "IMG.heic": heic(image),
        "IMG.JPG": jpeg,
        "deep.png": saved(image[..., 0] * np.uint16(257), "PNG"),
    }
    files |= {"layers.psd": b"8BPS\0\1", "new.jxl": b"\xff\x0a", ".DS_Store": b""}
    files |= {"notes": b"P1 is the first", "BMW.txt": b"BMW" * 9, "a.wav": b"RIFF\0\0\0\0WAVE"}
    os.mkdir("mixed")
    for name, file in files.items():
        (folder / "mixed" / name).write_bytes(file)
    os.mkfifo("mixed/pipe.jpg")
    said = run("resize mixed out --width 9", status=1)
    assert "layers.psd': Photoshop files cannot be read" in said
    assert "new.jxl" in said
    assert said.endswith(": 10 written, 2 failed, 4 passed over as not images, 1 hidden\n")
    assert files_in(folder / "out") == [
        *("IMG.JPG", "IMG.heic.jpg", "a.jpg", "b.avif", "c.png", "d.jpg", "deep.png", "e.jpg"),
        *("f.2024.jpg", "g.png"),
    ]
    said = run("resize mixed webp --width 9 --format webp", status=1)
    assert "warning: 'mixed/deep.png' to 'webp/deep.webp': its 16 bits" in said
    assert said.endswith(
        ": 10 written, 2 failed, 4 passed over as not images, 1 hidden, 1 warning\n"
    )


def test_a_name_that_we_choose_replaces_no_neighbour(folder):
    (folder / "in" / "02.bmp").write_bytes(saved(IMAGES[0], "BMP"))
    run("resize in/02.bmp in --width 9")
    assert_same(stx.read("in/02.png"), IMAGES[2])
    assert stx.read_metadata("in/02.bmp.png").width == 9


def test_a_linked_folder_is_followed_once(folder):
    os.makedirs("tree/real")
    stx.write("tree/real/a.png", IMAGES[0])
    for name, target in {"again": "real", "loop": ".", "more": "../in", "twice": "../in"}.items():
        os.symlink(target, f"tree/{name}")
    assert "13 written, 0 failed" in run("resize tree out --width 9")
    assert sorted(os.listdir("out")) == ["more", "real"]


@pytest.fixture
def as_another_user():
    """A folder with the images and the command, and a way to run that without root's rights."""
    with tempfile.TemporaryDirectory() as name:
        shutil.copytree("in", f"{name}/in")
        shutil.copy(COMMAND, name)
        os.chmod(name, 0o777)
        user = {"user": 65534} if os.geteuid() == 0 else {}

        def call(line):
            arguments = ["./subtexel", *line.split()]
            return subprocess.run(arguments, cwd=name, capture_output=True, text=True, **user)

        yield Path(name), call


def test_an_unreadable_folder_is_named_and_the_rest_go_on(as_another_user):
    place, call = as_another_user
    (place / "in" / "private").mkdir(0)
    done = call("resize in out --width 9")
    assert "cannot read the folder 'in/private': Permission denied" in done.stderr
    assert (done.returncode, len(files_in(place / "out"))) == (1, 12)
    assert "12 written, 1 failed" in done.stderr


@pytest.mark.parametrize(
    "ending", ["2>&1 | head -1", "2>&1 | true", "2>&-", ">&- 2>&- <&-", "2>/dev/full"]
)
def test_the_job_finishes_though_nobody_listens(folder, ending):
    for index in range(12):
        (folder / "in" / f"{index:02}.jpg").write_text("not an image")
    subprocess.run(
        f"{COMMAND} resize in out --width 50 --threads 2 {ending}", shell=True, check=False
    )
    assert len(files_in(folder / "out")) == 12
    for name in files_in(folder / "out"):
        assert b"subtexel" not in (folder / "out" / name).read_bytes()


def test_a_missing_folder_is_named():
    assert "cannot read 'photos': No such file" in run("resize photos thumbs --width 9", status=1)
