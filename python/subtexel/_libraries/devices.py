"""The `device` argument, which chooses where results live and what kind of array they are."""

import importlib
import re
import sys
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from subtexel import _native
from subtexel._libraries import adapter_of, is_on_gpu, library_of
from subtexel._libraries.base import Library
from subtexel._libraries.cupy import CuPy
from subtexel._libraries.host import Host
from subtexel._libraries.torch import Torch
from subtexel._runtime import cpu_context, gpu_context


class Device(NamedTuple):
    library: Library
    gpu: int | None

    def context(self) -> _native.Context:
        """Return this thread's context for the device, set to the library's current stream."""
        if self.gpu is None:
            return cpu_context()
        return gpu_context(self.gpu, self.library.current_stream(self.gpu))

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        if self.gpu is None:  # NumPy asks for huge pages, which take less time to fill
            return self.take(np.empty(shape, dtype))
        return self.library.empty(self.context(), shape, dtype, self.gpu, None)[0]

    def take(self, array: Any) -> Any:
        """Convert an image to this device's kind of array, with a copy only if it is elsewhere."""
        if isinstance(self.library, Torch):
            torch = sys.modules["torch"]
            if not hasattr(array, "__dlpack__") or isinstance(array, np.ndarray):
                array = np.require(array, requirements=["C", "W"])
            tensor = array if isinstance(array, torch.Tensor) else torch.from_dlpack(array)
            return tensor.to("cpu" if self.gpu is None else self.gpu)
        if self.gpu is None:
            return array
        cupy = sys.modules["cupy"]
        with cupy.cuda.Device(self.gpu):
            return cupy.asarray(cupy.from_dlpack(array) if is_on_gpu(array) else np.asarray(array))


def _installed(*names: str) -> Any:
    found = (name for name in names if sys.modules.get(name) or find_spec(name))
    return next(map(importlib.import_module, found), None)


def _named(name: str) -> Any:
    parts = re.fullmatch(r"cpu|cuda(?::(\d{1,3}))?", name)
    if parts is None:
        raise ValueError(f"device={name!r} is unknown; use 'cpu', 'cuda' or one such as 'cuda:1'")
    module = _installed("torch") if name == "cpu" else _installed("torch", "cupy")
    if module is None and name != "cpu":
        raise ImportError(f"device={name!r} needs arrays on a GPU; install torch or CuPy")
    if module is None or module.__name__ == "torch":
        return module and module.device(name)
    return module.cuda.Device(parts[1] and int(parts[1]))


def _of_torch(torch: Any, device: Any) -> Device:
    if device.type == "cpu":
        return Device(adapter_of(Torch), None)
    if device.type != "cuda":
        raise ValueError(f"device='{device}' is not supported; use the CPU or a CUDA GPU")
    if not torch.cuda.is_initialized() and not torch.cuda.is_available():
        raise RuntimeError(f"device='{device}' was given, but torch finds no GPU; use the CPU")
    current = torch.cuda.current_device()  # which also starts torch's CUDA
    if device.index is not None and device.index >= torch.cuda.device_count():
        raise RuntimeError(f"there is no GPU {device.index}; give one that torch finds")
    return Device(adapter_of(Torch), current if device.index is None else device.index)


def device_of(device: Any) -> Device:
    if isinstance(device, str):
        device = _named(device)
    if device is None:
        return Device(adapter_of(Host), None)
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch is not None and isinstance(device, torch.device):
        return _of_torch(torch, device)
    if cupy is not None and isinstance(device, cupy.cuda.Device):
        return Device(adapter_of(CuPy), device.id)
    raise TypeError(
        f"device={device!r} has the wrong type; give 'cuda', a torch.device or a cupy.cuda.Device"
    )


def device_under(image: Any) -> Device:
    """Return an image's device. For a kind other than torch or CuPy, it is "cuda:N" or "cpu"."""
    if isinstance(library_of("images", image), Torch | CuPy):
        return device_of(image.device)
    return device_of(f"cuda:{image.__dlpack_device__()[1]}" if is_on_gpu(image) else "cpu")
