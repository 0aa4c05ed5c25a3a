"""Rows at the sizes that people have: video frames, phone photos, masks and training batches."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import subtexel as stx
from bench import inputs
from bench.rows import FULL_HD, KITTI, Row, Size, Work

# The buffers of a row hold this much together, so that none is still in a GPU's L2 cache.
BYTES_IN_ROTATION = 200_000_000
LIST_SIDES = (300, 700)


@dataclass(frozen=True)
class Everyday(Row):
    """`call(source, out=...)` is our work. The fields of a Row describe it to the peers.

    An `operation` that no peer knows has no peer. A target of (0, 0) is as large as the source.
    """

    call: Callable[..., Any] = field(default=stx.resize, compare=False)
    dtype: str = "uint8"
    planar: bool = False
    is_list: bool = False
    is_yuv: bool = False

    @property
    def is_nv12(self) -> bool:
        return self.is_yuv

    @property
    def matrix(self) -> NDArray[np.float64]:
        return inputs.turn(10, 1400) if not self.batch else inputs.turn(15, inputs.SIDE)

    def halved(self) -> Row:
        return self

    def neighbours(self) -> list[Row]:
        more = 6 if self.is_yuv else 3
        source = (self.source[0] + more, self.source[1] + more)
        target = source if self.target == self.source else self.target
        return [replace(self, name="  odd", source=source, target=target)]

    def buffers(self, noise: Callable[[int, int], Any]) -> list[tuple[Any, Any]]:
        def array(*shape: int) -> Any:
            return inputs.cast(noise(math.prod(shape), 1).reshape(shape), self.dtype)

        def source() -> Any:
            (width, height), channels = self.source, self.channels[0]
            if self.is_list:
                sides = random.integers(*LIST_SIDES, (self.batch, 2)) + (width - LIST_SIDES[1])
                return [array(rows, columns, channels) for rows, columns in sides.tolist()]
            height = height * 3 // 2 if self.is_yuv else height * (2 if self.disparities else 1)
            image = (channels, height, width) if self.planar else (height, width, channels)
            return array(self.batch, *image) if self.batch else array(*image)

        random = np.random.default_rng(0)
        pairs = [(first := source(), self.call(first))]
        count = BYTES_IN_ROTATION // self.bytes_moved(*pairs[0])
        return pairs + [(it := source(), self.call(it)) for _ in range(min(max(count, 3), 23))]

    def ours(self, source: Any, target: Any) -> Work:
        return partial(self.call, source, out=target)


def row(
    name: str,
    target_us: float | None,
    operation: str,
    source: Size,
    channels: int,
    call: Callable[..., Any],
    target: Size | None = None,
    **details: Any,
) -> Everyday:
    both = (channels, channels)
    return Everyday(
        name, operation, source, target or source, both, target_us, call=call, **details
    )


def resizing(
    name: str,
    target_us: float | None,
    source: Size,
    target: Size,
    filter: Any,
    *,
    channels: int = 3,
    antialias: bool = True,
    options: dict[str, Any] | None = None,
    **details: Any,
) -> Everyday:
    size: dict[str, Any] = {
        "width": target[0],
        "height": target[1],
        "layout": "chw" if "planar" in details else None,
    }
    call = partial(stx.resize, filter=filter, antialias=antialias, **size, **(options or {}))
    operation = details.pop("operation", "resize")
    details |= {"filter": filter, "antialias": antialias}
    return row(name, target_us, operation, source, channels, call, target, **details)


def filtering(
    name: str, target_us: float | None, operation: str, channels: int, window: int, **details: Any
) -> Everyday:
    options = {"sigma": details.pop("sigma")} if "sigma" in details else {}
    call = partial(getattr(stx, operation), size=window, **options)
    source = details.pop("source", FULL_HD)
    return row(name, target_us, operation, source, channels, call, window=window, **details)


def matching(name: str, target_us: float, size: Size, channels: int, **options: Any) -> Everyday:
    def call(pair: Any, out: Any = None) -> Any:
        return stx.stereo.match(pair[: len(pair) // 2], pair[len(pair) // 2 :], out=out, **options)

    operation = "match" if "quality" not in options else "match best"
    return row(
        name, target_us, operation, size, channels, call, disparities=options["num_disparities"]
    )


def converting(source: Any, target: Any) -> Callable[..., Any]:
    return partial(stx.convert, source=source, target=target)


def model(**options: Any) -> Callable[..., Any]:
    normalised: dict[str, Any] = {"mean": inputs.MEAN, "std": inputs.STD}
    return partial(stx.preprocess, width=inputs.SIDE, height=inputs.SIDE, **normalised, **options)


def letterbox(**options: Any) -> Callable[..., Any]:
    size: dict[str, Any] = {"width": 640, "height": 640, "dtype": "float16"}
    return partial(stx.preprocess, fit="pad", fill=114, **size, **options)


def warping(matrix: Any, **options: Any) -> Callable[..., Any]:
    return partial(stx.warp, matrix=matrix, **options)


HD, PHOTO, SENSOR = FULL_HD, (4032, 3024), (2448, 2048)
SMALL, VGA, TILE = (500, 375), (640, 480), (inputs.SIDE, inputs.SIDE)
TURN = inputs.turn(10, 1400)
QUARTER_TURN = partial(stx.rotate, degrees=90, expand=True)
LINEAR_LIGHT = {"alpha": "straight", "linear_light": True}

# fmt: off
EVERYDAY = [
    row("hd_nv12_to_rgb", 5.5, "convert", HD, 1, converting("nv12", "rgb"), is_yuv=True),
    resizing("hd_to_720p", 8, HD, (1280, 720), "linear"),
    resizing("hd_to_360p_plain", 4.8, HD, (640, 360), "linear", antialias=False),
    resizing("hd_to_4k", 26, HD, (3840, 2160), "cubic"),
    filtering("hd_gaussian_5", 9, "gaussian_blur", 3, 5, sigma=1.1),
    filtering("hd_gaussian_61", 30, "gaussian_blur", 3, 61, sigma=10),
    row("hd_rotate", 13, "rotate", HD, 3, warping(TURN), filter="linear"),
    row("hd_rotate_antialiased", 60, "antialiased warp", HD, 3,
        warping(0.4 * TURN, width=768, height=432, antialias=True)),
    row("hd_undistort", 16, "undistort", HD, 3, inputs.CAMERA.undistort),
    filtering("hd_erode_5", 5.5, "erode", 1, 5),
    filtering("hd_median_9", 120, "median", 1, 9),
    row("hd_integral", 25, "integral", HD, 1, stx.integral),
    row("nv12_letterbox_16", 90, "letterbox", HD, 1, letterbox(source="nv12"), batch=16,
        is_yuv=True),
    row("rgb_letterbox_16", 60, "letterbox", HD, 3, letterbox(match="opencv"), batch=16),
    resizing("photo_to_256", 30, PHOTO, (256, 192), "lanczos"),
    resizing("photo_to_1024", 22, PHOTO, (1024, 768), "cubic"),
    resizing("photo_linear_light", 90, PHOTO, (1024, 768), "lanczos", channels=4,
             options=LINEAR_LIGHT, operation="linear light"),
    resizing("photo_u16", 50, PHOTO, (1024, 768), "cubic", dtype="uint16"),
    row("bayer_u16", 42, "demosaic", (4096, 3000), 1, converting("bayer_rggb", "rgb"),
        dtype="uint16"),
    resizing("batch_resize", 100, SMALL, TILE, "linear", batch=256),
    resizing("batch_resize_plain", 68, SMALL, TILE, "linear", antialias=False, batch=256),
    row("batch_imagenet", 140, "centre crop", SMALL, 3, model(shorter_side=256), batch=256),
    row("batch_random_crops", 150, "crops", SMALL, 3, model(crops=inputs.CROPS, flips=inputs.FLIPS),
        batch=256),
    resizing("batch_chw_u8", 100, SMALL, TILE, "linear", batch=256, planar=True),
    resizing("batch_chw_f32", 100, (512, 512), TILE, "linear", batch=64, planar=True,
             dtype="float32"),
    resizing("batch_chw_f16_up", 60, (256, 256), (512, 512), "linear", batch=64, planar=True,
             dtype="float16"),
    resizing("batch_nearest_masks", 15, VGA, (512, 512), "nearest", channels=1, batch=64),
    row("batch_affine", 90, "rotate", TILE, 3, warping(inputs.TURNS), filter="linear", batch=256),
    filtering("batch_gaussian_23", 65, "gaussian_blur", 3, 23, sigma=2, source=TILE, batch=256),
    row("list_linear", 250, "preprocess", (700, 700), 3, model(), batch=256, is_list=True),
    row("list_lanczos", 500, "Lanczos list", (700, 700), 3, model(filter="lanczos"), batch=256,
        is_list=True),
    matching("stereo_vga", 210, VGA, 1, num_disparities=64),
    matching("stereo_kitti_best", 1100, KITTI, 3, num_disparities=128, quality="best",
             fill_holes=True),
    # Pillow 13 takes the rows of these first. It may take twice the time of the default.
    resizing("batch_portraits", None, (333, 500), TILE, "linear", batch=256),
    resizing("batch_pillow13", None, (333, 500), TILE, "linear", batch=256,
             options={"match": "pillow13"}),
    # These have targets on the CPU alone.
    row("sensor_turn", None, "quarter turn", SENSOR, 1, QUARTER_TURN),
    row("hd_turn", None, "quarter turn", HD, 3, QUARTER_TURN),
    row("mask_warp", None, "rotate", VGA, 1, warping(TURN, filter="nearest"), filter="nearest"),
    row("sensor_integral", None, "integral", SENSOR, 1, partial(stx.integral, dtype="int32")),
    row("sensor_to_grey", None, "demosaic", SENSOR, 1, converting("bayer_rggb", "gray")),
    row("sensor_halved", None, "resize", SENSOR, 1, partial(stx.resize, width=1224, height=1024,
        filter="area"), (1224, 1024), filter="area"),
    resizing("hd_to_360p_opencv", None, HD, (640, 360), "linear", antialias=False,
             options={"match": "opencv"}),
    filtering("hd_median_15", None, "median", 1, 15),
]
# fmt: on
