"""Fast, exact image operations for NumPy, PyTorch and CuPy arrays, on GPUs and CPUs."""

from subtexel import _native, stereo
from subtexel._augment import augment
from subtexel._camera import Camera, read_camera
from subtexel._convert import convert
from subtexel._encode import encode, write
from subtexel._files import Metadata, decode_counts, read, read_batch, read_metadata
from subtexel._filters import (
    box_blur,
    correlate,
    correlate_separable,
    dilate,
    erode,
    gaussian_blur,
    integral,
    median,
    sobel,
)
from subtexel._lut import Lut, apply_lut, read_lut
from subtexel._pipeline import Pipeline
from subtexel._placement import Placement, placement
from subtexel._preprocess import preprocess
from subtexel._resize import resize
from subtexel._runtime import info, release_memory, set_num_threads
from subtexel._sample import lookup, sample
from subtexel._warp import remap, rotate, warp

__all__ = [
    "Camera",
    "Lut",
    "Metadata",
    "Pipeline",
    "Placement",
    "apply_lut",
    "augment",
    "box_blur",
    "convert",
    "correlate",
    "correlate_separable",
    "decode_counts",
    "dilate",
    "encode",
    "erode",
    "gaussian_blur",
    "info",
    "integral",
    "lookup",
    "median",
    "placement",
    "preprocess",
    "read",
    "read_batch",
    "read_camera",
    "read_lut",
    "read_metadata",
    "release_memory",
    "remap",
    "resize",
    "rotate",
    "sample",
    "set_num_threads",
    "sobel",
    "stereo",
    "warp",
    "write",
]
__version__: str = _native.VERSION
