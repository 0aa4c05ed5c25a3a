"""NPP's way to do a row's work on torch tensors, or None where it has none."""

import ctypes
import functools
import os
from pathlib import Path
from typing import Any

import numpy as np
import torch

from bench import inputs
from bench.rows import FILTERS, Row, Work

INTERPOLATIONS = {"nearest": 1, "linear": 2, "cubic": 4, "area": 8, "lanczos": 16}
REPLICATE = 2  # the one border that its filters have
MASK_3X3 = 200
NORM_L2 = 2
SIZE_ERROR = -6  # it refuses some sizes of NV12


def integers(*values: int) -> ctypes.Structure:
    """NppiSize or NppiRect, to pass by value."""

    class Integers(ctypes.Structure):
        _fields_ = [(f"value{index}", ctypes.c_int) for index in range(len(values))]

    return Integers(*values)


class _StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device", ctypes.c_int),
        ("multiprocessors", ctypes.c_int),
        ("threads_per_multiprocessor", ctypes.c_int),
        ("threads_per_block", ctypes.c_int),
        ("shared_per_block", ctypes.c_size_t),
        ("major", ctypes.c_int),
        ("minor", ctypes.c_int),
        ("stream_flags", ctypes.c_uint),
        ("reserved", ctypes.c_int),
    )


def _context() -> _StreamContext:
    gpu = torch.cuda.get_device_properties(0)
    limits = (gpu.multi_processor_count, gpu.max_threads_per_multi_processor, 1024, 48 << 10)
    return _StreamContext(None, 0, *limits, gpu.major, gpu.minor)


@functools.cache
def library(name: str) -> ctypes.CDLL | None:
    folder = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "lib64"
    paths = sorted(folder.glob(f"libnpp{name}.so*"))
    return ctypes.CDLL(str(paths[0]), ctypes.RTLD_GLOBAL) if paths else None


def work_of(part: str, name: str, arguments: list[Any]) -> Work | None:
    """A tensor among the arguments is passed by its address, and kept alive."""
    if not library("c") or not (functions := library(part)):
        return None
    values = [ctypes.c_void_p(it.data_ptr()) if torch.is_tensor(it) else it for it in arguments]
    work = functools.partial(functions[f"nppi{name}_Ctx"], *values, _context())
    if (status := work()) == SIZE_ERROR:
        return None
    if status < 0:
        raise RuntimeError(f"nppi{name} returned {status}")
    return lambda: (work(), arguments)


def rows(image: Any) -> list[Any]:
    return [image, image.stride(0) * image.element_size()]


def _format(row: Row) -> str:
    depth = (
        "16u" if getattr(row, "dtype", "") == "uint16" else {1: "8u", 4: "32f"}[row.element_size]
    )
    return f"{depth}_C{row.channels[0]}R"


def convert(row: Row, source: Any, target: Any) -> Work | None:
    if row.is_nv12:
        planes = (ctypes.c_void_p * 2)(source.data_ptr(), source[row.source[1] :].data_ptr())
        rest = [rows(source)[1], *rows(target), integers(*row.source)]
        return work_of("icc", "NV12ToRGB_709CSC_8u_P2C3R", [planes, *rest])
    order = (ctypes.c_int * 4)(0, 1, 2, 3)
    arguments = [*rows(source), *rows(target), integers(*row.source), order]
    if row.channels[1] == 4:
        arguments.append(ctypes.c_uint8(255))
    return work_of("idei", "SwapChannels_8u_C{}C{}R".format(*row.channels), arguments)


def resize(row: Row, source: Any, target: Any) -> Work | None:
    if row.alpha != "none" or row.batch:
        return None
    arguments = [*rows(source), integers(*row.source), integers(0, 0, *row.source)]
    arguments += [*rows(target), integers(*row.target), integers(0, 0, *row.target)]
    return work_of("ig", f"Resize_{_format(row)}", [*arguments, INTERPOLATIONS[str(row.filter)]])


def warp(row: Row, source: Any, target: Any) -> Work | None:
    """It has no borders, and leaves pixels outside the source unwritten."""
    if row.batch:
        return None
    arguments = [source, integers(*row.source), rows(source)[1], integers(0, 0, *row.source)]
    if row.operation == "remap":
        name = "Remap"
        for axis in (0, 1):
            arguments += rows(
                inputs.beside(source, inputs.radial_map(row.source)[..., axis].copy())
            )
        arguments += [*rows(target), integers(*row.target)]
    else:
        affine = row.operation == "rotate"
        name = "WarpAffine" if affine else "WarpPerspective"
        matrix = row.matrix if affine else inputs.perspective(row.source)
        arguments += [*rows(target), integers(0, 0, *row.target), matrix.ctypes]
    return work_of("ig", f"{name}_{_format(row)}", [*arguments, INTERPOLATIONS[str(row.filter)]])


def _median_scratch(row: Row) -> Any:
    size = ctypes.c_uint32()
    sides = [integers(*row.source), integers(row.window, row.window)]
    name = f"FilterMedianBorderGetBufferSize_{_format(row)}"
    work_of("if", name, [*sides, ctypes.byref(size), REPLICATE])
    return torch.empty(size.value, dtype=torch.uint8, device="cuda")


def stencil(row: Row, source: Any, target: Any) -> Work | None:
    if row.batch:
        return None
    read = [*rows(source), integers(*row.source), integers(0, 0)]
    written = [*rows(target), integers(*row.target)]
    window = [integers(row.window, row.window), integers(row.window // 2, row.window // 2)]
    match row.operation:
        case "sobel" if row.gradient == "x":
            name, rest = "FilterSobelVertBorder_8u16s_C1R", [*written, MASK_3X3]
        case "sobel":
            name = "GradientVectorSobelBorder_8u16s_C1R"
            rest = [None, 0, None, 0, *rows(target), None, 0, written[-1], MASK_3X3, NORM_L2]
        case "gaussian_blur":
            bell = np.exp(-0.5 * ((np.arange(row.window) - row.window // 2) / row.sigma) ** 2)
            weights = inputs.beside(source, (bell / bell.sum()).astype(np.float32))
            name, rest = (
                f"FilterGaussAdvancedBorder_{_format(row)}",
                [*written, row.window, weights],
            )
        case "box_blur":
            name, rest = f"FilterBoxBorder_{_format(row)}", [*written, *window]
        case "erode":
            name, rest = f"FilterMinBorder_{_format(row)}", [*written, *window]
        case "median":
            name = f"FilterMedianBorder_{_format(row)}"
            rest = [*written, *window, _median_scratch(row)]
        case _:
            weights = inputs.beside(source, inputs.weights(row.window))
            name, rest = f"FilterBorder_{_format(row)}", [*written, weights, *window]
    return work_of("if", name, [*read, *rest, REPLICATE])


OPERATIONS = (
    {"convert": convert, "resize": resize}
    | dict.fromkeys(("rotate", "warp", "remap"), warp)
    | dict.fromkeys(FILTERS, stencil)
)
