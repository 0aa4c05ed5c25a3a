"""The matrices, maps and tables of the rows, for any size."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

import subtexel as stx

RADIANS = 0.5
SIDE = 224  # of a model's input
MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
CURVES = np.random.default_rng(0).integers(0, 256, (256, 3), np.uint8)
LATTICE_VALUES = np.random.default_rng(0).random((33, 33, 33, 3), np.float32)
LATTICE = stx.Lut(table_3d=LATTICE_VALUES)


def rotation(size: tuple[int, int]) -> NDArray[np.float64]:
    turn = np.array([[np.cos(RADIANS), np.sin(RADIANS)], [-np.sin(RADIANS), np.cos(RADIANS)]])
    centre = (np.array(size) - 1) / 2
    return np.column_stack([turn, centre - turn @ centre])


def perspective(size: tuple[int, int]) -> NDArray[np.float64]:
    zoom = size[0] / 7680
    return np.array(
        [[1.1, 0.05, -300 * zoom], [0.02, 1.1, -200 * zoom], [5e-6 / zoom, 5e-6 / zoom, 1]]
    )


@functools.lru_cache(maxsize=1)
def radial_map(size: tuple[int, int]) -> NDArray[Any]:
    """A lens that draws the corners in by 5%."""
    centre = (np.array(size, np.float32) - 1) / 2
    offsets = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size))) - centre
    squares = (offsets**2).sum(axis=2, keepdims=True) / (centre**2).sum()
    return np.asarray(centre + offsets * (1 - 0.05 * squares), np.float32)


def weights(side: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).random((side, side), np.float32)


def beside(image: Any, array: NDArray[Any]) -> Any:
    """`array`, on the device of a NumPy or torch image."""
    if isinstance(image, np.ndarray):
        return array
    import torch

    return torch.from_numpy(array).to(image.device)
