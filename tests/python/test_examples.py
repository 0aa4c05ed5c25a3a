import subprocess

import subtexel as stx
from locations import BUILD
from references import assert_same


def test_thumbnail(photo, tmp_path):
    subprocess.run([BUILD / "bin" / "thumbnail", photo, tmp_path / "small.png"], check=True)
    expected = stx.resize(stx.convert(stx.read(photo), "rgb", "rgba"), width=256, filter="area")
    assert_same(stx.read(tmp_path / "small.png"), expected)


def test_a_users_kernel_gets_samples_bits_with_fast_math(photo, tmp_path):
    command = [BUILD / "bin" / "swirl", photo, tmp_path / "swirl.jpg"]
    assert subprocess.check_output(command, text=True) == "sample() gives the same bits\n"
