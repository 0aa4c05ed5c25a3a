"""CuPy arrays."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from subtexel import _native
from subtexel._libraries.base import Library, past_its_memory
from subtexel._libraries.held import HeldMemory
from subtexel._types import ARRAY_TYPE_NAMES, numpy_type, unsupported_type

_NAMES = {np.dtype(name): name for name in ARRAY_TYPE_NAMES}


class _Handle:
    """A stream that somebody else owns, in the form that CuPy takes."""

    def __init__(self, handle: int) -> None:
        self._handle = handle

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self._handle


class CuPy(Library):
    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]
        self._pooled = self._cupy.cuda.memory.PooledMemory
        self._held = HeldMemory()

    def describe(self, name: str, array: Any, stream: int | None) -> _native.Array:
        if array.dtype not in _NAMES:
            raise unsupported_type(f"{name} has the type {array.dtype}")
        data = array.data
        memory = _native.Array(
            data.ptr, _NAMES[array.dtype], array.shape, array.strides, 1, data.device_id
        )
        # Memory that CuPy only borrows does not always know its size.
        block = data.mem
        if type(block) is self._pooled and not memory.lies_within(block.ptr, block.size):
            raise past_its_memory(name, array.shape, block.size)
        return memory

    def empty(
        self,
        context: _native.Context,
        shape: tuple[int, ...],
        dtype: str,
        gpu: int | None,
        stream: int | None,
    ) -> tuple[Any, _native.Array]:
        cupy = self._cupy
        with cupy.cuda.Device(gpu):
            if stream is None:
                result = cupy.empty(shape, numpy_type(dtype))
            else:
                with self._stream(stream):
                    result = cupy.empty(shape, numpy_type(dtype))
        return result, self.describe("the result", result, stream)

    def current_stream(self, gpu: int) -> int:
        return int(self._cupy.cuda.get_current_stream(gpu).ptr)

    def keep_for_stream(
        self, arrays: Sequence[Any], context: _native.Context, gpu: int, stream: int
    ) -> None:
        # CuPy gives a dropped array's memory straight back to the stream that allocated it, which
        # may be another. So the array is held until a later call finds its work done.
        if stream == 0 and not self._held.queues:
            return
        cuda = self._cupy.cuda
        with cuda.Device(gpu):
            if stream != 0 and cuda.runtime.streamIsCapturing(stream):
                return
            self._held.release_finished()
            if stream != 0:
                event = cuda.Event(disable_timing=True)
                cuda.runtime.eventRecord(event.ptr, stream)
                self._held.hold(arrays, gpu, stream, lambda: event.done)

    def of_kind(self, image: Any, result: Any) -> Any:
        return result

    def _stream(self, handle: int) -> Any:
        cuda = self._cupy.cuda
        if hasattr(cuda.Stream, "from_external"):
            return cuda.Stream.from_external(_Handle(handle))
        return cuda.ExternalStream(handle)
