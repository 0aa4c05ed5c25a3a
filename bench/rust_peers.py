"""The resizers written in Rust, as in cpu_peers. Box filters stand in for `area`."""

import os
from functools import partial
from typing import Any

from numpy.typing import NDArray

from bench.cpu_peers import PILLOW_FILTERS, pillow_image
from bench.rows import Row, Work


def pic_scale(row: Row, source: NDArray[Any], target: NDArray[Any], threads: int) -> Work | None:
    """Its time includes copies out of and into Pillow's images."""
    from pic_scale import Plan, Resampling

    if not row.antialias or source.dtype != "uint8":
        return None
    image = pillow_image(source)
    name = PILLOW_FILTERS[str(row.filter)]
    options = {"premultiply_alpha": row.alpha == "straight", "workers": threads}
    plan = Plan(row.source, row.target, getattr(Resampling, name), image.mode, **options)
    return partial(plan.resize, image)


def fast_image_resize(
    row: Row, source: NDArray[Any], target: NDArray[Any], threads: int
) -> Work | None:
    import cykooz_resizer as fir
    from cykooz_resizer.rust_lib import ResizerThreadPool

    names = {"area": "box", "linear": "bilinear", "cubic": "catmull_rom", "lanczos": "lanczos3"}
    depth = {"uint8": "U8", "uint16": "U16", "float32": "F32"}.get(source.dtype.name)
    name = names.get(str(row.filter))
    if not row.antialias or not depth or not name:
        return None
    pixels = fir.PixelType[depth + (f"x{row.channels[0]}" if row.channels[0] > 1 else "")]
    options = fir.ResizeOptions(
        fir.ResizeAlg.convolution(fir.FilterType[name]), thread_pool=ResizerThreadPool(threads)
    )
    options.use_alpha = row.alpha == "straight"
    images = (
        fir.ImageData(*row.source, pixels, source.tobytes()),
        fir.ImageData(*row.target, pixels),
    )
    return partial(fir.Resizer().resize, *images, options)


def kornia(row: Row, source: NDArray[Any], target: NDArray[Any], threads: int) -> Work | None:
    if source.dtype != "uint8" or row.channels[0] == 1:
        return None
    # Its pool keeps the size that it starts with.
    if os.environ.setdefault("RAYON_NUM_THREADS", str(threads)) != str(threads):
        return None
    from kornia_rs import imgproc

    name = {"linear": "bilinear", "cubic": "bicubic", "lanczos": "lanczos"}.get(str(row.filter))
    return partial(imgproc.resize, source, row.target[::-1], name, row.antialias) if name else None


PEERS = {
    "pic-scale": ("pic_scale", {"resize": pic_scale}),
    "fir": ("cykooz_resizer", {"resize": fast_image_resize}),
    "kornia-rs": ("kornia_rs", {"resize": kornia}),
}
