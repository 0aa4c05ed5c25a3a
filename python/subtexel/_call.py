"""What every operation does around its kernel: find the device and stream, and make the result."""

from typing import Any

from subtexel import _native
from subtexel._axes import axes_of, with_channels
from subtexel._libraries import library_of
from subtexel._libraries.base import Library
from subtexel._runtime import cpu_context, gpu_context
from subtexel._streams import stream_handle
from subtexel._types import Layout


def _place(gpu: int | None) -> str:
    return "the host" if gpu is None else f"GPU {gpu}"


class Work:
    """One operation. Its leading array decides the device, the stream and the result's kind."""

    def __init__(self, name: str, leader: Any, out: Any, stream: Any) -> None:
        self._leader = leader
        self._library = library_of(name, leader)
        self._stream = None if stream is None else stream_handle(stream)
        self.array = self._library.describe(name, leader, self._stream)
        self._gpu = self.array.gpu
        if self._gpu is None:
            if stream is not None:
                raise ValueError(
                    f"stream={stream!r} was given, but the {name} is on the host; leave it out, "
                    f"or move the {name} to the GPU"
                )
            self._handle = 0
            self.context = cpu_context()
        else:
            self._handle = (
                self._library.current_stream(self._gpu) if self._stream is None else self._stream
            )
            self.context = gpu_context(self._gpu, self._handle)
        self._used = [(self._library, leader, self.array)]
        self._result = out
        self.out = None
        if out is not None:
            library = library_of("out", out)
            self.out = self._use("out", library, out, library.describe_output(out, self._handle))

    def parameter(self, name: str, value: Any) -> _native.Array:
        """Another input, which may be on the host wherever the work is."""
        library = library_of(name, value)
        return self._use(name, library, value, library.describe(name, value, self._handle))

    def result(self, shape: tuple[int, ...], dtype: str) -> _native.Array:
        """Check `out`, or allocate the result."""
        if self.out is None:
            self._result, array = self._library.empty(
                self.context, shape, dtype, self._gpu, self._stream
            )
            return array
        if self.out.dtype != dtype:
            raise TypeError(f"out has the type {self.out.dtype}; give one of {dtype}")
        if self.out.shape != shape:
            raise ValueError(f"out has the shape {self.out.shape}; give one of {shape}")
        return self.out

    def finish(self) -> Any:
        """The result, once the work has been done or queued."""
        for library, value, array in self._used:
            if array.gpu is not None:
                library.keep_for_stream(value, self.context, self._handle)
        if self.out is None:
            return self._library.of_kind(self._leader, self._result)
        return self._result

    def _use(self, name: str, library: Library, value: Any, array: _native.Array) -> _native.Array:
        if array.gpu != self._gpu and (name == "out" or array.gpu is not None):
            raise ValueError(
                f"{name} is on {_place(array.gpu)}, but the image is on {_place(self._gpu)}; "
                "give an array on the image's device"
            )
        self._used.append((library, value, array))
        return array


class Call(Work):
    """Work that an image or a batch leads."""

    def __init__(
        self, image: Any, layout: Layout | None, out: Any, stream: Any, name: str = "image"
    ) -> None:
        super().__init__(name, image, out, stream)
        self._layout = layout
        self.axes = axes_of(name, self.array.shape, layout)
        self.source = self.array.images(self.axes)

    def size_of_out(self) -> tuple[int, int] | None:
        """The width and height of `out`, if there is one."""
        if self.out is None:
            return None
        shape = self.out.shape
        axes = axes_of("out", shape, self._layout)
        return shape[axes.index("w")], shape[axes.index("h")]

    def dtype_of_out(self) -> str | None:
        return None if self.out is None else self.out.dtype

    def target(
        self,
        *,
        size: tuple[int, int] | None = None,
        channels: int | None = None,
        dtype: str | None = None,
    ) -> _native.Images:
        """The result, as images. What is not given is as in the image."""
        lengths = dict(zip(self.axes, self.array.shape, strict=True))
        axes = self.axes
        if size is not None:
            lengths["w"], lengths["h"] = size
        if channels is not None and channels != lengths.get("c", 1):
            lengths["c"] = channels
            axes = with_channels(axes, self._layout)
        if channels == 1 and "n" not in axes and self.out is not None and len(self.out.shape) == 2:
            axes = "hw"
        shape = tuple([lengths[axis] for axis in axes])
        return self.result(shape, dtype or self.array.dtype).images(axes)
