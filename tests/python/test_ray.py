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
    "b.jpg": noise((30, 40, 3)),
    "c.jpg": noise((40, 30)),
    "sub folder/é.TIF": noise((50, 20), "uint16"),
    "sub folder/logo.png": noise((33, 33, 4)),
}
# Every Python process runs this first. The workers must ask for a GPU, and then get the CPU.
STAND_IN_GPU = """
import subtexel

def read_batch(sources, *, device, real=subtexel.read_batch, **options):
    assert device == "cuda"
    return real(sources, **options)

subtexel.read_batch = read_batch
"""


def run_example(folder, gpus, when, python_path):
    if not (find_spec("ray") and shutil.which("ip")):
        pytest.skip("Ray or iproute2 is not installed")
    if subprocess.run([*ISOLATED, "true"]).returncode != 0:
        pytest.skip("Ray runs only in a network namespace, which this user cannot make")
    scripts = [ROOT / "tests/python/private_ray.py", str(gpus), when]
    scripts.append(ROOT / "examples/ray_resize.py")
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


@pytest.mark.parametrize("workers", ["cpu", "late", "stand-in gpu", "cuda"])
def test_a_folder_is_resized_and_a_corrupt_file_reported(tmp_path, workers):
    if workers == "cuda" and not (stx.info()["gpus"] and find_spec("cupy")):
        pytest.skip("there is no GPU, or no CuPy")
    if workers == "stand-in gpu":
        (tmp_path / "sitecustomize.py").write_text(STAND_IN_GPU)
    (tmp_path / "in" / "sub folder").mkdir(parents=True)
    for name, image in IMAGES.items():
        stx.write(tmp_path / "in" / name, image)
    (tmp_path / "in" / "cut.png").write_bytes((tmp_path / "in" / "a.png").read_bytes()[:900])

    path = os.pathsep.join([str(tmp_path), os.environ["PYTHONPATH"]])
    has_gpu = workers in ("stand-in gpu", "cuda")
    done = run_example(tmp_path, int(has_gpu), workers, path)

    on_gpus = 5 * has_gpu
    assert f"{5 - on_gpus} written on CPUs, {on_gpus} on GPUs, 1 failed" in done.stdout, done.stderr
    assert done.returncode == 1
    assert "cut.png': the PNG data is cut short" in done.stderr
    assert not (tmp_path / "out" / "cut.png").exists()
    for name, image in IMAGES.items():
        alpha = "straight" if np.atleast_3d(image).shape[2] == 4 else "none"
        small = stx.resize(stx.read(tmp_path / "in" / name), width=16, alpha=alpha)
        assert_same(stx.read(tmp_path / "out" / name), stx.read(stx.encode(small, name[-4:])))
    assert "nodes: ['127.0.0.1'], attempts to leave: 0" in done.stdout
