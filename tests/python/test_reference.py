"""The reference pages list exactly what the package and the command offer."""

import inspect
import re

import subtexel as stx
from locations import ROOT
from programs import help_of


def public_callables(owner, prefix=""):
    for name in getattr(owner, "__all__", None) or vars(owner):
        member = None if name.startswith("_") else getattr(owner, name)
        if callable(member):
            yield prefix + name, member
        if inspect.ismodule(member) or inspect.isclass(member):
            yield from public_callables(member, f"{prefix}{name}.")


def as_documented(function):
    signature = inspect.signature(function)
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name not in ("self", "layout", "out", "stream")
    ]
    text = str(signature.replace(parameters=parameters, return_annotation=signature.empty))
    return text.replace("'", '"').replace("=None", "")


def test_every_function_has_its_signature():
    page = (ROOT / "docs" / "reference.md").read_text()
    documented = dict(re.findall(r"^\| `([\w.]+)(\(.*?\))` \|", page, re.MULTILINE))
    assert documented == {name: as_documented(it) for name, it in public_callables(stx)}


def test_every_command_has_its_options():
    page = (ROOT / "docs" / "command-line.md").read_text()
    rows = dict(re.findall(r"^\| (`\w+`.*?|All.*?) \| (.*?) \|$", page, re.MULTILINE))
    commands = re.findall(r"^  (\w+) ", help_of().partition("Subcommands:")[2], re.MULTILINE)
    assert "resize" in commands
    for command in commands:
        listed = " ".join(
            options
            for names, options in rows.items()
            if (f"`{command}`" in names) != names.startswith("All")
        )
        offered = re.findall(r"^  (--[\w-]+)", help_of(command), re.MULTILINE)
        assert sorted(re.findall(r"--[\w-]+", listed)) == sorted(offered), command


def test_every_link_leads_to_a_file():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
