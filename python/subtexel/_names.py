"""The names that options take, for type checkers.

The C++ library defines them. tests/python/test_names.py holds these lists equal to its own.
"""

from typing import Literal

Alpha = Literal["none", "straight"]
Anchor = Literal["center", "top_left"]
BitPacking = Literal["mipi", "genicam"]
Border = Literal["constant", "replicate", "reflect", "reflect101", "wrap"]
CameraModel = Literal["pinhole", "fisheye"]
Chroma = Literal["nearest", "linear"]
Color = Literal["keep", "srgb"]
Cost = Literal["ad", "sd", "census"]
CropRounding = Literal["even", "floor"]
Damaged = Literal["refuse", "recover"]
Demosaic = Literal["bilinear", "malvar"]
Fetch = Literal["auto", "texture", "global"]
Filter = Literal["nearest", "area", "box", "linear", "hamming", "cubic", "mitchell", "lanczos"]
Fit = Literal["stretch", "contain", "cover", "pad"]
Gradient = Literal["x", "y", "magnitude"]
LutFilter = Literal["tetrahedral", "linear"]
Method = Literal["sgm", "bm"]
Palette = Literal["colors", "indices"]
Precision = Literal["full", "texture"]
Quality = Literal["fast", "balanced", "best"]
Siting = Literal["center", "left"]
Subsampling = Literal["4:4:4", "4:2:2", "4:2:0"]
YuvMatrix = Literal["bt601", "bt709", "bt2020"]
YuvRange = Literal["limited", "full"]

# Each of these is the part of a C++ enumeration that some functions take.
FixedSizeFit = Literal["stretch", "cover", "pad"]
Match = Literal["pillow", "opencv", "torch", "pillow13"]
PixelFormat = Literal["gray", "rgb", "bgr", "rgba", "bgra"]
SampleFilter = Literal["nearest", "linear", "cubic", "lanczos"]
YuvFormat = Literal["nv12", "i420", "yuyv", "nv21", "uyvy", "i444", "p010"]

Format = Literal[
    PixelFormat, YuvFormat, "bayer_rggb", "bayer_bggr", "bayer_grbg", "bayer_gbrg", "hsv", "lab"
]
