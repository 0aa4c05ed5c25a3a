"""Every release's names, flags, results and pickles still hold. tests/released has the records."""

import hashlib
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from locations import COMMAND, ROOT
from places import NumPy
from references import noise

sys.path.append(str(ROOT / "tests"))

from released.results import HOST_GROUPS, TORCH_GROUPS, changed_calls, read_groups
from released.signatures import breaking_changes, public_names

RECORDS = sorted(path.parent for path in (ROOT / "tests" / "released").glob("*/results.txt"))
ON_ONE_TARGET = """
import pathlib, sys
from places import NumPy
from released.results import changed_calls
for group in sys.argv[2:]:
    for call in changed_calls(pathlib.Path(sys.argv[1]), group, NumPy()):
        print(call)
"""

each_record = pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.name)


def each_group(is_wanted):
    cases = [
        pytest.param(record, group, id=f"{record.name}-{group}")
        for record in RECORDS
        for group in read_groups(record)
        if is_wanted(group)
    ]
    assert cases
    return pytest.mark.parametrize(("record", "group"), cases)


def is_for_any_array(group):
    return group not in HOST_GROUPS + TORCH_GROUPS


def assert_none_changed(calls):
    if calls:
        heading = f"{len(calls)} calls changed. tests/released/inputs.py defines their inputs."
        pytest.fail("\n".join([heading, *calls[:20]]), pytrace=False)


@each_record
def test_python_names_and_parameters_stay(record):
    today, changes = public_names(), []
    for line in (record / "signatures.txt").read_text().splitlines():
        name, bracket, rest = line.partition("(")
        changes += [f"{name} {it}" for it in breaking_changes(bracket + rest, today.get(name))]
    assert changes == []


@pytest.mark.parametrize(
    ("new", "is_allowed"),
    [
        ("(a, b=1, *, c, d=2)", True),
        ("(a=0, b=1, e=3, *, c=None, f=4, d=2)", True),
        ("(a, e=3, b=1, *, c, d=2)", False),
        ("(a, *, b=1, c, d=2)", False),
        ("(a, b=True, *, c, d=2)", False),
        ("(a, b=1, *, c, d)", False),
        ("(a, b=1, *, c)", False),
        ("(a, b=1, *, c, d=2, e)", False),
        ("", False),
        (None, False),
    ],
)
def test_parameters_may_only_be_appended_or_made_optional(new, is_allowed):
    assert (list(breaking_changes("(a, b=1, *, c, d=2)", new)) == []) == is_allowed


@each_group(is_for_any_array)
def test_results_stay(record, group, place):
    assert_none_changed(changed_calls(record, group, place))


@pytest.mark.parametrize("place", ["torch-cpu", "torch-cuda"], indirect=True)
@each_group(lambda group: group in TORCH_GROUPS)
def test_results_that_only_torch_holds_stay(record, group, place):
    assert_none_changed(changed_calls(record, group, place))


@each_group(lambda group: group in HOST_GROUPS)
def test_files_and_command_lines_stay(record, group, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_none_changed(changed_calls(record, group, NumPy(), COMMAND))


# The tests above ran on the best target, so these are the ones that can lie below it.
@pytest.mark.parametrize("target", ["avx2", "portable"])
@each_record
def test_results_stay_on_narrower_vectors(record, target):
    environment = {**os.environ, "SUBTEXEL_CPU_TARGET": target}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    groups = filter(is_for_any_array, read_groups(record))
    done = subprocess.run(
        [sys.executable, "-c", ON_ONE_TARGET, record, *groups],
        env=environment,
        capture_output=True,
        text=True,
    )
    if "is not available on this CPU" in done.stdout + done.stderr:
        pytest.skip(f"this CPU has no {target}")
    assert done.returncode == 0, done.stderr
    assert_none_changed(done.stdout.splitlines())


def test_pipelines_of_pickle_format_1_give_their_results():
    """The first has every kind of step, and comes with its choices. The second is a processor."""
    stored = (ROOT / "tests" / "released" / "pipelines_1.pickle").read_bytes()
    transform, choices, processor = pickle.loads(stored)
    images = [noise((50, 60, 3), seed=seed) for seed in range(4)]
    results = transform(images, choices=choices), processor(images)["pixel_values"]
    digests = [hashlib.sha256(np.asarray(it).tobytes()).hexdigest()[:16] for it in results]
    assert digests == ["a72c23080f4dd2d6", "05a433893a03e6ff"]
