"""The `stream=` argument."""

from typing import Any


def stream_handle(stream: Any) -> int:
    """Return the cudaStream_t of a torch or CuPy stream, of `__cuda_stream__`, or of an integer."""
    if hasattr(stream, "__cuda_stream__"):
        handle = stream.__cuda_stream__()[1]
    else:
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if type(handle) is not int:
        raise TypeError(
            f"stream={stream!r} has the wrong type; give a torch or CuPy stream, or a "
            "cudaStream_t as an integer"
        )
    if not 0 <= handle < 2**64:
        raise ValueError(f"stream={stream!r} is not an address; give a cudaStream_t")
    return handle
