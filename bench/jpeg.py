"""The JPEG rows: wall time from bytes on the host until the result is ready, in microseconds."""

import io
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image

import subtexel as stx
from bench import nvjpeg
from bench.inputs import MEAN, SIDE, STD
from bench.rows import JPEG_TARGETS, Work

THREADS = 8
ROUNDS = 15
SHORTER_SIDE = 256
QUALITY = 90


class JpegRow(NamedTuple):
    files: list[bytes]
    operation: str = "read"


def _saved(pixels: Any, quality: int) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality)
    return file.getvalue()


def photos_in(folder: Path, copies: int) -> list[bytes]:
    return [path.read_bytes() for path in sorted(folder.glob("*.jpg")) * copies]


def rows_for(folder: Path) -> dict[str, JpegRow]:
    """`folder` has ImageNet's photos in small/, and those of cameras in large/."""
    small, large = photos_in(folder / "small", 4), photos_in(folder / "large", 8)
    noise = np.random.default_rng(0).integers(0, 256, (3024, 4032, 3), np.uint8)
    return {
        "jpeg_small": JpegRow(small),
        "jpeg_large": JpegRow(large),
        "jpeg_one_small": JpegRow(small[:1]),
        "jpeg_one_large": JpegRow([(folder / "large" / "phone_420.jpg").read_bytes()]),
        "jpeg_imagenet": JpegRow(small, "preprocess"),
        "jpeg_encode_small": JpegRow(small, "encode"),
        "jpeg_blank": JpegRow([_saved(np.full_like(noise, 255), QUALITY)] * THREADS),
        "jpeg_noise": JpegRow([_saved(noise, 100)] * THREADS),
    }


def ours(row: JpegRow, device: Any) -> Work:
    if row.operation == "encode":
        images = stx.read_batch(row.files, device=device)
        return partial(stx.encode, images, "jpeg", quality=QUALITY)
    if row.operation == "preprocess":
        sizes: dict[str, Any] = {"width": SIDE, "height": SIDE, "shorter_side": SHORTER_SIDE}
        return partial(stx.preprocess, row.files, mean=MEAN, std=STD, device=device, **sizes)
    if len(row.files) == 1:
        return partial(stx.read, row.files[0], device=device)
    return partial(stx.read_batch, row.files, device=device)


def torchvision(row: JpegRow) -> Work | None:
    if not find_spec("torchvision"):
        return None
    from torchvision.io import ImageReadMode, decode_jpeg, encode_jpeg
    from torchvision.transforms.v2 import functional

    files = [torch.frombuffer(bytearray(file), dtype=torch.uint8) for file in row.files]
    decode = partial(decode_jpeg, files, ImageReadMode.RGB, "cuda")

    def preprocess() -> Any:
        resized = (functional.resize(image, [SHORTER_SIDE]) for image in decode())
        batch = torch.stack([functional.center_crop(image, [SIDE]) for image in resized])
        return functional.normalize(functional.to_dtype(batch, scale=True), MEAN, STD, inplace=True)

    if row.operation == "encode":
        return partial(encode_jpeg, decode(), QUALITY)
    return decode if row.operation == "read" else preprocess


def microseconds(work: Callable[[], object] | None) -> float | None:
    if work is None:
        return None

    def one_round() -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        result = work()
        torch.cuda.synchronize()
        end = time.perf_counter()
        del result
        return (end - start) * 1e6

    one_round()
    is_slow = one_round() > 50_000
    return statistics.median(one_round() for _ in range(3 if is_slow else ROUNDS))


def measure(names: list[str], folder: Path) -> Iterator[tuple[str, dict[str, float | None]]]:
    stx.set_num_threads(THREADS)
    rows = rows_for(folder)
    for name in names:
        row = rows[name]
        times = {
            "subtexel": microseconds(ours(row, torch.device("cuda"))),
            "target": JPEG_TARGETS[name],
            "our CPU": microseconds(ours(row, None)),
            "torchvision": microseconds(torchvision(row)),
        }
        for peer, backend in nvjpeg.BACKENDS.items():
            times[peer] = None
            if row.operation == "read":
                with nvjpeg.decoder(row.files, backend, THREADS) as work:
                    times[peer] = microseconds(work)
        yield name, times
    stx.set_num_threads(0)
