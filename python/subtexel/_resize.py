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

    With the default options, the box, linear, hamming, cubic and lanczos filters give Pillow 12's
    bytes for 8-bit images. Pillow 13 often filters in another order, which `match="pillow13"`
    follows.

    Args:
        image: Its shape is (H, W), (H, W, C) or (N, H, W, C), and its type is uint8, uint16,
            int16, float16 or float32. A list of images of any sizes gives their results stacked.
            "nearest" takes any element of 1, 2, 4 or 8 bytes. For one such as datetime64 or
            float8, `fill` and `invalid` give its bits as a signed integer.
        width, height: One of these alone keeps the aspect ratio. With no size at all, the result
            has that of `out`.
        scale: In place of a size, give a factor for both sides.
        shorter_side: In place of a size, give the length of the shorter side.
        filter: "area" weighs pixels by exactly how much of them is covered. "cubic" has a = -0.5.
        antialias: When the image shrinks, the filter widens by the same ratio.
        crop: This (left, top, right, bottom) is sliced out first.
        box: Only this region is resized. It may be fractional, and the filter sees what is around
            it.
        fit: This keeps the aspect ratio within `width` by `height`. "contain" makes the result
            smaller, "cover" cuts off two ends, and "pad" adds bars of `fill`.
        enlarge: If this is false, the scale stays at or below 1.
        fill: The bars have this value, or one for each channel, in the image's units.
        alpha: With "straight", the last of 2 or 4 channels weights the others.
        linear_light: The image is decoded from sRGB before filtering, and encoded afterwards.
        match: The result follows this other library, where that one differs.
        invalid: This marks holes, as in `gaussian_blur`. The filter must have no negative weights,
            so give "area" or "linear".
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> image = np.array([[0, 10, 100, 200], [0, 10, 100, 200]], np.uint8)
        >>> stx.resize(image, width=2, filter="area").tolist()
        [[5, 150]]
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
