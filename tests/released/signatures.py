"""The package's public names as lines of text, and the ways in which such a line may change."""

import dataclasses
import inspect
from inspect import Parameter

import subtexel as stx


def _members(owner):
    """Yields each public name with its object, which is None for the field of a data class."""
    if dataclasses.is_dataclass(owner):
        yield from ((field.name, None) for field in dataclasses.fields(owner))
    for name in getattr(owner, "__all__", None) or dir(owner):
        if not name.startswith("_") and not hasattr(tuple, name) and hasattr(owner, name):
            yield name, getattr(owner, name)


def _parameters(function):
    signature = inspect.signature(function)
    bare = [it.replace(annotation=it.empty) for it in signature.parameters.values()]
    return str(inspect.Signature(bare))


def public_names(owner=stx, prefix=""):
    """Maps each dotted name to its parameters in brackets, or to "" if it cannot be called."""
    names = {}
    for name, member in _members(owner):
        names[prefix + name] = _parameters(member) if callable(member) else ""
        if inspect.ismodule(member) or inspect.isclass(member):
            names |= public_names(member, f"{prefix}{name}.")
    return names


def _parsed(parameters):
    return inspect.signature(eval(f"lambda {parameters[1:-1]}: None")).parameters


def _positional(parameters):
    return [name for name, it in parameters.items() if it.kind < Parameter.KEYWORD_ONLY]


def breaking_changes(old_text, new_text):
    """Yields what a caller of the old parameters could notice in the new ones.

    A release may append parameters that have defaults, and give a default to one that had none.
    """
    if new_text is None:
        yield "is gone"
    elif not old_text or not new_text:
        if old_text != new_text:
            yield "changed between an attribute and a function"
    else:
        yield from _changed_parameters(_parsed(old_text), _parsed(new_text))


def _changed_parameters(old, new):
    if _positional(new)[: len(_positional(old))] != _positional(old):
        yield f"takes {_positional(new)} by position, but took {_positional(old)}"
    for name, was in old.items():
        if name not in new:
            yield f"lost the parameter {name}"
        elif new[name].kind != was.kind:
            yield f"made {name} {new[name].kind.description}"
        elif was.default is not was.empty and repr(new[name].default) != repr(was.default):
            yield f"changed {was} to {new[name]}"
    for name in new.keys() - old.keys():
        if new[name].default is Parameter.empty:
            yield f"gained {name}, which has no default"
