"""What every operation does around its kernel: find the device and stream, and make the result."""

from typing import Any

from subtexel import _native
from subtexel._axes import axes_of, with_channels
from subtexel._libraries import library_of
from subtexel._runtime import cpu_context, gpu_context
from subtexel._streams import stream_handle
from subtexel._types import Layout


def _place(gpu: int | None) -> str:
    return "the host" if gpu is None else f"GPU {gpu}"


class Call:
    """One operation. Its image decides the device, the stream and the kind of the result."""

    def __init__(self, image: Any, layout: Layout | None, out: Any, stream: Any) -> None:
        self._image = image
        self._layout = layout
        self._library = library_of("image", image)
        self._stream = None if stream is None else stream_handle(stream)
        self._array = self._library.describe("image", image, self._stream)
        self._gpu = self._array.gpu
        self._axes = axes_of("image", self._array.shape, layout)
        self.dtype = self._array.dtype
        self.source = self._array.images(self._axes)
        if self._gpu is None:
            if stream is not None:
                raise ValueError(
                    f"stream={stream!r} was given, but the image is on the host; leave it out, "
                    "or move the image to the GPU"
                )
            self._handle = 0
            self.context = cpu_context()
        else:
            self._handle = (
                self._library.current_stream(self._gpu) if self._stream is None else self._stream
            )
            self.context = gpu_context(self._gpu, self._handle)
        self._result = out
        self._out = None if out is None else self._describe_out(out)

    def size_of_out(self) -> tuple[int, int] | None:
        """The width and height of `out`, if there is one."""
        if self._out is None:
            return None
        shape = self._out.shape
        axes = axes_of("out", shape, self._layout)
        return shape[axes.index("w")], shape[axes.index("h")]

    def dtype_of_out(self) -> str | None:
        return None if self._out is None else self._out.dtype

    def target(
        self,
        *,
        size: tuple[int, int] | None = None,
        channels: int | None = None,
        dtype: str | None = None,
    ) -> _native.Images:
        """Check `out`, or allocate the result. What is not given is as in the image."""
        lengths = dict(zip(self._axes, self._array.shape, strict=True))
        axes = self._axes
        if size is not None:
            lengths["w"], lengths["h"] = size
        if channels is not None and channels != lengths.get("c", 1):
            lengths["c"] = channels
            axes = with_channels(axes, self._layout)
        shape = tuple([lengths[axis] for axis in axes])
        dtype = dtype or self.dtype
        if self._out is None:
            self._result, array = self._library.empty(
                self.context, shape, dtype, self._gpu, self._stream
            )
            return array.images(axes)
        if self._out.dtype != dtype:
            raise TypeError(f"out has the type {self._out.dtype}; give one of {dtype}")
        if channels == 1 and "n" not in axes and self._out.shape == (lengths["h"], lengths["w"]):
            return self._out.images("hw")
        if self._out.shape != shape:
            raise ValueError(f"out has the shape {self._out.shape}; give one of {shape}")
        return self._out.images(axes)

    def finish(self) -> Any:
        """The result, once the work has been done or queued."""
        if self._gpu is not None:
            self._library.keep_for_stream(self._image, self.context, self._handle)
        if self._out is None:
            return self._library.of_kind(self._image, self._result)
        if self._gpu is not None:
            self._out_library.keep_for_stream(self._result, self.context, self._handle)
        return self._result

    def _describe_out(self, out: Any) -> _native.Array:
        self._out_library = library_of("out", out)
        array = self._out_library.describe_output(out, self._handle)
        if array.gpu != self._gpu:
            raise ValueError(
                f"out is on {_place(array.gpu)}, but the image is on {_place(self._gpu)}; "
                "give an array on the image's device"
            )
        return array
