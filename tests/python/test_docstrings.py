"""Every public function, class and method has a docstring with an example, and each one runs."""

import doctest
import inspect

import numpy as np
import pytest

import subtexel as stx
from test_reference import public_callables

DOCUMENTED = {
    "subtexel": stx,
    **dict(public_callables(stx)),
    "Pipeline.__call__": stx.Pipeline.__call__,
}


@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_example_prints_what_it_says(name, tmp_path, monkeypatch):
    text = DOCUMENTED[name].__doc__ or ""
    test = doctest.DocTestParser().get_doctest(text, {"stx": stx, "np": np}, name, None, None)
    assert any(it.want for it in test.examples), f"{name} has no example that shows a result"
    if any("torchvision" in it.source for it in test.examples):
        pytest.importorskip("torchvision", reason="torchvision is not installed")
    monkeypatch.chdir(tmp_path)
    report = []
    if doctest.DocTestRunner(verbose=False).run(test, out=report.append).failed:
        pytest.fail("".join(report), pytrace=False)


def test_every_property_has_a_docstring():
    for owner in filter(inspect.isclass, DOCUMENTED.values()):
        for name, member in vars(owner).items():
            assert not isinstance(member, property) or member.__doc__, (owner, name)
