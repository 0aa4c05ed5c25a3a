"""Time the command on a folder of large JPEGs, beside vipsthumbnail or on each device."""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

PHOTO_SIZE = (4032, 3024)
SIDE = 256
# Below 90, both programs halve the chroma.
QUALITY = 85


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: float


class Contender(NamedTuple):
    name: str
    processes: list[list[str]]


def make_photo(source: Path, target: Path) -> None:
    """Grain gives an enlarged picture the file size of a phone's photo."""
    with Image.open(source) as image:
        pixels = np.array(ImageOps.fit(image.convert("RGB"), PHOTO_SIZE), np.float32)
    pixels += np.random.default_rng(0).normal(0, 3, (*pixels.shape[:2], 1))
    Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8)).save(target, quality=92)


def folder_of(photo: Path, count: int) -> Path:
    folder = photo.with_name(f"{count} photos")
    folder.mkdir(exist_ok=True)
    for index in range(len(os.listdir(folder)), count):
        os.link(photo, folder / f"{index}.jpg")
    return folder


def ours(command: Path, folder: Path, threads: int, *flags: str, device: str = "cpu") -> Contender:
    options = f"--width {SIDE} --height {SIDE} --fit contain --filter lanczos --quality {QUALITY}"
    where = ["--device", device, "--threads", str(threads)]
    line = [str(command), "resize", str(folder), ".", *options.split(), *where, *flags]
    return Contender(" ".join(["subtexel", *flags]), [line])


def vips(folder: Path, output: Path, processes: int, threads: int) -> Contender:
    line = ["vipsthumbnail", f"--size={SIDE}", f"--vips-concurrency={threads}"]
    line += ["-o", f"{output}/%s.jpg[Q={QUALITY},strip]"]
    files = sorted(map(str, folder.iterdir()))
    name = "vipsthumbnail" + (f", {processes} processes" if processes > 1 else "")
    return Contender(name, [line + files[first::processes] for first in range(processes)])


def cost_of(contender: Contender, output: Path) -> Cost:
    """GNU time measures each process, whose peak would otherwise start at this one's."""
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir()
    start = time.perf_counter()
    running = [
        subprocess.Popen(["time", "-f", "%U %S %M", *line], cwd=output, stderr=subprocess.PIPE)
        for line in contender.processes
    ]
    reports = [process.communicate()[1].decode() for process in running]
    seconds = time.perf_counter() - start
    if any(process.returncode for process in running):
        raise SystemExit(f"{contender.name} failed: {''.join(reports)}")
    user, system, kibibytes = np.array([it.split()[-3:] for it in reports], float).sum(axis=0)
    return Cost(seconds, user + system, kibibytes / 1024)


def psnr(thumbnail: Path, photo: Path) -> float:
    """Against Pillow's Lanczos of the whole photo, which is not compressed."""
    with Image.open(thumbnail) as small, Image.open(photo) as large:
        exact = np.array(large.resize(small.size, Image.Resampling.LANCZOS), float)
        return float(10 * np.log10(255**2 / np.mean((np.array(small) - exact) ** 2)))


def compare(command: Path, photo: Path, count: int, rounds: int, threads: int) -> None:
    folder, output = folder_of(photo, count), photo.with_name("thumbnails")
    contenders = [ours(command, folder, threads, "--draft"), ours(command, folder, threads)]
    contenders.append(vips(folder, output, 1, threads))
    if threads > 1:
        contenders.append(vips(folder, output, threads, 1))
    costs: dict[str, list[Cost]] = {contender.name: [] for contender in contenders}
    quality = {}
    # In turns, so that all of them meet the same load.
    for contender in contenders * rounds:
        costs[contender.name].append(cost_of(contender, output))
        quality[contender.name] = psnr(output / "0.jpg", photo)
    print(f"\n{f'Threads: {threads}':28} ms a file    CPU ms  peak MiB  PSNR, dB")
    for name, runs in costs.items():
        seconds, cpu_seconds, mebibytes = map(statistics.median, zip(*runs, strict=True))
        figures = (1000 * seconds / count, 1000 * cpu_seconds / count, mebibytes, quality[name])
        print(f"{name:28}", *(f"{figure:9.1f}" for figure in figures), flush=True)


def compare_devices(command: Path, photo: Path, count: int, rounds: int, threads: int) -> None:
    """Each time includes the command's start, and that of CUDA."""
    folder, output = folder_of(photo, count), photo.with_name("thumbnails")
    for flags in ([], ["--draft"]):
        contents = set()
        for device in ("cpu", "cuda", "auto"):
            (line,) = ours(command, folder, threads, *flags, device=device).processes
            times = []
            for _ in range(rounds):
                shutil.rmtree(output, ignore_errors=True)
                output.mkdir()
                start = time.perf_counter()
                subprocess.run(line, cwd=output, check=True, capture_output=True)
                times.append(time.perf_counter() - start)
            contents.add(tuple(path.read_bytes() for path in sorted(output.iterdir())))
            print(f"--device {device}", *flags, f"{statistics.median(times):.2f} s", flush=True)
        print("The files are the same." if len(contents) == 1 else "THE FILES DIFFER.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=Path, help="the subtexel command")
    parser.add_argument("image", type=Path, help="any picture, to make the photos from")
    parser.add_argument("--files", type=int, default=40, help="in each timed run")
    parser.add_argument("--rounds", type=int, default=5, help="of which the median is printed")
    parser.add_argument(
        "--devices", type=int, metavar="THREADS", help="compare the CPU and a GPU instead"
    )
    options = parser.parse_args()
    command, cores = options.command.resolve(), len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as place:
        photo = Path(place, "photo.jpg")
        make_photo(options.image, photo)
        print(f"JPEGs of {PHOTO_SIZE} and {photo.stat().st_size / 1e6:.1f} MB, to {SIDE} pixels")
        if options.devices:
            compare_devices(command, photo, options.files, options.rounds, options.devices)
            return
        for threads in sorted({1, cores}):
            compare(command, photo, options.files, options.rounds, threads)
        print()
        for count in (100, 1000):
            contender = ours(command, folder_of(photo, count), cores, "--draft")
            peak = cost_of(contender, photo.with_name("thumbnails")).mebibytes
            print(f"{contender.name}, {count} files, threads: {cores}, peak MiB: {peak:.1f}")


if __name__ == "__main__":
    main()
