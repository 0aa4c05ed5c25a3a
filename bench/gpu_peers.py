"""Each GPU peer's way to do a row's work on torch tensors, or None where it has none."""

from functools import partial
from importlib.util import find_spec
from typing import Any

import torch

from bench import npp
from bench.rows import Row, Work
from bench.torchvision_peer import torchvision_transform


def pytorch(row: Row, source: Any, target: Any) -> Work | None:
    def convert() -> None:
        target[..., :3] = source[..., :3]
        target[..., 3:] = 255

    def resize_planes() -> Any:
        shrinks = row.target < row.source
        return torch.nn.functional.interpolate(
            source, row.target[::-1], mode="bilinear", antialias=shrinks
        )

    # On a GPU, torch filters only floats.
    def resize() -> None:
        result = torch.nn.functional.interpolate(
            source.permute(2, 0, 1)[None].float(),
            row.target[::-1],
            mode=modes[row.filter],
            antialias=row.antialias and row.filter != "area",
        )
        target.copy_(result[0].permute(1, 2, 0).round_().clamp_(0, 255))

    modes: dict[str | None, str] = {"area": "area", "linear": "bilinear", "cubic": "bicubic"}
    if row.batch:
        return resize_planes if source.is_floating_point() else None
    if row.filter is None:
        return None if row.is_nv12 else convert
    return (
        resize
        if row.filter in modes and row.alpha == "none" and source.element_size() == 1
        else None
    )


def torchvision(row: Row, source: Any, target: Any) -> Work | None:
    return partial(torchvision_transform, source) if find_spec("torchvision") else None


PEERS = {
    "NPP": npp.OPERATIONS,
    "torch": {"convert": pytorch, "resize": pytorch, "preprocess": torchvision},
}
