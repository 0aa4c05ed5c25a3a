"""Element types, and the annotations that operations share."""

import functools
import sys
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


def plain_name(dtype: Any) -> str:
    """Return the name of an array's type, without torch's prefix and without any check."""
    return str(dtype).removeprefix("torch.")


def type_name(dtype: Any, choices: tuple[str, ...] = TYPE_NAMES) -> str:
    """The name of a type given as text, or as NumPy, CuPy or torch spell it."""
    name = plain_name(dtype)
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


@functools.lru_cache(maxsize=64)
def _integer_for(dtype: Any) -> Any:
    """The integer type of the same size, for a type that no kernel knows. Otherwise None."""
    library: Any = np
    if isinstance(dtype, np.dtype):
        name, is_plain_data = dtype.name, not dtype.hasobject
    else:
        library, name = sys.modules.get("torch"), plain_name(dtype)
        is_plain_data = name != str(dtype) and (dtype.is_floating_point or dtype.is_complex)
    if name in (*ARRAY_TYPE_NAMES, "bfloat16") or not is_plain_data:
        return None
    return getattr(library, f"int{8 * dtype.itemsize}", None)


def as_known_type(image: Any, out: Any, filter: str) -> tuple[Any, Any, Callable[[Any], Any]]:
    """Lets "nearest", which only copies elements, take types such as datetime64 and float8.

    It returns the image (or list of images) and `out`, both viewed as integers if they have such a
    type, and a function that gives the result its proper type.
    """
    if not isinstance(filter, str) or filter != "nearest":
        return image, out, _unchanged
    is_list = isinstance(image, list | tuple)
    dtype = getattr(image[0] if is_list and image else image, "dtype", None)
    integer = _integer_for(dtype) if hasattr(dtype, "itemsize") else None
    if integer is None:
        return image, out, _unchanged

    def viewed(name: str, array: Any) -> Any:
        own = getattr(array, "dtype", None)
        if own is None or own != dtype:
            raise TypeError(f"{name} has the type {own}; give {dtype}, as the first image has")
        return array.view(integer)

    if is_list:
        image = [viewed(f"images[{index}]", it) for index, it in enumerate(image)]
    else:
        image = viewed("image", image)
    if out is None:
        return image, None, lambda result: result.view(dtype)
    return image, viewed("out", out), lambda _: out


def _unchanged(result: Any) -> Any:
    return result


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
