"""CV-CUDA's ways to do a row's work on torch tensors. Each is a call of (target, source)."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import torch

from bench import inputs
from bench.rows import Row, Work

Way = Callable[..., object]


def resizes(cv: Any, row: Row) -> list[Way]:
    if row.alpha != "none":
        return []
    kind = getattr(cv.Interp, str(row.filter).upper())
    as_torchvision = partial(cv.tvresize_into, interp=kind, antialias=row.antialias)
    if not row.antialias or row.filter in ("nearest", "area"):
        return [partial(cv.resize_into, interp=kind), as_torchvision]
    return [
        partial(cv.pillowresize_into, format=cv.Format.RGB8, interp=kind),
        partial(cv.hq_resize_into, antialias=True, interpolation=kind),
        as_torchvision,
    ]


def ways(cv: Any, row: Row) -> list[Way]:
    window = (row.window, row.window)
    match row.operation:
        case "resize":
            return resizes(cv, row)
        case "convert" if row.is_nv12:
            code = cv.ColorConversion.YUV2RGB_NV12
            return [partial(cv.advcvtcolor_into, code=code, spec=cv.ColorSpec.BT709)]
        case "convert":
            code = getattr(cv.ColorConversion, "RGB2RGBA" if row.channels[0] == 3 else "RGBA2RGB")
            return [partial(cv.cvtcolor_into, code=code)]
        case "rotate" | "warp":
            affine = row.operation == "rotate"
            matrix = row.matrix if affine else inputs.perspective(row.source)
            warp = cv.warp_affine_into if affine else cv.warp_perspective_into
            border = {"border_mode": getattr(cv.Border, row.border.upper()), "border_value": [0]}
            kind = getattr(cv.Interp, str(row.filter).upper())
            return [partial(warp, xform=matrix.astype(np.float32), flags=kind, **border)]
        case "gaussian_blur":
            sigmas, mirror = (row.sigma, row.sigma), cv.Border.REFLECT101
            return [partial(cv.gaussian_into, kernel_size=window, sigma=sigmas, border=mirror)]
        case "box_blur":
            return [partial(cv.averageblur_into, kernel_size=window, border=cv.Border.REFLECT101)]
        case "median":
            return [partial(cv.median_blur_into, ksize=window)]
        case "erode":
            shape = {"maskSize": window, "anchor": (-1, -1), "border": cv.Border.REPLICATE}
            return [partial(cv.morphology_into, morphologyType=cv.MorphologyType.ERODE, **shape)]
    return []


def works(row: Row, source: Any, target: Any) -> list[Work]:
    """Those of its ways that take these images. It has one matrix for a whole batch."""
    if not find_spec("cvcuda") or getattr(row, "planar", False):
        return []
    import cvcuda as cv

    stream = cv.as_stream(torch.cuda.current_stream())
    found: list[Work] = []
    for way in ways(cv, row):
        tensors = (cv.as_tensor(it if row.batch else it[None], "NHWC") for it in (target, source))
        work = partial(way, *tensors, stream=stream)
        try:
            work()
        except RuntimeError:  # it lacks this filter or type
            continue
        found.append(work)
    return found
