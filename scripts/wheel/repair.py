"""repair.py PLACE FOLDER: bundle the libraries that a wheel needs, with their licences.

PLACE is the folder in which scripts/wheel/build works. The result goes into FOLDER.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import files
from pathlib import Path

MOST_BYTES = 40_000_000
PLATFORM = "manylinux_2_28_x86_64"
# conda-forge's packages whose code is compiled or linked into the module itself.
LINKED_PACKAGES = ["cli11", "cuda-cudart-static_linux-64"]
LICENCE_NAME = re.compile("LICEN[CS]E|COPYING|PATENTS")


def run_module(*command: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *command], check=True, stdout=subprocess.DEVNULL)


def only(folder: Path, pattern: str) -> Path:
    (path,) = folder.glob(pattern)
    return path


def original_name(bundled: Path) -> str:
    """auditwheel puts a hash in the name, as in libpng16-0a1b2c3d.so.16.39.0."""
    return re.sub(r"(-[0-9a-f]{8})+(?=\.so)", "", bundled.name)


def joined(notices: list[Path]) -> str:
    return "\n\n".join(path.read_text() for path in sorted(notices) if path.is_file())


def conda_notices(place: Path, tree: Path) -> dict[str, str]:
    """Of the linked packages and the bundled ones. A library of unknown origin is an error."""
    bundled = {f"lib/{original_name(path)}" for path in tree.glob("subtexel.libs/*")}
    unexplained = {name for name in bundled if not (place / "libraries/prefix" / name).exists()}
    notices = {}
    for path in place.glob("toolchain/conda-meta/*.json"):
        package = json.loads(path.read_text())
        if package["name"] in LINKED_PACKAGES or unexplained & set(package["files"]):
            if "GPL" in package["license"]:
                sys.exit(f"The wheel would hold {package['name']}, under {package['license']}.")
            folder = Path(package["extracted_package_dir"], "info", "licenses")
            notices[package["name"]] = joined(list(folder.rglob("*")))
            unexplained -= set(package["files"])
    if unexplained:
        sys.exit(f"The wheel would hold {', '.join(unexplained)}, from outside its toolchain.")
    return notices


def source_notices(place: Path) -> dict[str, str]:
    return {
        source.name: joined([path for path in source.iterdir() if LICENCE_NAME.match(path.name)])
        for source in place.glob("libraries/sources/*")
        if source.is_dir()
    }


def nanobind_notices() -> dict[str, str]:
    def text_of(pattern: str) -> str:
        return next(file for file in files("nanobind") or [] if file.match(pattern)).read_text()

    return {
        "nanobind": text_of("licenses/LICENSE"),
        "robin-map": text_of("robin_map.h").partition("#ifndef")[0],
    }


def add_notices(place: Path, tree: Path) -> None:
    licences = only(tree, "*.dist-info") / "licenses"
    licences.mkdir(exist_ok=True)
    notices = conda_notices(place, tree) | source_notices(place) | nanobind_notices()
    for title, notice in notices.items():
        if not notice:
            sys.exit(f"No licence was found for {title}.")
        (licences / f"{title}.txt").write_text(notice)


def main(place: Path, folder: Path) -> None:
    wheel = only(place, "unrepaired/*.whl")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        run_module("auditwheel", "repair", wheel, "--plat", PLATFORM, "--only-plat", "-w", work)
        run_module("wheel", "unpack", only(work, "*.whl"), "--dest", work)
        tree = only(work, "*/*.dist-info").parent
        add_notices(place, tree)
        run_module("wheel", "pack", tree, "--dest-dir", work)
        repaired = only(work, "*.whl")
        # libdeflate packs the same format about 7% tighter than zlib.
        subprocess.run(["advzip", "--recompress", "-2", "--quiet", repaired], check=True)
        size = repaired.stat().st_size
        if size >= MOST_BYTES:
            sys.exit(f"The wheel has {size:,} bytes, but must stay under {MOST_BYTES:,}.")
        folder.mkdir(exist_ok=True)
        print(f"{shutil.copy(repaired, folder)}: {size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
