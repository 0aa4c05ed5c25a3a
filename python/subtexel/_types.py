"""Element types, and the annotations that operations share."""

from collections.abc import Callable, Sequence
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

Layout = Literal["hwc", "chw"]

TYPE_NAMES = ("uint8", "uint16", "float16", "float32")
RESULT_TYPE_NAMES = (*TYPE_NAMES, "bfloat16")
FILTER_TYPE_NAMES = (*TYPE_NAMES, "int16")
_OTHER_TYPE_NAMES = ("bool", "int8", "int32", "uint32", "int64", "uint64", "float64", "complex64")
ARRAY_TYPE_NAMES = (*FILTER_TYPE_NAMES, *_OTHER_TYPE_NAMES)


def unsupported_type(subject: str, choices: tuple[str, ...] = TYPE_NAMES) -> TypeError:
    return TypeError(f"{subject}, which is not supported; use one of {', '.join(choices)}")


def type_name(dtype: Any, choices: tuple[str, ...] = TYPE_NAMES) -> str:
    """The name of a type given as text, or as NumPy, CuPy or torch spell it."""
    name = str(dtype).removeprefix("torch.")
    if name in choices:
        return name
    try:
        name = np.dtype(dtype).name
    except (TypeError, ValueError):
        name = repr(dtype)
    if name not in choices:
        raise unsupported_type(f"dtype is {name}", choices)
    return name


def numpy_type(name: str) -> str:
    if name == "bfloat16":
        raise TypeError("dtype is bfloat16, which NumPy and CuPy lack; give torch or JAX images")
    return name


class _Array(Protocol):
    def __dlpack_device__(self) -> Any: ...


_ArrayT = TypeVar("_ArrayT", bound=_Array)
_Options = ParamSpec("_Options")


class _Operation(Protocol[_Options]):
    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, image: _ArrayT, *args: _Options.args, **kwargs: _Options.kwargs
    ) -> _ArrayT: ...
    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, image: Sequence[_ArrayT], *args: _Options.args, **kwargs: _Options.kwargs
    ) -> _ArrayT: ...
    @overload
    def __call__(
        self, image: object, *args: _Options.args, **kwargs: _Options.kwargs
    ) -> NDArray[Any]: ...


def keeps_kind(function: Callable[Concatenate[Any, _Options], Any]) -> _Operation[_Options]:
    """Tell type checkers that arrays give their own kind, and anything else gives NumPy."""
    return cast("_Operation[_Options]", function)
