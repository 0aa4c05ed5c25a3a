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
    """Apply colour steps, affine transforms and blurs to 8-bit grey or RGB images.

    Each step gives the same bytes as torchvision's function does on a Pillow image.

    Args:
        images: Give one image, a batch, or a list of images of one size, which are then stacked.
        steps: Give one list of steps for all images, or a list of such lists with one for each
            image. These are the steps:

            ("brightness", factor), and likewise "contrast", "saturation" and "sharpness";
            ("hue", part of a turn), ("gamma", exponent), ("posterize", bits), ("solarize", level);
            "invert", "autocontrast", "equalize", and "gray", which keeps the channels;
            ("affine", Pillow's six coefficients, "nearest", "linear" or "cubic", fill);
            ("pillow_blur", the radius of Pillow's GaussianBlur).
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> image = np.array([[0, 100, 200]], np.uint8)
        >>> print(stx.augment(image, [("brightness", 0.5), "invert"]))
        [[255 205 155]]
    """
    call = Call(images, layout, out, stream, "images", True)
    _native.augment(call, call.source, call.target(), steps)
    return call.finish()
