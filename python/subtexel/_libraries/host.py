"""NumPy arrays, and all on the host that NumPy can view: Pillow images, buffers and DLPack."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subtexel import _native
from subtexel._libraries.base import Library, read_only_output
from subtexel._types import numpy_type, unsupported_type

_REFUSED_MODES = {"P": "RGBA", "PA": "RGBA", "CMYK": "RGB", "1": "L"}


def is_pillow(array: Any) -> bool:
    return isinstance(array, getattr(sys.modules.get("PIL.Image"), "Image", ()))


def _as_numpy(name: str, array: Any) -> NDArray[Any]:
    if isinstance(array, np.ndarray):
        return array
    if is_pillow(array):
        if array.mode in _REFUSED_MODES:
            raise ValueError(
                f"{name} is a Pillow image of mode {array.mode!r}; call its "
                f"convert({_REFUSED_MODES[array.mode]!r}) first"
            )
        return np.asarray(array)
    if hasattr(array, "__dlpack__"):
        return np.from_dlpack(array)
    if hasattr(array, "__array_interface__"):
        return np.asarray(array)
    try:
        return np.asarray(memoryview(array))
    except TypeError:
        raise TypeError(
            f"{name} is a {type(array).__name__}; give a NumPy, torch or CuPy array, a Pillow "
            "image, or anything with DLPack or the buffer protocol"
        ) from None


def _is_plain(array: NDArray[Any]) -> bool:
    return array.dtype.isnative and array.flags.aligned


def _memory_of(name: str, array: NDArray[Any]) -> _native.Array:
    memory = _native.import_array(array, False)
    if memory is None:
        raise unsupported_type(f"{name} has the type {array.dtype}")
    return memory


class Host(Library):
    def describe(self, name: str, array: Any, stream: int | None) -> _native.Array:
        array = _as_numpy(name, array)
        if not _is_plain(array):
            array = array.astype(array.dtype.newbyteorder("="))
        return _memory_of(name, array)

    def describe_output(self, array: Any, stream: int) -> _native.Array:
        array = _as_numpy("out", array)
        if not array.flags.writeable:
            raise read_only_output()
        if not _is_plain(array):
            raise ValueError(
                f"out ({array.dtype.str}) is byte-swapped or misaligned; give a plain array, such "
                "as numpy.empty makes"
            )
        return _memory_of("out", array)

    def empty(
        self,
        context: _native.Context,
        shape: tuple[int, ...],
        dtype: str,
        gpu: int | None,
        stream: int | None,
    ) -> tuple[Any, _native.Array]:
        if dtype == "bfloat16" and (types := sys.modules.get("ml_dtypes")):  # as JAX imports
            result = np.empty(shape, types.bfloat16)
            return result, _native.Array(result.ctypes.data, dtype, shape, result.strides, 1, None)
        result = np.empty(shape, numpy_type(dtype))
        return result, _memory_of("the result", result)

    def of_kind(self, image: Any, result: Any) -> Any:
        is_numpy = isinstance(image, np.ndarray)
        if result.dtype.kind == "V":  # bfloat16, which NumPy cannot pass through DLPack
            if is_numpy or not hasattr(image, "__array_namespace__"):
                numpy_type(result.dtype.name)
            return image.__array_namespace__().asarray(result, device=image.device)
        return result if is_numpy else super().of_kind(image, result)
