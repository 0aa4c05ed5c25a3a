"""The names that an option takes. test_names.py holds them equal to the C++ library's."""

import inspect
import typing


def names_in(annotation):
    """The strings of a Literal, or of a union with one."""
    if typing.get_origin(annotation) is typing.Literal:
        return list(typing.get_args(annotation))
    return [name for part in typing.get_args(annotation) for name in names_in(part)]


def choices(function, keyword):
    return names_in(inspect.signature(function).parameters[keyword].annotation)
