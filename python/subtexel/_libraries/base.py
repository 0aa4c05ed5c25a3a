from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from subtexel import _native


def past_its_memory(name: str, shape: Sequence[int], size: int) -> ValueError:
    return ValueError(
        f"{name} has the shape {tuple(shape)}, and reaches past the {size} bytes of its storage; "
        "give an array whose storage holds all of its elements"
    )


def read_only_output() -> ValueError:
    return ValueError("out is read-only; give a writable array")


class Library(ABC):
    """What a call needs from an array library. A stream of None is the library's current one."""

    # If this is set, native code describes ordinary arrays through it, without calling `describe`.
    reader: _native.TensorReader | None = None

    @abstractmethod
    def describe(self, name: str, array: Any, stream: int | None) -> _native.Array:
        """Describe the memory of the argument called `name`, which will be read on `stream`."""

    def describe_output(self, array: Any, stream: int) -> _native.Array:
        """Describe the memory of `out`, which will be written on `stream`."""
        return self.describe("out", array, stream)

    @abstractmethod
    def empty(
        self,
        context: _native.Context,
        shape: tuple[int, ...],
        dtype: str,
        gpu: int | None,
        stream: int | None,
    ) -> tuple[Any, _native.Array]:
        """Return a new packed array for use on `stream`, and the description of its memory."""

    def empty_with_address(
        self, context: _native.Context, gpu: int | None, shape: tuple[int, ...], dtype: str
    ) -> tuple[Any, int]:
        """Return a new array for the current stream, and only its address, which is quicker."""
        array, memory = self.empty(context, shape, dtype, gpu, None)
        return array, memory.address

    def current_stream(self, gpu: int) -> int:
        return 0

    def keep_for_stream(
        self, arrays: Sequence[Any], context: _native.Context, gpu: int, stream: int
    ) -> None:
        """Keep GPU arrays' memory from other uses until `stream` has passed its queued work."""
        context.synchronize()

    def of_kind(self, image: Any, result: Any) -> Any:
        """Convert a result that `empty` made to the kind of array that `image` is."""
        if type(image) is type(result) or not hasattr(image, "__array_namespace__"):
            return result
        return image.__array_namespace__().from_dlpack(result)
