"""Which axis of an array is which. Axes are spelled with n (image), h, w and c (channel)."""

from subtexel._types import Layout

_MOST_CHANNELS_WITHOUT_LAYOUT = 4
_AXES = {
    None: {2: "hw", 3: "hwc", 4: "nhwc"},
    "hwc": {2: "hw", 3: "hwc", 4: "nhwc"},
    "chw": {2: "hw", 3: "chw", 4: "nchw"},
}


def axes_of(name: str, shape: tuple[int, ...], layout: Layout | None) -> str:
    if layout not in (None, "hwc", "chw"):
        raise ValueError(f"layout={layout!r} is unknown; use 'hwc' or 'chw'")
    axes = _AXES[layout].get(len(shape))
    if axes is None:
        raise ValueError(
            f"{name} has the shape {shape}; give (H, W), (H, W, C) or a batch (N, H, W, C)"
        )
    if layout is None and len(shape) > 2 and shape[-1] > _MOST_CHANNELS_WITHOUT_LAYOUT:
        raise ValueError(
            f"{name} has the shape {shape}, which would be {shape[-1]} channels; give "
            "layout='chw' if the channels come first, or layout='hwc' if that is right"
        )
    return axes


def with_channels(axes: str, layout: Layout | None) -> str:
    return axes if "c" in axes else _AXES[layout][3]
