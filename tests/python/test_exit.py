"""Python exits cleanly while daemon threads are in calls."""

import re

import pytest

from locations import ROOT
from programs import output_of

# An object that is destroyed late in the exit keeps the interpreter there until each thread has had
# many chances to ask for the GIL. A wait that is too short can only hide a fault.
PROGRAM = """
    import sys, threading, time
    import numpy as np
    import subtexel as stx

    class Lingering:
        def __del__(self, sleep=time.sleep):
            sleep(0.3)

    def repeat(call, started):
        while True:
            call()
            started.set()

    {setup}
    for call in [{calls}]:
        started = threading.Event()
        threading.Thread(target=repeat, args=(call, started), daemon=True).start()
        assert started.wait(60)
    sys.modules["lingering"] = Lingering()
    print("exiting")
"""
SETUP = [
    "image = np.zeros((64, 64, 3), 'uint8')",
    "grid, ones = np.zeros((64, 64, 2), 'float32'), np.ones((64, 64), 'float32')",
    "camera = stx.Camera([[50, 0, 32], [0, 50, 32], [0, 0, 1]])",
    "rig = stx.stereo.Rig(camera, camera, T=(-1, 0, 0))",
    r"cube = b'LUT_1D_SIZE 2\n0 0 0\n1 1 1\n'",
]
CALLS = [
    "stx.resize(image, width=30)",
    "stx.preprocess([image], width=9, height=9)",
    "stx.convert(image, 'rgb', 'gray')",
    "stx.convert(image, 'rgb', 'nv12')",
    "stx.rotate(image, 30)",
    "stx.warp(image, np.eye(3))",
    "stx.remap(image, grid)",
    "stx.sample(image, grid)",
    "stx.lookup([0, 1], ones)",
    "stx.gaussian_blur(image, 2)",
    "stx.box_blur(image, 3)",
    "stx.median(image, 3)",
    "stx.sobel(image)",
    "stx.correlate(image, [[1, 2]])",
    "stx.correlate_separable(image, [1], [2])",
    "stx.integral(image)",
    "stx.apply_lut(image, stx.read_lut(cube))",
    "stx.apply_lut(image, range(256))",
    "camera.undistort(image)",
    "stx.stereo.match(image, image, num_disparities=8)",
    "stx.stereo.cost_volume(image, image, num_disparities=8)",
    "stx.stereo.write_cloud('cloud.ply', rig.points(ones), image)",
    "(stx.write('image.png', image), stx.read('image.png'))",
]


def exit_during(calls, setup):
    functions = ", ".join(f"lambda: {call}" for call in calls)
    return output_of(PROGRAM.format(setup="; ".join(setup), calls=functions))


def test_during_every_operation(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert exit_during(CALLS, SETUP) == "exiting"


def test_during_a_call_that_is_still_computing_when_the_process_ends():
    program = """
        import threading, numpy, subtexel
        subtexel.set_num_threads(3)
        image = numpy.zeros((1500, 1500, 3), "uint8")
        started = threading.Event()
        def repeat():
            while True:
                subtexel.resize(image, width=700, linear_light=True)
                started.set()
        threading.Thread(target=repeat, daemon=True).start()
        print(started.wait(60))
    """
    assert output_of(program) == "True"


@pytest.mark.parametrize(
    ("method", "call"),
    [
        ("'__array_interface__': property(slowly(image.__array_interface__))", "slow, width=3"),
        ("'__index__': slowly(3)", "image, width=slow"),
    ],
)
def test_during_python_code_that_the_native_module_called(method, call):
    setup = [
        SETUP[0],
        "slowly = lambda value: lambda self: time.sleep(0.02) or value",
        f"slow = type('Slow', (), {{{method}}})()",
    ]
    assert exit_during([f"stx.resize({call})"], setup) == "exiting"


@pytest.mark.parametrize("gpu", ["cupy"], indirect=True)
def test_during_work_on_a_gpu(gpu):
    setup = ["import cupy", "image = cupy.zeros((2000, 2000, 3), 'uint8')", "out = image.copy()"]
    assert exit_during(["stx.median(image, 5, out=out)"], setup) == "exiting"


def test_only_one_file_releases_the_gil():
    releasing = [
        path.name
        for path in (ROOT / "python" / "native").iterdir()
        if re.search("gil_scoped_release|PyEval_SaveThread|ALLOW_THREADS", path.read_text())
    ]
    assert releasing == ["gil.hpp"]
