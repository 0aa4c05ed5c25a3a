"""run.py BUILD SECONDS: run each libFuzzer harness. Its corpus and any finding stay in BUILD."""

import subprocess
import sys
from pathlib import Path

from seeds import seeds_by_harness


def main(build: Path, seconds: str) -> int:
    failures = 0
    for name, files in seeds_by_harness().items():
        corpus = build / "corpus" / name
        corpus.mkdir(parents=True, exist_ok=True)
        for index, file in enumerate(files):
            (corpus / f"seed-{index}").write_bytes(file)
        limits = [f"-max_total_time={seconds}", "-timeout=10", "-malloc_limit_mb=256"]
        output = [
            "-verbosity=0",
            "-print_funcs=0",
            "-print_final_stats=1",
            f"-artifact_prefix={build}/{name}-",
        ]
        print(name, flush=True)
        harness = build / "tests" / "fuzz" / f"fuzz_{name}"
        failures += subprocess.run([harness, corpus, *limits, *output]).returncode != 0
    return failures


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
