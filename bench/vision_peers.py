"""The GPU peers' ways to do a row of bench.vision on torch tensors, or None for no way."""

import ctypes
from functools import partial
from importlib.util import find_spec
from typing import Any

import torch

from bench import inputs, npp
from bench.rows import Work
from bench.vision import DISC

SOBEL = 0


def cvcuda_work(name: str, source: Any, target: Any) -> Work | None:
    if not find_spec("cvcuda"):
        return None
    import cvcuda as cv

    def number(value: float) -> Any:
        return cv.as_tensor(torch.tensor([value], dtype=torch.float64, device="cuda"), "N")

    to, of = (cv.as_tensor(it.reshape(1, *it.shape[:2], -1), "NHWC") for it in (target, source))
    stream = cv.as_stream(torch.cuda.current_stream())
    match name:
        case "bilateral_9":
            work = partial(cv.bilateral_filter_into, to, of, 9, 50, 5, cv.Border.REFLECT101)
        case "clahe":
            work = partial(cv.clahe_into, to, of, 2)
        case "otsu":
            kind = int(cv.ThresholdType.BINARY) | int(cv.ThresholdType.OTSU)
            work = partial(cv.threshold_into, to, of, number(0), number(255), kind)
        case "adaptive_31":
            work = partial(cv.adaptivethreshold_into, to, of, 255, block_size=31, c=5)
        case "label":  # without consecutive numbers
            work = partial(cv.label_into, to, src=of)
        case "rgb_to_hsv" | "rgb_to_lab":
            code = cv.ColorConversion.RGB2HSV if "hsv" in name else cv.ColorConversion.RGB2Lab
            work = partial(cv.cvtcolor_into, to, of, code)
        case _:
            return None
    return partial(work, stream=stream)


def npp_work(name: str, source: Any, target: Any) -> Work | None:
    size = npp.integers(*source.shape[1::-1])
    ends = [*npp.rows(source), size, npp.integers(0, 0), *npp.rows(target), size]
    match name:
        case "canny":
            functions, length = npp.library("c") and npp.library("if"), ctypes.c_int()
            if not functions:
                return None
            functions.nppiFilterCannyBorderGetBufferSize(size, ctypes.byref(length))
            scratch = torch.empty(length.value, dtype=torch.uint8, device="cuda")
            rest = [SOBEL, npp.MASK_3X3, 100, 200, npp.NORM_L2, npp.REPLICATE, scratch]
            return npp.work_of("if", "FilterCannyBorder_8u_C1R", ends + rest)
        case "dilate_disc_15":
            rest = [inputs.beside(source, DISC), npp.integers(15, 15), npp.integers(7, 7)]
            return npp.work_of("im", "DilateBorder_8u_C1R", [*ends, *rest, npp.REPLICATE])
        case "rgb_to_hsv":
            return npp.work_of(
                "icc", "RGBToHSV_8u_C3R", [*npp.rows(source), *npp.rows(target), size]
            )
    return None


PEERS = {"CV-CUDA": cvcuda_work, "NPP": npp_work}
