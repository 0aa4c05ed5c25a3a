from typing import Any, Literal

from subtexel import _native
from subtexel._call import Call
from subtexel._types import Layout, keeps_kind, type_name

Format = Literal["gray", "rgb", "bgr", "rgba", "bgra"]


@keeps_kind
def convert(
    image: Any,
    source: Format,
    target: Format,
    *,
    dtype: Any = None,
    fill: float | None = None,
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Change the pixel format or the type of an image or a batch, on the device that holds it.

    Args:
        image: (H, W), (H, W, C) or (N, H, W, C), of uint8, uint16, float16 or float32.
        source: The format that the image has.
        target: The format of the result. Its channel axis stays, at length 1 for "gray".
        dtype: The type of the result; by default that of `out` or of the image. Full range maps
            to full range, which is 0..1 for floats.
        fill: The value of a new alpha channel, in the result's units. By default it is opaque.
        layout: "chw" if the channels come first.
        out: An array to write into and return. It may overlap the image.
        stream: A CUDA stream, in place of the array library's current one.
    """
    options = _native.ConvertOptions((source, target, fill))
    call = Call(image, layout, out, stream)
    result = call.target(
        channels=options.target_channels,
        dtype=call.dtype_of_out() if dtype is None else type_name(dtype),
    )
    _native.convert(call.context, call.source, result, options)
    return call.finish()
