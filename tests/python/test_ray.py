import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec

import numpy as np
import pytest

import subtexel as stx
from locations import ROOT
from references import assert_same, noise

ISOLATED = ["unshare", "--net", "--map-root-user"]
IMAGES = {
    "a.png": noise((30, 40, 3)),
    "sub folder/é.TIF": noise((50, 20), "uint16"),
    "sub folder/logo.png": noise((33, 33, 4)),
}


def run_example(folder, gpus, python_path):
    if not (find_spec("ray") and shutil.which("ip")):
        pytest.skip("Ray or iproute2 is not installed")
    if subprocess.run([*ISOLATED, "true"]).returncode != 0:
        pytest.skip("Ray runs only in a network namespace, which this user cannot make")
    scripts = [ROOT / "tests/python/private_ray.py", str(gpus), ROOT / "examples/ray_resize.py"]
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("RAY_", "TPU_", "OTEL_")) and not name.lower().endswith("_proxy")
    }
    # Ray's sockets lie in it, and pytest's folders are too long for a socket's name.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        return subprocess.run(
            [*ISOLATED, sys.executable, *scripts, folder / "in", folder / "out", "--width", "16"],
            env={**inherited, "HOME": home, "PYTHONPATH": python_path},
            capture_output=True,
            text=True,
            timeout=600,
        )


@pytest.mark.parametrize("workers", ["cpu", "stand-in gpu", "cuda"])
def test_a_folder_is_resized_and_a_corrupt_file_reported(tmp_path, workers):
    if workers == "cuda" and not (stx.info()["gpus"] and find_spec("cupy")):
        pytest.skip("there is no GPU, or no CuPy")
    if workers == "stand-in gpu":
        (tmp_path / "cupy.py").write_text("from numpy import asarray, asarray as asnumpy")
    (tmp_path / "in" / "sub folder").mkdir(parents=True)
    for name, image in IMAGES.items():
        stx.write(tmp_path / "in" / name, image)
    (tmp_path / "in" / "cut.png").write_bytes((tmp_path / "in" / "a.png").read_bytes()[:900])

    path = os.pathsep.join([str(tmp_path), os.environ["PYTHONPATH"]])
    done = run_example(tmp_path, int(workers != "cpu"), path)

    on_gpus = 0 if workers == "cpu" else 3
    assert f"{3 - on_gpus} written on CPUs, {on_gpus} on GPUs, 1 failed" in done.stdout, done.stderr
    assert done.returncode == 1
    assert "cut.png: cannot read the bytes: the PNG data is cut short" in done.stderr
    assert not (tmp_path / "out" / "cut.png").exists()
    for name, image in IMAGES.items():
        alpha = "straight" if np.atleast_3d(image).shape[2] == 4 else "none"
        assert_same(stx.read(tmp_path / "out" / name), stx.resize(image, width=16, alpha=alpha))
    assert "nodes: ['127.0.0.1'], attempts to leave: 0" in done.stdout
