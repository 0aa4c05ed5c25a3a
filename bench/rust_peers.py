"""The resizers written in Rust, as in cpu_peers. Box filters stand in for `area`."""

import os
from functools import partial
from typing import Any

from numpy.typing import NDArray

from bench.rows import Row, Work


def pic_scale(row: Row, source: NDArray[Any], target: NDArray[Any], threads: int) -> Work | None:
    """Its time includes copies out of and into Pillow's images."""
    from pic_scale import Plan, Resampling
    from PIL import Image

    if not row.antialias:
        return None
    image = Image.fromarray(source)
    name = {"area": "BOX", "cubic": "BICUBIC", "lanczos": "LANCZOS"}[str(row.filter)]
    options = {"premultiply_alpha": row.alpha == "straight", "workers": threads}
    plan = Plan(row.source, row.target, getattr(Resampling, name), image.mode, **options)
    return partial(plan.resize, image)


def fast_image_resize(
    row: Row, source: NDArray[Any], target: NDArray[Any], threads: int
) -> Work | None:
    import cykooz_resizer as fir
    from cykooz_resizer.rust_lib import ResizerThreadPool

    if not row.antialias:
        return None
    name = {"area": "box", "cubic": "catmull_rom", "lanczos": "lanczos3"}[str(row.filter)]
    pixels = fir.PixelType[f"U8x{row.channels[0]}"]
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
