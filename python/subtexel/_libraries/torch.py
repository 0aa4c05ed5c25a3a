"""PyTorch tensors, on the host or a GPU."""

import functools
import sys
from collections.abc import Sequence
from typing import Any

from subtexel import _native
from subtexel._libraries.base import Library, past_its_memory
from subtexel._libraries.held import HeldMemory
from subtexel._types import ARRAY_TYPE_NAMES, unsupported_type


@functools.lru_cache(maxsize=256)
def _stream(gpu: int, handle: int) -> Any:
    cuda = sys.modules["torch"].cuda
    # ExternalStream(0) would be a new stream, not the default one.
    return cuda.ExternalStream(handle, gpu) if handle else cuda.default_stream(gpu)


def check_storage(name: str, array: Any) -> None:
    """Refuse a tensor that reaches past its storage, which can be resized under its views."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(array, torch.Tensor):
        return
    if array.layout is not torch.strided or array.is_nested or array.numel() == 0:
        return
    steps = zip(array.shape, array.stride(), strict=True)
    last = array.storage_offset() + sum((length - 1) * stride for length, stride in steps)
    size = array.untyped_storage().nbytes()
    if (last + 1) * array.element_size() > size:
        raise past_its_memory(name, array.shape, size)


class Torch(Library):
    def __init__(self) -> None:
        self._torch = torch = sys.modules["torch"]
        self._types = {name: getattr(torch, name) for name in (*ARRAY_TYPE_NAMES, "bfloat16")}
        self._names = {dtype: name for name, dtype in self._types.items()}
        table = getattr(torch.Tensor, "__dlpack_c_exchange_api__", None)
        self.reader = self._reader = _native.TensorReader(table, torch._C._increment_version)
        self._held = HeldMemory()

    def describe(self, name: str, array: Any, stream: int | None) -> _native.Array:
        return self._reader.read(array) or self._read_attributes(name, array)

    def describe_output(self, array: Any, stream: int) -> _native.Array:
        # Writing must raise the tensor's version, so that autograd notices if it had saved the old
        # values. The reader does that itself. Inference tensors have no version.
        if memory := self._reader.read_output(array):
            return memory
        memory = self._read_attributes("out", array)
        if not array.is_inference():
            self._torch.autograd.graph.increment_version(array)
        return memory

    def empty(
        self,
        context: _native.Context,
        shape: tuple[int, ...],
        dtype: str,
        gpu: int | None,
        stream: int | None,
    ) -> tuple[Any, _native.Array]:
        torch = self._torch
        device = "cpu" if gpu is None else gpu  # a number is quicker than a torch.device
        if gpu is None or stream is None:
            result = torch.empty(shape, dtype=self._types[dtype], device=device)
        else:
            with torch.cuda.stream(_stream(gpu, stream)):
                result = torch.empty(shape, dtype=self._types[dtype], device=device)
        return result, self.describe("the result", result, stream)

    def empty_with_address(
        self, context: _native.Context, gpu: int | None, shape: tuple[int, ...], dtype: str
    ) -> tuple[Any, int]:
        # A new tensor needs none of describe()'s checks, each of which is a call into torch.
        device = "cpu" if gpu is None else gpu
        result = self._torch.empty(shape, dtype=self._types[dtype], device=device)
        return result, result.data_ptr()

    def current_stream(self, gpu: int) -> int:
        # torch's compiled kernels use this private function too. The public one builds an object,
        # which takes as long as a launch.
        handle: int = self._torch._C._cuda_getCurrentRawStream(gpu)
        return handle

    def stream_to_record(self, context: _native.Context, gpu: int, stream: int) -> Any:
        """Return the torch stream that native code passes to each tensor's record_stream.

        For tensors that torch allocated, this is a quicker way to do what `keep_for_stream` does.
        """
        if self._held.queues:
            self.keep_for_stream((), context, gpu, stream)
        return _stream(gpu, stream)

    def keep_for_stream(
        self, arrays: Sequence[Any], context: _native.Context, gpu: int, stream: int
    ) -> None:
        user = _stream(gpu, stream)
        borrowed = []
        for array in arrays:
            # Memory that torch only borrows, as from DLPack, cannot be resized. record_stream does
            # nothing for it, or fails with the cudaMallocAsync allocator, so it is held instead.
            storage = array.untyped_storage()
            if storage.resizable():
                array.record_stream(user)
            else:
                borrowed.append(storage)
        if not borrowed and not self._held.queues:
            return
        cuda = self._torch.cuda
        with cuda.device(gpu), cuda.stream(user):
            if cuda.is_current_stream_capturing():
                return
            self._held.release_finished()
            if borrowed:
                self._held.hold(borrowed, gpu, stream, user.record_event().query)

    def of_kind(self, image: Any, result: Any) -> Any:
        return result

    def _read_attributes(self, name: str, array: Any) -> _native.Array:
        if array.requires_grad:
            raise ValueError(f"{name} requires grad, but subtexel has no gradients; detach() it")
        if array.dtype not in self._names:
            raise unsupported_type(f"{name} has the type {array.dtype}")
        if not (array.is_cuda or array.is_cpu):
            raise ValueError(f"{name} is on {array.device}; move it to the CPU or a CUDA GPU")
        if array.layout is not self._torch.strided or array.is_nested or array.is_neg():
            raise TypeError(f"{name} is a sparse, nested or lazy tensor; give a plain dense one")
        check_storage(name, array)
        return _native.Array(
            array.data_ptr(),
            self._names[array.dtype],
            array.shape,
            array.stride(),
            array.element_size(),
            array.get_device() if array.is_cuda else None,
        )
