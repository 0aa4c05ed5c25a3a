"""Sweep types, channels, alignments, ratios, sizes and batches on the GPU, to find slow cases.

Each figure is the time over that of copying the bytes read and written.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

import subtexel as stx
from bench import gpu, inputs
from bench.rows import Work

Operation = Callable[..., Any]

WIDTH, HEIGHT = 7680, 2160
TYPES = (torch.uint8, torch.uint16, torch.float16, torch.float32)
RATIOS = (1 / 50, 1 / 20, 1 / 8, 1 / 3, 1 / 1.5, 1.5, 3, 8)
BATCHES = ((1024, 32), (256, 96), (256, 224), (32, 640))  # images, and their side
SIZES = ((224, 224), (640, 480), (1920, 1080), (3840, 2160), (7680, 4320), (24288, 13660))
OPERATIONS: dict[str, Operation] = {
    "resize cubic": partial(stx.resize, scale=1 / 2.8),
    "resize area": partial(stx.resize, scale=1 / 7.7, filter="area"),
    "resize nearest": partial(stx.resize, scale=1 / 1.5, filter="nearest"),
    "rotate": partial(stx.rotate, degrees=30),
    "gaussian 13": partial(stx.gaussian_blur, sigma=2),
    "box 9": partial(stx.box_blur, size=9),
    "erode 5": partial(stx.erode, size=5),
    "median 3": partial(stx.median, size=3),
    "sobel": stx.sobel,
    "correlate 5": partial(stx.correlate, kernel=inputs.weights(5)),
    "integral": stx.integral,
}


def image(dtype: Any, channels: int, size: tuple[int, int], offset: int = 0) -> Any:
    elements = gpu.noise((size[0] * size[1] + offset) * channels).to(dtype)
    return elements[offset * channels :].view(size[1], size[0], channels)


def batch(channels: int, images: int, side: int) -> Any:
    return gpu.noise(images * side * side * channels).view(images, side, side, channels)


def over_floor(rate: float, operation: Operation, make: Callable[[], Any]) -> str:
    pairs = [(source, operation(source)) for source in (make(), make())]
    calls: list[Work] = [partial(operation, source, out=target) for source, target in pairs]
    moved = sum(array.nbytes for array in pairs[0])
    return f"{gpu.microseconds(calls, count=4, rounds=3) * rate / moved:5.1f}"


def main() -> None:
    measure = partial(over_floor, gpu.copy_rate())
    views = {
        "": ((WIDTH, HEIGHT), 0),
        "odd": ((WIDTH - 3, HEIGHT), 0),
        "offset": ((WIDTH, HEIGHT), 1),
    }
    print("1 to 4 channels of", ", ".join(map(str, TYPES)))
    for name, operation in OPERATIONS.items():
        for view, (size, offset) in views.items():
            groups = (
                "".join(measure(operation, partial(image, t, c, size, offset)) for c in range(1, 5))
                for t in TYPES
            )
            print(f"{view or name:>15}", " |".join(groups), flush=True)
    print("RGB at the ratios", ", ".join(f"{ratio:.2g}" for ratio in RATIOS))
    for dtype in (torch.uint8, torch.float32):
        for filter in ("linear", "lanczos", "area"):
            cells = (
                measure(
                    partial(stx.resize, scale=ratio, filter=filter),
                    partial(
                        image, dtype, 3, (int(WIDTH / max(ratio, 1)), int(4320 / max(ratio, 1)))
                    ),
                )
                for ratio in RATIOS
            )
            print(f"{filter:>8} {dtype!s:14}", *cells, flush=True)
    print("8-bit RGB at", ", ".join(f"{width}x{height}" for width, height in SIZES))
    for name, operation in OPERATIONS.items():
        print(
            f"{name:>15}", *(measure(operation, partial(image, torch.uint8, 3, it)) for it in SIZES)
        )
    print(
        "8-bit batches, grey and then RGB, of", ", ".join(f"{n} at {side}" for n, side in BATCHES)
    )
    for name, operation in OPERATIONS.items():
        cells = (measure(operation, partial(batch, c, *it)) for c in (1, 3) for it in BATCHES)
        print(f"{name:>15}", *cells)


if __name__ == "__main__":
    main()
