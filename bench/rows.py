"""The work that is timed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import subtexel as stx

Work = Callable[[], object]
Size = tuple[int, int]  # width, height

BUFFER_SETS = 4
REPEATS = 7
FORMATS = {3: "rgb", 4: "rgba"}


@dataclass(frozen=True)
class Row:
    """8-bit pixels are resized with `filter`, or without one, converted."""

    name: str
    source: Size
    target: Size
    channels: tuple[int, int]
    gpu_target_us: int
    filter: str | None = None
    antialias: bool = True
    alpha: str = "none"
    offset: int = 0  # pixels from the start of an allocation to the image

    @property
    def source_shape(self) -> tuple[int, int, int]:
        return self.source[1], self.source[0], self.channels[0]

    @property
    def target_shape(self) -> tuple[int, int, int]:
        return self.target[1], self.target[0], self.channels[1]

    @property
    def bytes_moved(self) -> int:
        return sum(h * w * c for h, w, c in (self.source_shape, self.target_shape))

    def halved(self) -> "Row":
        source, target = (((w + 1) // 2, (h + 1) // 2) for w, h in (self.source, self.target))
        return replace(self, source=source, target=target)

    def neighbours(self) -> list["Row"]:
        """Nearly the same work, without the round numbers."""

        def shrunk(suffix: str, columns: int, rows: int) -> Row:
            source, target = ((w - columns, h - rows) for w, h in (self.source, self.target))
            return replace(self, name=f"  {suffix}", source=source, target=target)

        return [
            shrunk("nearby", 48, 27),
            shrunk("odd width", 3, 1),
            replace(self, name="  offset", offset=1),
        ]

    def buffers(self, noise: Callable[[int], Any]) -> list[tuple[Any, Any]]:
        """Sources and targets to rotate over, in the flat arrays that `noise(size)` allocates."""

        def image(height: int, width: int, channels: int) -> Any:
            start = self.offset * channels
            return noise(start + height * width * channels)[start:].reshape(height, width, channels)

        return [(image(*self.source_shape), image(*self.target_shape)) for _ in range(BUFFER_SETS)]

    def ours(self, source: Any, target: Any) -> Work:
        operation: Any = stx.convert if self.filter is None else stx.resize
        if self.filter is None:
            return partial(operation, source, *(FORMATS[n] for n in self.channels), out=target)
        options = {"filter": self.filter, "antialias": self.antialias, "alpha": self.alpha}
        return partial(operation, source, out=target, **options)


FULL = (7680, 4320)
ROWS = [
    Row("rgb_to_rgba", FULL, FULL, (3, 4), 82),
    Row("rgba_to_rgb", FULL, FULL, (4, 3), 81),
    Row("area_rgba_4x", FULL, (1920, 1080), (4, 4), 52, "area"),
    Row("area_rgba", FULL, (1001, 563), (4, 4), 55, "area"),
    Row("area_rgba_alpha", FULL, (1001, 563), (4, 4), 80, "area", alpha="straight"),
    Row("area_rgb", FULL, (1001, 563), (3, 3), 44, "area"),
    Row("lanczos_down", FULL, (2731, 1536), (3, 3), 70, "lanczos"),
    Row("linear_plain", FULL, (5120, 2880), (3, 3), 60, "linear", antialias=False),
    Row("cubic_up", (2560, 1440), FULL, (3, 3), 120, "cubic"),
]
