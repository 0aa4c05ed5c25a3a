"""layers.py SOURCES: check that the library's folders keep to their layers.

docs/architecture.md explains the rules. Each breach is printed as `file:line: reason`.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["base", "gpu", "runtime", "engines", "call", "ops", "io"]
ENGINE_PARTS = ["job.hpp", "plan.cpp", "cpu", "gpu"]
INCLUDE = re.compile(r'#\s*(?:include|define HWY_TARGET_INCLUDE)\s*["<]([^">]+)[">]')
# What decides how long GPU memory lives. gpu/ implements these, and only runtime/ calls them.
LIFETIME = re.compile(
    r"\b(mark_stream|(upload|release)_table|(create|release)_texture|allocate_for_graph"
    r"|(allocate|release|keep)_scratch|(allocate|release)_pinned)\b"
)


def fault_in_include(own: tuple[str, ...], other: tuple[str, ...]) -> str | None:
    """Both are paths from the top of the sources."""
    if ".." in other:
        return "an include must give its path from the top of the sources"
    if other[0] not in LAYERS or own[0] == other[0] != "engines":
        return None
    if LAYERS.index(other[0]) > LAYERS.index(own[0]):
        return f"{own[0]}/ may not include {other[0]}/, which is a higher layer"
    if other[0] == own[0] == "engines" and other[1] != own[1]:
        return f"the engine {own[1]} may not include the engine {other[1]}"
    if other[0] == "engines" != own[0] and other[2:] != ("job.hpp",):
        return "from outside, an engine is used through its job.hpp alone"
    return None


def faults_in_file(sources: Path, path: Path) -> Iterator[str]:
    own = path.relative_to(sources).parts
    if own[0] not in LAYERS:
        yield f"{path}:1: it is in none of the layers"
        return
    for number, line in enumerate(path.read_text().splitlines(), 1):
        include = INCLUDE.match(line)
        if include and (fault := fault_in_include(own, Path(include[1]).parts)):
            yield f"{path}:{number}: {fault}"
        call = LIFETIME.search(line.partition("//")[0])
        if call and own[0] not in ("gpu", "runtime"):
            yield f"{path}:{number}: only runtime/ may call {call[0]}"


def faults(sources: Path) -> Iterator[str]:
    for path in sorted(sources.rglob("*")):
        if path.suffix in (".cpp", ".hpp", ".cu", ".cuh"):
            yield from faults_in_file(sources, path)
    for engine in sorted(sources.glob("engines/*")):
        for part in ENGINE_PARTS:
            if not (engine / part).exists():
                yield f"{engine}:1: an engine needs {part}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
