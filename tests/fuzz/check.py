"""check.py BUILD [COUNT]: run each harness over its seeds, and COUNT mutations of each seed.

This needs no libFuzzer, and every run tries the same inputs. One that fails stays in BUILD.
"""

import struct
import subprocess
import sys
from pathlib import Path

from mutations import mutations
from seeds import seeds_by_harness


def main(build: Path, count: int = 600) -> int:
    failures = 0
    for name, seeds in seeds_by_harness().items():
        files = [file for seed in seeds for file in mutations(seed, count)]
        stream = b"".join(struct.pack("=I", len(file)) + file for file in files)
        harness = build / "tests" / "fuzz" / f"check_{name}"
        done = subprocess.run([harness], input=stream, stdout=subprocess.PIPE, check=False)
        passed = len(done.stdout)
        print(f"{name}: {passed} of {len(files)} inputs passed", flush=True)
        if passed < len(files):
            finding = build / f"{name}-failure"
            finding.write_bytes(files[passed])
            print(f"The input that failed is in {finding}")
        failures += done.returncode != 0 or passed < len(files)
    return failures


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), *map(int, sys.argv[2:])))
