"""One adapter for each array library. None imports a library that the caller has not."""

import functools
import sys
from typing import Any

import numpy as np

from subtexel._libraries.base import Library
from subtexel._libraries.cupy import CuPy
from subtexel._libraries.dlpack import DLPack
from subtexel._libraries.host import Host
from subtexel._libraries.torch import Torch, check_storage

__all__ = ["adapter_of", "check_storage", "is_on_gpu", "library_of", "on_host"]

_DLPACK_HOST = (1, 3)  # plain and pinned
_DLPACK_GPU = (2, 13)  # plain and managed


@functools.cache
def adapter_of(kind: type[Library]) -> Library:
    return kind()


@functools.lru_cache(maxsize=64)
def _library_for(kind: type) -> Library | None:
    for module, array, adapter in (
        ("numpy", "ndarray", Host),
        ("torch", "Tensor", Torch),
        ("cupy", "ndarray", CuPy),
    ):
        if issubclass(kind, getattr(sys.modules.get(module), array, ())):
            return adapter_of(adapter)
    return None


def is_on_gpu(array: Any) -> bool:
    if isinstance(array, np.ndarray):  # even if it views managed memory
        return False
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in _DLPACK_GPU


def on_host(name: str, values: Any) -> Any:
    """Fetch a few numbers from a GPU as a list, which waits for that GPU. Host values stay."""
    if not is_on_gpu(values):
        return values
    check_storage(name, values)
    return values.tolist()


def detached(name: str, values: Any) -> Any:
    """Do as `on_host`, and also list host tensors, which may need gradients or be bfloat16."""
    if not hasattr(values, "requires_grad"):
        return on_host(name, values)
    check_storage(name, values)
    return values.tolist()


def library_of(name: str, array: Any) -> Library:
    kind: type = type(array)
    library = _library_for(kind)
    if library is not None:
        return library
    if hasattr(array, "__dlpack_device__"):
        device_type = array.__dlpack_device__()[0]
        if device_type in _DLPACK_GPU:
            return adapter_of(DLPack)
        if device_type not in _DLPACK_HOST:
            raise ValueError(
                f"{name} is on a device of DLPack's type {device_type}; move it to the CPU or a "
                "CUDA GPU"
            )
    return adapter_of(Host)
