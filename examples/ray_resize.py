"""Resize a folder of images with Ray Data: on this machine, or on the cluster at RAY_ADDRESS."""

import argparse
import dataclasses
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ray

import subtexel as stx

JPEG_EXTENSIONS = {".jpg", ".jpeg"}
EXTENSIONS = JPEG_EXTENSIONS | {".png", ".tif", ".tiff", ".webp", ".pnm", ".ppm", ".pgm", ".pfm"}
# While one worker loads its files, another uses the GPU. Each has a CUDA context on it.
WORKERS_PER_GPU = 4
# A GPU decodes and encodes a whole batch at once. A CPU would only need more memory for one.
BATCH_SIZES = {"cuda": 32, "cpu": 2}


class Resizer:
    """One worker. Only names and errors pass through Ray, so each node must see both folders."""

    def __init__(self, source: Path, target: Path, width: int, device: str) -> None:
        self.source, self.target, self.width = source, target, width
        self.device = "cuda" if device == "cuda" else None
        self.errors: dict[str, str] = {}
        stx.set_num_threads(1)

    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        names = list(batch["name"])
        images = stx.read_batch(
            [self.source / name for name in names],
            target=None,
            dtype=None,
            device=self.device,
            on_error=lambda index, error: self.fail(names[index], error),
        )
        photos = []
        for name, image in zip(names, images, strict=True):
            if image is None:
                continue
            with self.blaming(name):
                metadata = dataclasses.replace(stx.read_metadata(self.source / name), exif=None)
                alpha: Any = "straight" if metadata.channels in (2, 4) else "none"
                small = stx.resize(image, width=self.width, alpha=alpha)
                (self.target / name).parent.mkdir(parents=True, exist_ok=True)
                if metadata.format == "jpeg" and Path(name).suffix.lower() in JPEG_EXTENSIONS:
                    photos.append((name, small, metadata))
                else:
                    stx.write(self.target / name, small, metadata=metadata)
        self.write_photos(photos)
        return {"error": [self.errors.pop(name, "") for name in names]}

    def write_photos(self, photos: list[tuple[str, Any, stx.Metadata]]) -> None:
        """In one call if it can be, and otherwise one by one, to find the file at fault."""
        try:
            images, metadata = [it[1] for it in photos], [it[2] for it in photos]
            files = stx.encode(images, "jpeg", metadata=metadata)
            for (name, _, _), file in zip(photos, files, strict=True):
                (self.target / name).write_bytes(file)
        except OSError:
            for name, image, own_metadata in photos:
                with self.blaming(name):
                    stx.write(self.target / name, image, metadata=own_metadata)

    def fail(self, name: str, error: Exception) -> None:
        self.errors[name] = f"{name}: {error}"

    @contextmanager
    def blaming(self, name: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, TypeError, MemoryError) as error:
            self.fail(name, error)


def resize_folder(source: Path, target: Path, width: int, device: str, names: list[str]) -> int:
    """Count the files that failed, and print their errors."""
    # The pool has no upper size, so it grows with the cluster. That may have no workers yet.
    results = ray.data.from_items([{"name": name} for name in names]).map_batches(
        Resizer,
        batch_size=BATCH_SIZES[device],
        fn_constructor_args=(source, target, width, device),
        compute=ray.data.ActorPoolStrategy(min_size=1),
        num_cpus=1,
        num_gpus=1 / WORKERS_PER_GPU if device == "cuda" else 0,
    )
    failed = 0
    for row in results.iter_rows():
        if row["error"]:
            print(row["error"], file=sys.stderr)
            failed += 1
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--width", type=int, required=True)
    parser.add_argument(
        "--device", choices=["cpu", "cuda"], help="by default, cuda if the cluster has a GPU now"
    )
    options = parser.parse_args()
    source, target = options.source.resolve(), options.target.resolve()
    if target.is_relative_to(source) or source.is_relative_to(target):
        parser.error(f"'{source}' and '{target}' overlap; give an output folder of its own")
    images = (path for path in source.rglob("*") if path.suffix.lower() in EXTENSIONS)
    names = sorted(str(path.relative_to(source)) for path in images)
    if not names:
        parser.error(f"there is no image in '{source}'")

    ray.init(include_dashboard=False, ignore_reinit_error=True)
    device = options.device or ("cuda" if ray.cluster_resources().get("GPU") else "cpu")
    failed = resize_folder(source, target, options.width, device, names)
    on_gpus = len(names) - failed if device == "cuda" else 0
    print(f"{len(names) - failed - on_gpus} written on CPUs, {on_gpus} on GPUs, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
