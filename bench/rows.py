"""The work that is timed."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import subtexel as stx
from bench import inputs

Work = Callable[[], object]
Size = tuple[int, int]  # width, height

BUFFER_SETS = 4
REPEATS = 7
FILTERS = ("sobel", "gaussian_blur", "box_blur", "median", "erode", "correlate")
FORMATS = {1: "nv12", 3: "rgb", 4: "rgba"}


@dataclass(frozen=True)
class Row:
    """A call of `operation`, with those of the options that it takes."""

    name: str
    operation: str
    source: Size
    target: Size
    channels: tuple[int, int]
    gpu_target_us: float | None
    filter: str | None = None
    antialias: bool = True
    alpha: str = "none"
    border: str = "constant"
    precision: str = "full"
    element_size: int = 1  # uint8, or 4 for float32
    window: int = 0  # a filter's side
    gradient: str = "x"
    disparities: int = 0  # with any, the source is a left image above a right one
    batch: int = 0
    offset: int = 0  # pixels from the start of an allocation to the image

    @property
    def source_shape(self) -> tuple[int, ...]:
        width, height = self.source
        if self.is_nv12:
            return height * 3 // 2, width, 1
        if self.batch:
            return self.batch, height, width, self.channels[0]
        return height * (2 if self.disparities else 1), width, self.channels[0]

    @property
    def target_shape(self) -> tuple[int, ...]:
        width, height = self.target
        if self.operation == "cost_volume":
            return self.disparities, height, width
        if self.batch:
            return self.batch, self.channels[1], height, width
        return height, width, self.channels[1]

    @property
    def is_nv12(self) -> bool:
        return self.operation == "convert" and self.channels[0] == 1

    @property
    def target_element_size(self) -> int:
        return {"sobel": 2, "match": 4, "preprocess": 4}.get(self.operation, self.element_size)

    @property
    def sigma(self) -> float:
        return (self.window - 1) / 6

    @property
    def matrix(self) -> NDArray[np.float64]:
        """Of a rotation, for the peers."""
        return inputs.rotation(self.source)

    def bytes_moved(self, source: Any, target: Any) -> int:
        read = sum(it.nbytes for it in source) if isinstance(source, list) else source.nbytes
        points = 8 * self.target[0] * self.target[1] if self.operation == "remap" else 0
        return int(read + points + target.nbytes)

    def halved(self) -> "Row":
        if self.disparities:
            return self
        source, target = (((w + 1) // 2, (h + 1) // 2) for w, h in (self.source, self.target))
        return replace(self, source=source, target=self.target if self.batch else target)

    def neighbours(self) -> list["Row"]:
        """Nearly the same work, without the round numbers."""

        def shrunk(suffix: str, columns: int, rows: int) -> Row:
            if self.is_nv12:
                columns, rows = columns + columns % 2 * 3, rows + rows % 2
            source, target = ((w - columns, h - rows) for w, h in (self.source, self.target))
            return replace(self, name=f"  {suffix}", source=source, target=target)

        return [
            shrunk("nearby", 48, 27),
            shrunk("odd width", 3, 1),
            replace(self, name="  offset", offset=1),
        ]

    def buffers(self, noise: Callable[[int, int], Any]) -> list[tuple[Any, Any]]:
        """Sources and targets to rotate over, in the arrays of `noise(length, element_size)`."""

        def image(shape: tuple[int, ...], element_size: int) -> Any:
            start = self.offset * (shape[-1] if shape[-1] <= 4 else 1)
            return noise(start + math.prod(shape), element_size)[start:].reshape(shape)

        return [
            (
                image(self.source_shape, self.element_size),
                image(self.target_shape, self.target_element_size),
            )
            for _ in range(BUFFER_SETS)
        ]

    def pair_in(self, source: Any) -> tuple[Any, Any]:
        return source[: self.source[1]], source[self.source[1] :]

    def ours(self, source: Any, target: Any) -> Work:
        if self.disparities:
            work = partial(getattr(stx.stereo, self.operation), *self.pair_in(source))
            work = partial(work, num_disparities=self.disparities)
            if self.operation == "cost_volume":
                return partial(work, out=target)
            return partial(work, method="bm" if self.window else "sgm", out=target[..., 0])
        sampling = {"filter": self.filter, "border": self.border, "precision": self.precision}
        arguments: list[Any] = []
        options: dict[str, Any] = {}
        match self.operation:
            case "convert":
                arguments = [FORMATS[count] for count in self.channels]
            case "resize":
                options = {"filter": self.filter, "antialias": self.antialias, "alpha": self.alpha}
            case "preprocess":
                options = {"width": self.target[0], "height": self.target[1]}
                options |= {"mean": inputs.MEAN, "std": inputs.STD}
            case "rotate":
                arguments, options = [math.degrees(inputs.RADIANS)], sampling
            case "warp":
                arguments, options = [inputs.perspective(self.source)], sampling
            case "remap":
                arguments, options = (
                    [inputs.beside(source, inputs.radial_map(self.source))],
                    sampling,
                )
            case "sobel":
                arguments, options = [self.gradient], {"size": self.window}
            case "gaussian_blur":
                arguments, options = [self.sigma], {"size": self.window}
            case "box_blur" | "median":
                arguments = [self.window]
            case "correlate":
                arguments = [inputs.weights(self.window)]
            case _ if self.filter is None:
                arguments = [inputs.CURVES]
            case _:
                arguments, options = [inputs.LATTICE], {"filter": self.filter}
        return partial(getattr(stx, self.operation), source, *arguments, out=target, **options)


FULL = (7680, 4320)
HD, FULL_HD, KITTI = (1280, 720), (1920, 1080), (1242, 375)
ROWS = [
    Row("rgb_to_rgba", "convert", FULL, FULL, (3, 4), 82),
    Row("rgba_to_rgb", "convert", FULL, FULL, (4, 3), 81),
    Row("nv12_to_rgb", "convert", FULL, FULL, (1, 3), 55),
    Row("area_rgba_4x", "resize", FULL, (1920, 1080), (4, 4), 55, "area"),
    Row("area_rgba", "resize", FULL, (1001, 563), (4, 4), 54, "area"),
    Row("area_rgba_alpha", "resize", FULL, (1001, 563), (4, 4), 66, "area", alpha="straight"),
    Row("area_rgb", "resize", FULL, (1001, 563), (3, 3), 42, "area"),
    Row("lanczos_down", "resize", FULL, (2731, 1536), (3, 3), 68, "lanczos"),
    Row("linear_plain", "resize", FULL, (5120, 2880), (3, 3), 56, "linear", antialias=False),
    Row("cubic_up", "resize", (2560, 1440), FULL, (3, 3), 90, "cubic"),
    Row("preprocess_video", "preprocess", FULL_HD, (224, 224), (3, 3), 196, batch=64),
    Row("rotate_f32", "rotate", FULL, FULL, (1, 1), 130, "linear", border="wrap", element_size=4),
    Row(
        "rotate_rgba_texture",
        "rotate",
        FULL,
        FULL,
        (4, 4),
        144,
        "linear",
        border="wrap",
        precision="texture",
    ),
    Row("rotate_rgb", "rotate", FULL, FULL, (3, 3), 136, "linear"),
    Row("perspective_cubic", "warp", FULL, FULL, (4, 4), 280, "cubic"),
    Row("remap_rgb", "remap", FULL, FULL, (3, 3), 190, "linear"),
    Row("lut_1d", "apply_lut", FULL, FULL, (3, 3), 72),
    Row("lut_3d", "apply_lut", FULL, FULL, (4, 4), 220, "linear"),
    Row("sobel_x", "sobel", FULL, FULL, (1, 1), 40, window=3),
    Row("sobel_magnitude", "sobel", FULL, FULL, (1, 1), 49, window=3, gradient="magnitude"),
    Row("gaussian_rgb", "gaussian_blur", FULL, FULL, (3, 3), 140, window=13),
    Row("gaussian_f32", "gaussian_blur", FULL, FULL, (1, 1), 99, window=5, element_size=4),
    Row("box_31", "box_blur", FULL, FULL, (1, 1), 74, window=31),
    Row("median_3", "median", FULL, FULL, (1, 1), 41, window=3),
    Row("median_5", "median", FULL, FULL, (1, 1), 95, window=5),
    Row("correlate_7", "correlate", FULL, FULL, (1, 1), 135, window=7, element_size=4),
    Row("cost_volume", "cost_volume", HD, HD, (1, 1), 184, element_size=4, disparities=128),
    Row("stereo_bm", "match", KITTI, KITTI, (1, 1), 167, window=9, disparities=128),
    Row("stereo_kitti", "match", KITTI, KITTI, (1, 1), 500, disparities=128),
    Row("stereo_1080p", "match", FULL_HD, FULL_HD, (1, 1), 2900, disparities=256),
]

# Microseconds by the wall clock. The last two may take 1.2 times as long as on the CPU.
JPEG_TARGETS = {
    "jpeg_small": 3500,
    "jpeg_large": 4500,
    "jpeg_one_small": 250,
    "jpeg_one_large": 1100,
    "jpeg_imagenet": 3800,
    "jpeg_encode_small": 7000,
    "jpeg_blank": None,
    "jpeg_noise": None,
}

# The device's microseconds, and for the recipe those of the wall clock.
TRAINING_TARGETS = {
    "batch_contrast": 50,
    "batch_hue": 55,
    "batch_sharpness": 55,
    "batch_equalize": 55,
    "train_randaugment": 6000,
}
