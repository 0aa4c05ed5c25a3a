"""GPU arrays of any other library, such as JAX.

DLPack cannot tell their allocators that memory is still in use, so these calls wait for the stream.
"""

from typing import Any

from subtexel import _native
from subtexel._libraries.base import Library, read_only_output
from subtexel._types import unsupported_type

_LEGACY_DEFAULT_STREAM = 1  # DLPack forbids 0


def _capsule_of(array: Any, stream: int | None) -> object:
    """Ask for a DLPack 1.0 capsule if possible, since only that can mark memory as read-only."""
    stream = stream or _LEGACY_DEFAULT_STREAM
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # how the array API standard says to recognise an older library
        return array.__dlpack__(stream=stream)


def _is_writable(array: Any, stream: int) -> bool:
    """Trust only an array that says it is writable: older JAX and TensorFlow arrays are not."""
    writable = _native.is_writable(_capsule_of(array, stream))
    if writable is not None:
        return writable
    interface = getattr(array, "__cuda_array_interface__", None)
    return interface is not None and not interface["data"][1]  # (address, read-only)


class DLPack(Library):
    def describe(self, name: str, array: Any, stream: int | None) -> _native.Array:
        memory = _native.import_array(_capsule_of(array, stream), True)
        if memory is None:
            raise unsupported_type(f"{name} has the type {getattr(array, 'dtype', 'unknown')}")
        return memory

    def describe_output(self, array: Any, stream: int) -> _native.Array:
        if not _is_writable(array, stream):
            raise read_only_output()
        return self.describe("out", array, stream)

    def empty(
        self,
        context: _native.Context,
        shape: tuple[int, ...],
        dtype: str,
        gpu: int | None,
        stream: int | None,
    ) -> tuple[Any, _native.Array]:
        result = _native.allocate(context, shape, dtype)
        return result, self.describe("the result", result, stream)
