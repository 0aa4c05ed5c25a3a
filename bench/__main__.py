"""Print our time for each row, beside the copy floor and the peers that are installed."""

import argparse
import os
import statistics
from collections.abc import Iterable
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path

import subtexel as stx
from bench import cpu, preprocessing, stereo_scores, vision
from bench.everyday import EVERYDAY
from bench.rows import JPEG_TARGETS, ROWS, TRAINING_TARGETS, Row

DATA = Path(os.environ.get("SUBTEXEL_TEST_DATA", "../shared/data"))


def print_table(
    title: str, results: Iterable[tuple[Row | str, dict[str, float | None]]], digits: int
) -> None:
    print(f"\n{title}")
    leads = []
    for index, (row, times) in enumerate(results):
        if index == 0:
            print(" " * 21, *(f"{name:>9}" for name in times))
        cells = ("-" if time is None else f"{time:.{digits}f}" for time in times.values())
        name = row if isinstance(row, str) else row.name
        print(f"{name:21}", *(f"{cell:>9}" for cell in cells), flush=True)
        if lead := times.get("lead"):
            leads.append(lead)
    if leads:
        mean = statistics.geometric_mean(leads)
        print(f"The lead over the fastest peer is {mean:.2f}, and {min(leads):.2f} at the least.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("rows", nargs="*", default=["*"], help="names or patterns, as in 'area_*'")
    parser.add_argument("--device", choices=["cpu", "cuda"], help="by default, all that there are")
    parser.add_argument("--threads", type=int, help="by default, one and then all")
    parser.add_argument("--neighbours", action="store_true", help="add odd sizes and offset views")
    parser.add_argument(
        "--scenes",
        type=Path,
        default=DATA / "stereo",
        help="Middlebury pairs with scenes.tsv, beside stereo-eth3d and stereo-kitti, for scores",
    )
    parser.add_argument(
        "--photos",
        type=Path,
        default=DATA / "jpeg",
        help="a folder with JPEGs in small/ and large/, for the rows of files and training",
    )
    parser.add_argument(
        "--photo",
        type=Path,
        default=DATA / "photos" / "kodim05.png",
        help="the photo for the rows of machine vision",
    )
    options = parser.parse_args()
    every_row = [*EVERYDAY, *ROWS]
    chosen = [row for row in every_row if any(fnmatch(row.name, name) for name in options.rows)]
    mixed, imagenet = (
        any(fnmatch(row, name) for name in options.rows)
        for row in ("preprocess_mixed", "preprocess_imagenet")
    )
    jpegs, steps, inspections = (
        [it for it in targets if any(fnmatch(it, name) for name in options.rows)]
        for targets in (JPEG_TARGETS, TRAINING_TARGETS, vision.VISION_ROWS)
    )
    if not (chosen or mixed or imagenet or jpegs or steps or inspections):
        parser.error(f"no row matches; there are {', '.join(row.name for row in every_row)}")

    if (jpegs or steps) and not options.photos.is_dir():
        print(f"The rows of JPEG files and training need the folder '{options.photos}'.")
        jpegs = steps = []
    if inspections and not options.photo.is_file():
        print(f"The rows of machine vision need the file '{options.photo}'.")
        inspections = []
    has_recipe = "train_randaugment" in steps and find_spec("torchvision")

    def expanded(rows: Iterable[Row]) -> list[Row]:
        return [it for row in rows for it in [row, *row.neighbours() * options.neighbours]]

    info = stx.info()
    if options.device == "cuda" or (options.device is None and info["gpus"]):
        if not info["gpus"] or not find_spec("torch"):
            parser.error("the GPU rows need a GPU and torch; install it, or give --device cpu")
        from bench import gpu, jpeg, training

        print_table(f"{info['gpus'][0]['name']}, microseconds", gpu.measure(expanded(chosen)), 1)
        if mixed:
            preprocessing.print_mixed(find_spec("torchvision") is not None)
        if jpegs:
            title = f"JPEG files, with {jpeg.THREADS} host threads, microseconds by the wall clock"
            print_table(title, jpeg.measure(jpegs, options.photos), 0)
        if steps:
            print_table(
                "Augmentation, microseconds", training.measure_steps(steps, options.photos), 1
            )
        if inspections:
            times = vision.measure_on_gpu(inspections, options.photo, options.neighbours)
            print_table("Machine vision, microseconds", times, 1)
        if has_recipe:
            training.print_recipe_on_gpu(options.photos)
        print(f"A small call takes {gpu.host_microseconds():.1f} microseconds on the host.")
    if options.device != "cuda":
        rows = expanded(row.halved() for row in chosen)
        cores = len(os.sched_getaffinity(0))
        for threads in [options.threads] if options.threads else sorted({1, cores}):
            title = f"CPU ({info['vector_target']}), threads: {threads}, milliseconds"
            print_table(title, cpu.measure(rows, threads), 2)
            if inspections:
                times = vision.measure_on_cpu(inspections, options.photo, threads)
                print_table("Machine vision", times, 2)
        if imagenet:
            preprocessing.print_imagenet()
        if has_recipe:
            from bench import training

            training.print_recipe_on_cpu(options.photos)
    if any(row.operation == "match" for row in chosen):
        stereo_scores.print_scores(options.scenes)


if __name__ == "__main__":
    main()
