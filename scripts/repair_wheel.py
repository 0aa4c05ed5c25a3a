"""repair_wheel.py WHEEL FOLDER: bundle the libraries that a wheel needs, with their licences."""

import re
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import files
from pathlib import Path

MOST_BYTES = 40_000_000
# auditwheel's own looks in the interpreter's folder, and so fails after `pip install --user`.
LAUNCHER = """#!python
import os
import sys
from importlib.metadata import distribution

os.execv(distribution("subtexel").locate_file("subtexel.scripts/subtexel"), sys.argv)
"""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def only(folder: Path, pattern: str) -> Path:
    (path,) = folder.glob(pattern)
    return path


def package_of(bundled: Path) -> str:
    """auditwheel puts a hash in the name, as in libpng16-0a1b2c3d.so.16.39.0."""
    name = re.sub(r"(-[0-9a-f]{8})+(?=\.so)", "", bundled.name)
    return output_of("dpkg-query", "--search", f"*/{name}").partition(":")[0]


def installed_file(project: str, pattern: str) -> str:
    return next(file for file in files(project) or [] if file.match(pattern)).read_text()


def notices_for(tree: Path) -> dict[str, str]:
    packages = {"libcli11-dev", *map(package_of, tree.glob("subtexel.libs/*"))}
    notices = {name: Path("/usr/share/doc", name, "copyright").read_text() for name in packages}
    # Debian's notices only point to the long licences.
    for name in re.findall(r"/usr/share/common-licenses/([\w.-]*\w)", " ".join(notices.values())):
        notices[name] = Path("/usr/share/common-licenses", name).read_text()
    return notices | {
        "cuda-runtime": installed_file("nvidia-cuda-runtime", "licenses/LICENSE"),
        "nanobind": installed_file("nanobind", "licenses/LICENSE"),
        "robin-map": installed_file("nanobind", "robin_map.h").partition("#ifndef")[0],
    }


def main(wheel: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        place = Path(name)
        output_of(sys.executable, "-m", "auditwheel", "repair", wheel, "--wheel-dir", place)
        output_of(sys.executable, "-m", "wheel", "unpack", only(place, "*.whl"), "--dest", place)
        tree = only(place, "*/*.dist-info").parent
        only(tree, "*.data/scripts/subtexel").write_text(LAUNCHER)
        licences = only(tree, "*.dist-info") / "licenses"
        licences.mkdir(exist_ok=True)
        for title, notice in notices_for(tree).items():
            (licences / f"{title}.txt").write_text(notice)
        output_of(sys.executable, "-m", "wheel", "pack", tree, "--dest-dir", place)
        repaired = only(place, "*.whl")
        size = repaired.stat().st_size
        if size >= MOST_BYTES:
            sys.exit(f"The wheel has {size:,} bytes, but must stay under {MOST_BYTES:,}.")
        folder.mkdir(exist_ok=True)
        print(f"{shutil.copy(repaired, folder)}: {size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
