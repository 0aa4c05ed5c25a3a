"""Each GPU peer's way to do a row's work on torch tensors, or None where it has none."""

import ctypes
import functools
import os
from pathlib import Path
from typing import Any

import torch

from bench import inputs
from bench.rows import Row, Work

NPP_FILTERS = {"linear": 2, "cubic": 4, "area": 8, "lanczos": 16}


def _integers(*values: int) -> ctypes.Structure:
    """NppiSize or NppiRect, to pass by value."""

    class Integers(ctypes.Structure):
        _fields_ = [(f"value{index}", ctypes.c_int) for index in range(len(values))]

    return Integers(*values)


class _NppStreamContext(ctypes.Structure):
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


def _npp_context() -> _NppStreamContext:
    gpu = torch.cuda.get_device_properties(0)
    limits = (gpu.multi_processor_count, gpu.max_threads_per_multi_processor, 1024, 48 << 10)
    return _NppStreamContext(None, 0, *limits, gpu.major, gpu.minor)


@functools.cache
def _npp_library(name: str) -> ctypes.CDLL | None:
    folder = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "lib64"
    paths = sorted(folder.glob(f"libnpp{name}.so*"))
    return ctypes.CDLL(str(paths[0]), ctypes.RTLD_GLOBAL) if paths else None


def _npp_work(library: ctypes.CDLL, name: str, arguments: list[object]) -> Work:
    work = functools.partial(library[name], *arguments, _npp_context())
    if (status := work()) < 0:
        raise RuntimeError(f"{name} returned {status}")
    return work


def npp(row: Row, source: Any, target: Any) -> Work | None:
    _npp_library("c")
    library = _npp_library("idei" if row.filter is None else "ig")
    if library is None or row.alpha != "none":
        return None
    read, written = ((ctypes.c_void_p(it.data_ptr()), it.stride(0)) for it in (source, target))
    arguments: list[object]
    if row.filter is None:
        name = "nppiSwapChannels_8u_C{}C{}R_Ctx".format(*row.channels)
        arguments = [*read, *written, _integers(*row.source), (ctypes.c_int * 4)(0, 1, 2, 3)]
        if row.channels[1] == 4:
            arguments.append(ctypes.c_uint8(255))
    else:
        name = f"nppiResize_8u_C{row.channels[0]}R_Ctx"
        arguments = [*read, _integers(*row.source), _integers(0, 0, *row.source)]
        arguments += [*written, _integers(*row.target), _integers(0, 0, *row.target)]
        arguments.append(NPP_FILTERS[row.filter])
    return _npp_work(library, name, arguments)


def npp_warp(row: Row, source: Any, target: Any) -> Work | None:
    """It has no borders, and leaves pixels outside the source unwritten."""
    _npp_library("c")
    library = _npp_library("ig")
    if library is None:
        return None

    def rows_of(image: Any) -> tuple[object, int]:
        return ctypes.c_void_p(image.data_ptr()), image.stride(0) * image.element_size()

    first, pitch = rows_of(source)
    arguments = [first, _integers(*row.source), pitch, _integers(0, 0, *row.source)]
    maps = []
    if row.operation == "remap":
        name = "Remap"
        maps = [
            inputs.beside(source, inputs.radial_map(row.source)[..., axis].copy())
            for axis in (0, 1)
        ]
        arguments += [
            *rows_of(maps[0]),
            *rows_of(maps[1]),
            *rows_of(target),
            _integers(*row.target),
        ]
    else:
        affine = row.operation == "rotate"
        name = "WarpAffine" if affine else "WarpPerspective"
        matrix = (inputs.rotation if affine else inputs.perspective)(row.source)
        arguments += [*rows_of(target), _integers(0, 0, *row.target), matrix.ctypes]
    name = f"nppi{name}_{'8u' if row.element_size == 1 else '32f'}_C{row.channels[0]}R_Ctx"
    work = _npp_work(library, name, [*arguments, NPP_FILTERS[str(row.filter)]])
    return lambda: (work(), maps)  # which must stay alive


def pytorch(row: Row, source: Any, target: Any) -> Work | None:
    def convert() -> None:
        target[..., :3] = source[..., :3]
        target[..., 3:] = 255

    # On a GPU, torch filters only floats.
    def resize() -> None:
        result = torch.nn.functional.interpolate(
            source.permute(2, 0, 1)[None].float(),
            row.target[::-1],
            mode=modes[row.filter],
            antialias=row.filter == "cubic",
        )
        target.copy_(result[0].permute(1, 2, 0).round_().clamp_(0, 255))

    modes: dict[str | None, str] = {"area": "area", "linear": "bilinear", "cubic": "bicubic"}
    if row.filter is None:
        return convert
    return resize if row.filter in modes and row.alpha == "none" else None


PEERS = {
    "NPP": {"convert": npp, "resize": npp} | dict.fromkeys(("rotate", "warp", "remap"), npp_warp),
    "torch": {"convert": pytorch, "resize": pytorch},
}
