"""Each CPU target, the emulator and the real GPU, through the C++ harness."""

import ctypes
import functools

import numpy as np
import pytest

from locations import BUILD

NAMES = ["avx512", "avx2", "neon", "portable", "emulator", "emulator_large", "cuda"]


class Shape(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in ("width", "height", "channels")]


@functools.cache
def bridge(platform):
    library = ctypes.CDLL(str(BUILD / "tests" / f"libbridge_{platform}.so"))
    library.present_backends.restype = library.resize_on.restype = ctypes.c_char_p
    library.resize_on.argtypes = [ctypes.c_char_p] * 3 + [ctypes.c_void_p, Shape] * 2
    return library


def resize_on(backend, image, width, height, filter):
    library = bridge("emulated" if backend.startswith("emulator") else "real")
    if backend not in library.present_backends().decode().split():
        assert backend not in ("portable", "emulator", "emulator_large")
        pytest.skip(f"this machine has no {backend} back end")
    image = np.ascontiguousarray(image)
    result = np.empty((height, width, image.shape[2]), image.dtype)
    error = library.resize_on(
        backend.encode(),
        image.dtype.name.encode(),
        filter.encode(),
        image.ctypes.data,
        Shape(image.shape[1], image.shape[0], image.shape[2]),
        result.ctypes.data,
        Shape(width, height, image.shape[2]),
    )
    assert error is None
    return result
