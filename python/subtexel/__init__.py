"""Fast, exact image operations for NumPy, PyTorch and CuPy arrays, on GPUs and CPUs.

An image is an array of the shape (H, W) or (H, W, C), and a batch is (N, H, W, C). An operation
runs on the device that holds its image, and returns the same kind of array there. Operations on
images share three arguments:

    layout: "chw" says that the channels come first. With more than 4 channels, you must give
        either that or "hwc".
    out: The result is written into this array, which is then returned. It may overlap the image,
        except in `preprocess` and `stereo`, and it supplies a size or type that is not given.
    stream: GPU work is queued on this torch or CuPy stream, or cudaStream_t as an integer. By
        default it is queued on the array library's current stream.

The examples assume `import numpy as np` and `import subtexel as stx`.

Example:
    >>> image = np.zeros((3, 480, 640), np.uint8)
    >>> stx.resize(image, width=320, layout="chw").shape
    (3, 240, 320)
"""

from subtexel import _native, stereo
from subtexel._augment import augment
from subtexel._camera import Camera, read_camera
from subtexel._convert import convert
from subtexel._encode import encode, write
from subtexel._files import Metadata, decode_counts, read, read_batch, read_metadata
from subtexel._filters import (
    bilateral,
    box_blur,
    correlate,
    correlate_separable,
    dilate,
    erode,
    gaussian_blur,
    integral,
    median,
    pyramid,
    sobel,
)
from subtexel._histograms import clahe, histogram, threshold, threshold_adaptive
from subtexel._lut import Lut, apply_lut, read_lut
from subtexel._pipeline import Pipeline
from subtexel._placement import Placement, placement
from subtexel._preprocess import preprocess
from subtexel._regions import canny, label, regions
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
    "bilateral",
    "box_blur",
    "canny",
    "clahe",
    "convert",
    "correlate",
    "correlate_separable",
    "decode_counts",
    "dilate",
    "encode",
    "erode",
    "gaussian_blur",
    "histogram",
    "info",
    "integral",
    "label",
    "lookup",
    "median",
    "placement",
    "preprocess",
    "pyramid",
    "read",
    "read_batch",
    "read_camera",
    "read_lut",
    "read_metadata",
    "regions",
    "release_memory",
    "remap",
    "resize",
    "rotate",
    "sample",
    "set_num_threads",
    "sobel",
    "stereo",
    "threshold",
    "threshold_adaptive",
    "warp",
    "write",
]
__version__: str = _native.VERSION
