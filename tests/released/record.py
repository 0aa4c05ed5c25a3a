"""Records a release in a new folder beside this file. It needs torch, for bfloat16.

In the tests folder, with that release's build:

    PYTHONPATH=BUILD/python:python python -m released.record NAME BUILD/bin/subtexel

Then put a C++ program that uses what is new into the folder, and name the folder in CMakeLists.txt.
A record is never edited afterwards. It leaves out the calls that an earlier one holds.
"""

import os
import pickle
import sys
import tempfile
from pathlib import Path

from places import NumPy, Torch
from released import calls
from released.command_lines import REPORTS, command_lines, unused_flags
from released.inputs import Inputs
from released.results import TORCH_GROUPS, digest_of, read_groups
from released.signatures import public_names


def write_pickles(inputs):
    for name, call in calls.PICKLES.items():
        (inputs.record / f"{name}.pickle").write_bytes(pickle.dumps(eval(call, inputs.names())))
        loaded, made = (digest_of(f"fields({it})", inputs) for it in (f"pickled({name!r})", call))
        assert loaded == made, f"the pickle of {call} loses something"


def earlier_calls(record):
    """The other records' calls, apart from those that load a record's own pickles."""
    others = {path.parent for path in record.parent.glob("*/results.txt")} - {record}
    groups = (group for other in others for group in read_groups(other).values())
    return {call for group in groups for _, call in group if "pickled(" not in call}


def result_lines(record, program):
    groups = {group.__name__: group() for group in calls.GROUPS}
    groups["command"] = [f"command({line!r})" for line in command_lines()]
    groups["command"] += [f"printed({line!r})" for line in REPORTS]
    earlier = earlier_calls(record)
    for group, texts in groups.items():
        inputs = Inputs(Torch("cpu") if group in TORCH_GROUPS else NumPy(), record, program)
        lines = []
        for call in dict.fromkeys(text for text in texts if text not in earlier):
            try:
                lines.append(f"{digest_of(call, inputs)} {call}\n")
            except (ValueError, TypeError) as refusal:
                print(f"Left out of {group}: {refusal}")
        if lines:
            yield from (f"[{group}]\n", *lines)


def main(name, program):
    if unused := list(unused_flags(program)):
        sys.exit(f"Add these flags to command_lines.py first: {', '.join(unused)}")
    record = Path(__file__).resolve().parent / name
    record.mkdir(exist_ok=True)
    signatures = (f"{name}{parameters}\n" for name, parameters in public_names().items())
    (record / "signatures.txt").write_text("".join(signatures))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_pickles(Inputs(NumPy(), record, program))
        (record / "results.txt").write_text("".join(result_lines(record, program)))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve())
