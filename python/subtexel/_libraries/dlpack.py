"""GPU arrays of any other library, such as JAX.

DLPack cannot tell their allocators that memory is still in use, so these calls wait for the stream.
"""

from typing import Any

from subtexel import _native
from subtexel._libraries.base import Library
from subtexel._types import unsupported_type

_LEGACY_DEFAULT_STREAM = 1  # DLPack forbids 0


class DLPack(Library):
    def describe(self, name: str, array: Any, stream: int | None) -> _native.Array:
        memory = _native.import_array(array.__dlpack__(stream=stream or _LEGACY_DEFAULT_STREAM))
        if memory is None:
            raise unsupported_type(f"{name} has the type {getattr(array, 'dtype', 'unknown')}")
        return memory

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
