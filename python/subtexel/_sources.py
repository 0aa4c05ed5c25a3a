"""Image files as callers give them: paths, file objects and buffers of bytes."""

import errno
import io
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np

from subtexel._libraries import is_on_gpu

_T = TypeVar("_T")


class _Readable(Protocol):
    def read(self) -> bytes: ...


Source = str | os.PathLike[str] | bytes | bytearray | memoryview | _Readable | np.ndarray[Any, Any]
OnError = Callable[[int, Exception], object]
NativeSource = str | bytes | memoryview


def file_name(path: str | os.PathLike[str]) -> str:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path is a {type(path).__name__}; give the path first, as text or a Path")
    name = os.fsdecode(path)
    if "\0" in name:
        raise ValueError(f"path={name!r} has a null character; leave it out")
    return name


def _bytes_in(value: Any) -> memoryview | None:
    """View a host array or buffer as a file's bytes. Return None unless it is one row of bytes."""
    if hasattr(value, "__dlpack__"):
        if len(value.shape) != 1 or is_on_gpu(value):
            return None
        value = np.from_dlpack(value)
    try:
        view = memoryview(value)
    except TypeError:
        return None
    return view if view.ndim == 1 and view.itemsize == 1 else None


def is_file(value: Any) -> bool:
    """Whether this is a file, and not an image."""
    is_plain = isinstance(value, str | bytes | os.PathLike) or hasattr(value, "read")
    return is_plain or _bytes_in(value) is not None


def native_source(name: str, source: Any) -> NativeSource:
    """Return a path as text, and anything else as bytes. A file object is read to its end."""
    if isinstance(source, bytes):
        return source
    if isinstance(source, str | os.PathLike):
        return file_name(source)
    view = memoryview(source) if isinstance(source, memoryview) else _bytes_in(source)
    if view is not None:
        return view if view.c_contiguous else view.tobytes()
    if not hasattr(source, "read"):
        raise TypeError(
            f"{name} is a {type(source).__name__}; give a path, a file object, or a file's bytes "
            "on the host"
        )
    if isinstance(source, io.TextIOBase):
        raise TypeError(f"{name} is a file in text mode; open it with 'rb'")
    return bytes(source.read())


def native_sources(name: str, sources: Any) -> list[NativeSource]:
    if is_file(sources):
        raise TypeError(f"{name} is one file; give a list of them")
    return [
        it if type(it) is bytes else native_source(f"{name}[{index}]", it)
        for index, it in enumerate(sources)
    ]


def decode_file(path_or_bytes: Source, decoder: Callable[[bytes], _T]) -> _T:
    source = native_source("path_or_bytes", path_or_bytes)
    content = Path(source).read_bytes() if isinstance(source, str) else bytes(source)
    try:
        return decoder(content)
    except OSError as error:
        raise _error_for([source], 0, 0, str(error)) from None


def _error_for(sources: Sequence[NativeSource], index: int, number: int, cause: str) -> Exception:
    source = sources[index]
    if number not in (0, errno.ENOMEM):
        return OSError(number, cause, source)
    name = "the bytes" if len(sources) == 1 else f"the bytes of file {index}"
    if isinstance(source, str):
        name = f"'{source}'"
    message = f"cannot read {name}: {cause}"
    return MemoryError(message) if number else OSError(message)


def check_on_error(on_error: OnError | None) -> None:
    if on_error is not None and not callable(on_error):
        raise TypeError(
            f"on_error={on_error!r} cannot be called; give a function of (index, error)"
        )


def report_failures(
    sources: Sequence[NativeSource],
    failures: Sequence[tuple[int, int, str]],
    on_error: OnError | None,
) -> None:
    """Raise the first failure, or pass each one to `on_error`.

    A failure holds the file's index, the system's error number or 0, and the cause as text.
    """
    for index, number, cause in failures:
        error = _error_for(sources, index, number, cause)
        if on_error is None:
            raise error
        on_error(index, error)
