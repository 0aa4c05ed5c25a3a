from collections.abc import Sequence
from typing import Any

from subtexel import _native
from subtexel._names import Alpha, Filter, Fit, Match
from subtexel._native import Call
from subtexel._tracing import is_traced
from subtexel._types import Layout, as_known_type, keeps_kind


@keeps_kind
def resize(
    image: Any,
    *,
    width: int | None = None,
    height: int | None = None,
    scale: float | None = None,
    shorter_side: int | None = None,
    filter: Filter = "cubic",
    antialias: bool = True,
    crop: Sequence[int] | None = None,
    box: Sequence[float] | None = None,
    fit: Fit = "stretch",
    enlarge: bool = True,
    fill: float | Sequence[float] = 0,
    alpha: Alpha = "none",
    linear_light: bool = False,
    match: Match | None = None,
    invalid: float | None = None,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Resize an image, a batch or a list of images, on the device that holds it.

    With default options, 8-bit box, linear, hamming, cubic and lanczos give Pillow 12's bytes.
    Pillow 13 often filters in another order, which `match="pillow13"` follows.

    Args:
        image: (H, W), (H, W, C) or (N, H, W, C), of uint8, uint16, int16, float16 or float32, or
            of any type for "nearest". A list of images of any sizes gives their results stacked.
        width, height: The size. One alone keeps the aspect ratio; neither means that of `out`.
        scale: Instead, a factor for both sides.
        shorter_side: Instead, the length of the shorter side.
        filter: "area" is exact pixel coverage; "cubic" has a = -0.5.
        antialias: Widen the filter by the ratio when shrinking.
        crop: (left, top, right, bottom) to slice out first.
        box: The region to resize. It may be fractional, and the filter sees what is around it.
        fit: How to keep the aspect ratio within `width` by `height`: "contain" makes the result
            smaller, "cover" cuts off two ends, and "pad" adds bars of `fill`.
        enlarge: False keeps the scale at or below 1.
        fill: One value, or one for each channel, in the image's units.
        alpha: With "straight", the last of 2 or 4 channels weights the others.
        linear_light: Decode sRGB before filtering, and encode it afterwards.
        match: Another library to reproduce where it differs.
        invalid: The value of a hole, such as 0 or NaN. Holes weigh nothing, and a result is a hole
            where less than half of its weight is valid. The filter must have no negative
            weights, so give "area" or "linear".
        layout: "chw" if the channels come first; "hwc" allows more than 4 of them last.
        out: An array to write into and return. It may overlap the image.
        stream: A CUDA stream, in place of the array library's current one.
    """
    if is_traced(image):
        from subtexel.torch_ops import _call

        return _call(
            "resize",
            image,
            out,
            stream,
            width=width,
            height=height,
            scale=scale,
            shorter_side=shorter_side,
            filter=filter,
            antialias=antialias,
            crop=crop,
            box=box,
            fit=fit,
            enlarge=enlarge,
            fill=fill,
            alpha=alpha,
            linear_light=linear_light,
            match=match,
            layout=layout,
            invalid=invalid,
        )
    options = _native.ResizeOptions(
        filter=filter,
        antialias=antialias,
        crop=crop,
        box=box,
        fit=fit,
        enlarge=enlarge,
        fill=fill,
        alpha=alpha,
        linear_light=linear_light,
        match=match,
        invalid=invalid,
    )
    image, out, restore_type = as_known_type(image, out, filter)
    call = Call(image, layout, out, stream, "image", True)
    _native.resize(
        call, options, width=width, height=height, scale=scale, shorter_side=shorter_side
    )
    return restore_type(call.finish())
