"""Resize a folder of images with Ray Data: on this machine, or on the cluster at RAY_ADDRESS."""

import argparse
import dataclasses
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import ray

import subtexel as stx

EXTENSIONS = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".pnm", ".ppm", ".pgm", ".pfm"}
# Decoding takes longer than resizing, so workers share a GPU. Each has a CUDA context on it.
WORKERS_PER_GPU = 8


class Resizer:
    """One worker. Only names and errors pass through Ray, so each node must see both folders."""

    def __init__(self, source: Path, target: Path, width: int) -> None:
        self.source, self.target, self.width = source, target, width
        self.device = "cuda" if ray.get_gpu_ids() else "cpu"
        stx.set_num_threads(1)

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        error = ""
        try:
            self.resize_file(self.source / row["name"], self.target / row["name"])
        except (OSError, ValueError, TypeError, MemoryError) as failure:
            error = f"{row['name']}: {failure}"
        return {"device": self.device, "error": error}

    def resize_file(self, source: Path, target: Path) -> None:
        file = source.read_bytes()
        metadata = stx.read_metadata(file)
        image = stx.read(file)
        if self.device == "cuda":
            import cupy

            small = cupy.asnumpy(self.resize(cupy.asarray(image), metadata))
        else:
            small = self.resize(image, metadata)
        target.parent.mkdir(parents=True, exist_ok=True)
        stx.write(target, small, metadata=dataclasses.replace(metadata, exif=None))

    def resize(self, image: Any, metadata: stx.Metadata) -> Any:
        has_alpha = metadata.channels in (2, 4)
        return stx.resize(image, width=self.width, alpha="straight" if has_alpha else "none")


def resize_folder(source: Path, target: Path, width: int, names: list[str]) -> Counter[str]:
    """Count the files that each kind of device wrote, and print the errors of the others."""
    resources = ray.cluster_resources()
    cores, gpus = int(resources["CPU"]), int(resources.get("GPU", 0))
    workers = min(cores, gpus * WORKERS_PER_GPU or cores)
    results = ray.data.from_items([{"name": name} for name in names]).map(
        Resizer,
        fn_constructor_args=(source, target, width),
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers),
        num_cpus=1,
        num_gpus=1 / WORKERS_PER_GPU if gpus else 0,
    )
    written: Counter[str] = Counter()
    for row in results.iter_rows():
        if row["error"]:
            print(row["error"], file=sys.stderr)
        else:
            written[row["device"]] += 1
    return written


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--width", type=int, required=True)
    options = parser.parse_args()
    source, target = options.source.resolve(), options.target.resolve()
    if target.is_relative_to(source) or source.is_relative_to(target):
        parser.error(f"'{source}' and '{target}' overlap; give an output folder of its own")
    images = (path for path in source.rglob("*") if path.suffix.lower() in EXTENSIONS)
    names = sorted(str(path.relative_to(source)) for path in images)
    if not names:
        parser.error(f"there is no image in '{source}'")

    ray.init(include_dashboard=False, ignore_reinit_error=True)
    written = resize_folder(source, target, options.width, names)
    failed = len(names) - written.total()
    print(f"{written['cpu']} written on CPUs, {written['cuda']} on GPUs, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
