"""Each example of the README and the docs runs, beside its files, and each anchor exists."""

import os
import re
import shlex
import subprocess
import textwrap
from pathlib import PurePath

import numpy as np
import pytest

import subtexel as stx
from locations import BUILD, COMMAND, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CAMERA = """
image_width: 160
image_height: 120
camera_matrix: {{rows: 3, cols: 3, data: [200, 0, 80, 0, 200, 60, 0, 0, 1]}}
distortion_model: plumb_bob
distortion_coefficients: {{rows: 1, cols: 5, data: [-0.1, 0, 0, 0, 0]}}
rectification_matrix: {{rows: 3, cols: 3, data: [1, 0, 0, 0, 1, 0, 0, 0, 1]}}
projection_matrix: {{rows: 3, cols: 4, data: [200, 0, 80, {shift}, 0, 200, 60, 0, 0, 0, 1, 0]}}
"""
FENCE = re.compile(r"^ *(`{3,}|~{3,}) *([^\n]*)\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)
FRAMEWORKS = ("torch", "torchvision", "timm", "transformers")

LANGUAGES_RUN = {"python", "sh", "cpp"}
LANGUAGES_NOT_RUN = {
    "cmake": "it is a part of the reader's own project",
    "text": "it is output or a formula",
    "": "it is plain text too",
}
# A shell line is run if it has no programs but these, none of which leaves the test's folder.
PROGRAMS_RUN = {"subtexel", "cat", "echo", "grep", "head", "ls", "mkdir", "sort", "tail", "wc"}
PROGRAMS_NOT_RUN = {
    "make": "it builds, and may install packages; only its targets are checked",
    "cmake": "it builds or installs the library",
    "pip": "it installs packages",
    "g++": "it needs an installed library",
    "pkg-config": "it needs an installed library",
    "compute-sanitizer": "it needs a GPU, and repeats the C++ tests",
    "pytest": "it is this suite",
    "bench": "the benchmark is long, and needs the libraries that it compares",
}
# Ray contacts other hosts unless it is confined, so test_ray.py runs this in a network namespace.
RAY_EXAMPLE = re.compile(r"python examples/ray_resize\.py \w+ \w+ --width \d+")


def fences(text):
    return [(language, textwrap.dedent(code)) for _, language, code in FENCE.findall(text)]


def blocks(language):
    found = [(page.name, *fence) for page in PAGES for fence in fences(page.read_text())]
    return [(page, code) for page, its_language, code in found if its_language == language]


def lines_of(script):
    """Continued lines are joined, and a loop counts as one line."""
    joined = re.sub(r"\\\n|(?<=[|&])\n", " ", script)
    lines = re.findall(r"^for .*?^done\b[^\n]*|^[^\n]+", joined, re.MULTILINE | re.DOTALL)
    return [line.strip() for line in lines if shlex.split(line, comments=True)]


def calls_in(line):
    """Each call of a shell line, as its program's name and then its arguments."""
    calls = []
    for part in line.splitlines():
        lexer = shlex.shlex(part, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        calls.append([])
        for word in lexer:
            if word in ("|", "||", "&", "&&", ";"):
                calls.append([])
            elif calls[-1] or not re.match(r"\w+=|do$|done$", word):
                calls[-1].append(word)
    calls = [[PurePath(call[0]).name, *call[1:]] for call in calls if call and call[0] != "for"]
    return [call[2:] if call[:2] == ["python", "-m"] else call for call in calls]


def programs_in(line):
    return {call[0] for call in calls_in(line)}


def is_run(line):
    return programs_in(line) <= PROGRAMS_RUN


def is_excused(line):
    return programs_in(line) <= PROGRAMS_NOT_RUN.keys() or bool(RAY_EXAMPLE.fullmatch(line))


def anchors_of(text):
    """As GitHub makes them from the headings."""
    anchors = set()
    for heading in re.findall(r"^#+ (.*)", FENCE.sub("", text), re.MULTILINE):
        words = re.sub(r"\]\(.*?\)", "", heading).strip().lower()
        anchor = first = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{first}-{repeats}"
        anchors.add(anchor)
    return anchors


SHELL_LINES = [(page, line) for page, script in blocks("sh") for line in lines_of(script)]


@pytest.fixture
def image(photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pixels = stx.read(photo)[600:720, 200:360].copy()
    os.mkdir("photos")
    stx.write("photos/first.jpg", pixels)
    for name in (
        "photo.jpg",
        "portrait.jpg",
        "logo.png",
        "page.png",
        "scan.png",
        "left.png",
        "right.png",
    ):
        stx.write(name, pixels)
    stx.write("raw.png", pixels[..., 1].astype(np.uint16) * 16)
    for name, shift in (("camera.yaml", 0), ("left.yaml", 0), ("right.yaml", -20)):
        (tmp_path / name).write_text(CAMERA.format(shift=shift))
    (tmp_path / "look.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n1 0.5 1\n")
    return pixels


@pytest.mark.parametrize(("page", "code"), blocks("python"), ids=lambda text: text.split()[0])
def test_a_python_example_runs(image, page, code):
    for name in re.findall(r"^ *(?:import|from) (\w+)", code, re.MULTILINE):
        if name in FRAMEWORKS:
            pytest.importorskip(name, reason=f"{name} is not installed")
    names = dict.fromkeys(("image", "page", "left", "right"), image)
    names |= {"stx": stx, "np": np, "homography": np.eye(3)}
    given = set(names) | {"__builtins__"}
    exec(compile(code, page, "exec"), names)
    assert set(names) - given


def test_the_cpp_examples_run(image):
    program = (ROOT / "tests" / "docs" / "examples.cpp").read_text()
    for page, code in blocks("cpp"):
        assert " ".join(code.split()) in " ".join(program.split()), page
    printed = subprocess.check_output(BUILD / "tests" / "docs_examples", text=True)
    assert printed.split() == ["200", "55", "90", "7", "33"]


@pytest.mark.parametrize("line", [line for _, line in SHELL_LINES if is_run(line)])
def test_a_command_runs(image, line):
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", line],
        env={**os.environ, "PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_block_escapes(page):
    text = page.read_text()
    assert {language for language, _ in fences(text)} <= LANGUAGES_RUN | LANGUAGES_NOT_RUN.keys()
    assert not re.findall(r".*(?:```|~~~).*", FENCE.sub("", text)), "a fence was not understood"


def test_no_shell_line_escapes():
    assert not [
        (page, line) for page, line in SHELL_LINES if not (is_run(line) or is_excused(line))
    ]


@pytest.mark.parametrize(
    ("script", "run", "excused"),
    [
        ("cat a.jpg | subtexel resize - - \\\n  --width 8 > b.jpg  # it's small", True, False),
        ("subtexel correlate a.png b.png --kernel '0,1;1,0'", True, False),
        ("JOBS=2 make packages && build/venv/bin/pip install .", False, True),
        ("for tool in a b; do\n  compute-sanitizer --tool $tool x\ndone", False, True),
        ("make demo && subtexel info", False, False),
        ("subtexel info | unknown", False, False),
        ("python script.py", False, False),
    ],
)
def test_a_shell_line_is_judged_by_all_of_its_programs(script, run, excused):
    (line,) = lines_of(script)
    assert (is_run(line), is_excused(line)) == (run, excused)


def test_make_has_each_target():
    makefile = (ROOT / "Makefile").read_text()
    targets = re.findall(r"^([\w-]+):(?!=)", makefile, re.MULTILINE)
    in_prose = [
        (page.name, line.replace("\n", " "))
        for page in PAGES
        for line in re.findall(r"`(make [^`]+)`", FENCE.sub("", page.read_text()))
    ]
    for page, line in SHELL_LINES + in_prose:
        for program, *arguments in calls_in(line):
            named = {word for word in arguments if re.fullmatch(r"[a-z][\w-]*", word)}
            assert program != "make" or named <= set(targets), f"{page}: {line}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_anchor_leads_to_a_heading(page):
    links = re.findall(r"\]\(((?:[\w./-]+\.md)?)#([^)]+)\)", FENCE.sub("", page.read_text()))
    assert not [
        f"{name}#{anchor}"
        for name, anchor in links
        if anchor not in anchors_of((page.parent / (name or page.name)).read_text())
    ]
