import subprocess

import subtexel as stx
from locations import BUILD
from references import assert_same


def test_thumbnail(photo, tmp_path):
    subprocess.run([BUILD / "bin" / "thumbnail", photo, tmp_path / "small.png"], check=True)
    expected = stx.resize(stx.convert(stx.read(photo), "rgb", "rgba"), width=256, filter="area")
    assert_same(stx.read(tmp_path / "small.png"), expected)
