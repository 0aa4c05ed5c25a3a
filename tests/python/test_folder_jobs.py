import os
import pty
import signal
import subprocess
import time

import pytest

import subtexel as stx
from locations import COMMAND
from references import assert_same, noise
from test_command import files_in, run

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
