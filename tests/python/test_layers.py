"""The lint for the library's layers finds each kind of breach."""

import subprocess
import sys

import pytest

from locations import ROOT


def lint(sources):
    command = [sys.executable, ROOT / "scripts" / "layers.py", sources]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def sources(tmp_path):
    for part in "cpu", "gpu":
        (tmp_path / "engines" / "lut" / part).mkdir(parents=True)
    (tmp_path / "engines/lut/job.hpp").write_text('#include "runtime/table.hpp"')
    (tmp_path / "engines/lut/plan.cpp").write_text('#include "engines/lut/gpu/spans.hpp"')
    assert lint(tmp_path).returncode == 0
    return tmp_path


@pytest.mark.parametrize(
    ("file", "line", "reason"),
    [
        ("base/a.hpp", '#include "gpu/queue.hpp"', "higher layer"),
        ("runtime/a.cpp", "#include <engines/lut/job.hpp>", "higher layer"),
        ("engines/lut/gpu/a.cu", '#include "call/runs.hpp"', "higher layer"),
        ("engines/lut/gpu/a.cu", '#include "engines/gather/job.hpp"', "the engine gather"),
        ("engines/lut/gpu/a.cu", '#include "../../gather/job.hpp"', "from the top"),
        ("ops/a.cpp", '#include "engines/lut/kernels.hpp"', "job.hpp alone"),
        ("ops/a.cpp", '#include "io/file.hpp"', "higher layer"),
        ("io/a.cpp", '#include "engines/lut/kernels.hpp"', "job.hpp alone"),
        ("engines/lut/cpu/a.cpp", "state.queue().mark_stream();", "only runtime/"),
        ("utilities/a.cpp", "", "none of the layers"),
    ],
)
def test_a_breach_is_named(sources, file, line, reason):
    (sources / file).parent.mkdir(exist_ok=True)
    (sources / file).write_text(line)
    done = lint(sources)
    assert done.returncode == 1
    assert f"{file}:1: " in done.stderr
    assert reason in done.stderr


def test_an_engine_needs_all_of_its_parts(sources):
    (sources / "engines/lut/plan.cpp").unlink()
    assert "an engine needs plan.cpp" in lint(sources).stderr
