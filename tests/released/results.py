"""Recorded results. Under each [group], a line holds a digest and the Python call that gave it."""

import hashlib

import numpy as np

from released.inputs import Inputs

# Other groups give the same results with every array library, and on every device.
HOST_GROUPS = ("files", "file_options", "command")
TORCH_GROUPS = ("bfloat16",)


def read_groups(record):
    """Maps each group of the record's folder to its (digest, call) pairs."""
    groups = {}
    for line in (record / "results.txt").read_text().splitlines():
        if line.startswith("["):
            calls = groups[line.strip("[]")] = []
        elif line:
            calls.append(tuple(line.split(" ", 1)))
    return groups


def _described(value, place):
    """Plain data with the type, shape and bits of each array. All NaNs count as one."""
    if isinstance(value, tuple | list):
        return [_described(part, place) for part in value]
    if not hasattr(value, "dtype"):
        return value
    if str(value.dtype) == "torch.bfloat16":
        return "bfloat16", _described(value.float(), place)
    array = value if isinstance(value, np.ndarray) else place.get(value)
    if array.dtype.kind == "f":
        array = np.where(np.isnan(array), array.dtype.type("nan"), array)
    return array.dtype.name, array.shape, hashlib.sha256(array.tobytes()).hexdigest()


def digest_of(call, inputs):
    result = _described(eval(call, inputs.names()), inputs.place)
    return hashlib.sha256(repr(result).encode()).hexdigest()[:10]


def changed_calls(record, group, place, command=None):
    """The group's calls that now fail or give another result. Files go to the working folder."""
    inputs, changed = Inputs(place, record, command), []
    for digest, call in read_groups(record)[group]:
        try:
            if digest_of(call, inputs) != digest:
                changed.append(call)
        except Exception as error:
            changed.append(f"{call} raised {error!r}")
    return changed
