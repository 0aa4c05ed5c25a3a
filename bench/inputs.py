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
CAMERA = stx.Camera([[1400, 0, 960], [0, 1400, 540], [0, 0, 1]], [-0.3, 0.1, 0, 0, 0])
LATTICE = stx.Lut(table_3d=LATTICE_VALUES)


def rotation(size: tuple[int, int], radians: float = RADIANS) -> NDArray[np.float64]:
    linear = np.array([[np.cos(radians), np.sin(radians)], [-np.sin(radians), np.cos(radians)]])
    centre = (np.array(size) - 1) / 2
    return np.column_stack([linear, centre - linear @ centre])


def turn(degrees: float, side: int) -> NDArray[np.float64]:
    """About the centre of a square of that side."""
    return rotation((side, side), np.radians(degrees))


# The random steps of a training batch of 256.
_random = np.random.default_rng(0)
TURNS = np.array([turn(degrees, SIDE) for degrees in _random.uniform(-30, 30, 256)])
_corners = _random.integers(0, 60, (256, 2))
CROPS = np.hstack([_corners, _corners + _random.integers(120, 300, (256, 2))]).tolist()
FLIPS = (_random.random(256) < 0.5).tolist()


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


def cast(array: Any, dtype: str) -> Any:
    """A NumPy or torch array in another type."""
    if isinstance(array, np.ndarray):
        return array.astype(dtype, copy=False)
    import torch

    return array.to(getattr(torch, dtype))


def beside(image: Any, array: NDArray[Any]) -> Any:
    """`array`, on the device of a NumPy or torch image."""
    if isinstance(image, np.ndarray):
        return array
    import torch

    return torch.from_numpy(array).to(image.device)
