"""tidy.py BUILD RECORD [FILE...]: run clang-tidy on the C++ files that have changed.

A file that passes leaves a digest in the folder RECORD. The digest covers the checks, the compile
command, the file and the project's headers that it reaches, so it holds for any checkout.
Kernels are checked as the emulator builds them.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CLANG_TIDY = "clang-tidy-22"
INCLUDE = re.compile(r'^#include ["<](.+?)[">]', re.MULTILINE)
# The precompiled header is g++'s, and would hide a missing include.
UNWANTED_FLAGS = re.compile(r"-Winvalid-pch -include \S+|-o \S+ -c \S+$")


def flags_of_files(build: Path) -> dict[Path, list[str]]:
    entries = json.loads((build / "compile_commands.json").read_text())
    return {
        file: shlex.split(UNWANTED_FLAGS.sub("", entry["command"]))[1:]
        for entry in entries
        if (file := Path(entry["file"])).is_relative_to(ROOT)
        and not file.is_relative_to(ROOT / "build")
        and " -x cu " not in entry["command"]
    }


@functools.cache
def included_by(file: Path, folders: tuple[Path, ...]) -> list[Path]:
    names = INCLUDE.findall(file.read_text())
    candidates = (folder / name for name in names for folder in (file.parent, *folders))
    return [path.resolve() for path in candidates if path.is_file()]


def digest_of(file: Path, flags: list[str], version: bytes) -> str:
    folders = tuple(Path(flag[2:]) for flag in flags if flag.startswith(f"-I{ROOT}"))
    reached = [file]
    for path in reached:
        reached += [header for header in included_by(path, folders) if header not in reached]
    digest = hashlib.sha256(version + shlex.join(flags).replace(str(ROOT), "").encode())
    for path in ROOT / ".clang-tidy", *reached:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def main(build: Path, record: Path, only: list[str]) -> bool:
    flags = flags_of_files(build)
    files = [Path(name).resolve() for name in only] or list(flags)
    # Later lines name the machine's processor.
    version = subprocess.check_output([CLANG_TIDY, "--version"]).splitlines()[0]
    record.mkdir(parents=True, exist_ok=True)
    marks = {file: record / digest_of(file, flags[file], version) for file in files}
    changed = [file for file in files if not marks[file].exists()]
    print(f"clang-tidy checks {len(changed)} of {len(files)} files", flush=True)

    def passes(file: Path) -> bool:
        command = [CLANG_TIDY, "--quiet", str(file), "--", *flags[file]]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode == 0:
            marks[file].touch()
        else:
            print(done.stdout, done.stderr, flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(passes, changed)))


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
