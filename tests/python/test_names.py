"""The annotations and the command's help offer the names that the C++ library defines."""

import ast
import inspect
import re
import typing

import pytest

import subtexel as stx
from choices import choices, names_in
from locations import BUILD
from programs import help_of
from subtexel import _names, _types

ALIASES = {name: names_in(it) for name, it in vars(_names).items() if names_in(it)}
# The aliases that are a part of an enumeration, and what they leave out of it.
LEFT_OUT = {
    "FixedSizeFit": {"contain"},
    "Match": {"none"},
    "PixelFormat": set(ALIASES["Format"]) - set(ALIASES["PixelFormat"]),
    "SampleFilter": {"area", "box", "hamming", "mitchell"},
    "YuvFormat": set(ALIASES["Format"]) - set(ALIASES["YuvFormat"]),
}


def test_the_aliases_are_the_enumerations_in_the_generated_stubs():
    stubs = (BUILD / "python" / "subtexel" / "_native.pyi").read_text()
    native = {frozenset(ast.literal_eval(it)) for it in re.findall(r"Literal(\[.*?\])", stubs)}
    aliases = {frozenset({*names, *LEFT_OUT.get(alias, ())}) for alias, names in ALIASES.items()}
    assert aliases == native


def test_no_signature_has_a_list_of_its_own():
    known = [*ALIASES.values(), list(typing.get_args(_types.Layout)), ["auto"], []]
    members = [getattr(owner, name) for owner in (stx, stx.stereo) for name in owner.__all__]
    for function in filter(callable, [*members, stx.Camera.undistort]):
        for keyword in inspect.signature(function).parameters:
            assert choices(function, keyword) in known, (function, keyword)


@pytest.mark.parametrize(
    ("command", "function", "keywords"),
    [
        ("resize", stx.resize, "filter fit"),
        ("rotate", stx.rotate, "filter border precision fetch"),
        ("warp", stx.warp, "filter border precision fetch"),
        ("undistort", stx.Camera.undistort, "filter border precision fetch"),
        ("lut", stx.apply_lut, "filter"),
        ("blur", stx.gaussian_blur, "border"),
        ("median", stx.median, "border"),
        ("sobel", stx.sobel, "output border"),
        ("stereo", stx.stereo.match, "method quality"),
        ("convert", stx.read, "color"),
    ],
)
def test_the_help_has_pythons_names_and_defaults(command, function, keywords):
    text = help_of(command)
    for keyword in keywords.split():
        default = inspect.signature(function).parameters[keyword].default
        listed = re.search(rf"--{keyword} TEXT .*: (.*)", text)[1]
        assert re.split(", | or ", listed) == [
            f"{name} (default)" if name == default else name for name in choices(function, keyword)
        ]
