from collections.abc import Sequence
from typing import Any

from subtexel import _native
from subtexel._native import Call
from subtexel._types import Layout, keeps_kind


@keeps_kind
def augment(
    images: Any,
    steps: Sequence[Any],
    *,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Apply steps to 8-bit grey or RGB, with the bytes of torchvision's functions on Pillow images.

    Args:
        images: One image, a batch, or a list of images of one size, whose results are stacked.
        steps: A list of steps for all images, or a list of such lists with one for each. The steps:

            ("brightness", factor), and likewise "contrast", "saturation" and "sharpness";
            ("hue", part of a turn), ("gamma", exponent), ("posterize", bits), ("solarize", level);
            "invert", "autocontrast", "equalize", and "gray", which keeps the channels;
            ("affine", Pillow's six coefficients, "nearest", "linear" or "cubic", fill);
            ("pillow_blur", the radius of Pillow's GaussianBlur).
        layout: "chw" if the channels come first.
        out: An array to write into and return.
        stream: A CUDA stream, in place of the array library's current one.
    """
    call = Call(images, layout, out, stream, "images", True)
    _native.augment(call, call.source, call.target(), steps)
    return call.finish()
