"""Warnings that point at the user's own line."""

import inspect
import warnings


def warn_caller(message: str) -> None:
    """Give a UserWarning that names the innermost line outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)
