"""Each CPU peer's way to do a row's work, or None where it has none.

Inputs are put into the peer's own image type beforehand. Pillow and libvips have no exact pixel
coverage, so their box filters stand in for it.
"""

from functools import partial
from typing import Any

from numpy.typing import NDArray

from bench import inputs
from bench.rows import FILTERS, Row, Work
from bench.torchvision_peer import torchvision_transform

PILLOW_FILTERS = {
    "nearest": "NEAREST",
    "area": "BOX",
    "linear": "BILINEAR",
    "cubic": "BICUBIC",
    "lanczos": "LANCZOS",
}


def pillow_image(pixels: NDArray[Any]) -> Any:
    from PIL import Image

    return Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels)


def pillow(row: Row, source: NDArray[Any], target: NDArray[Any], threads: int) -> Work | None:
    from PIL import Image

    if row.is_nv12 or source.dtype != "uint8":
        return None
    image = pillow_image(source)
    if row.filter is None:
        return partial(image.convert, "RGBA" if row.channels[1] == 4 else "RGB")
    if not row.antialias:
        return None
    if image.mode == "RGBA" and row.alpha == "none":
        image = image.convert("RGBX")
    factor = row.source[0] // row.target[0]
    if row.filter == "area" and row.source == (row.target[0] * factor, row.target[1] * factor):
        return partial(image.reduce, factor)
    return partial(image.resize, row.target, Image.Resampling[PILLOW_FILTERS[row.filter]])


def opencv(row: Row, source: NDArray[Any], target: NDArray[Any], threads: int) -> Work | None:
    import cv2

    cv2.setNumThreads(threads)
    if row.filter is None:
        code = {1: cv2.COLOR_YUV2RGB_NV12, 3: cv2.COLOR_RGB2RGBA, 4: cv2.COLOR_RGBA2RGB}[
            row.channels[0]
        ]
        return partial(cv2.cvtColor, source, code, dst=target)
    # Only its area filter antialiases.
    widens = row.antialias and row.target < row.source and row.filter not in ("nearest", "area")
    if widens or row.alpha != "none" or source.dtype == "float16":
        return None
    flag = getattr(cv2, f"INTER_{row.filter.upper()}")
    return partial(cv2.resize, source, row.target, dst=target, interpolation=flag)


def libvips(row: Row, source: NDArray[Any], target: NDArray[Any], threads: int) -> Work | None:
    import pyvips

    if row.is_nv12 or source.dtype != "uint8":
        return None
    pyvips.cache_set_max(0)
    pyvips.concurrency_set(threads)
    image = pyvips.Image.new_from_memory(source.data, *row.source, row.channels[0], "uchar")
    across, down = (row.source[axis] / row.target[axis] for axis in (0, 1))

    def pipeline() -> Any:
        if row.filter is None:
            return image.bandjoin(255) if row.channels[1] == 4 else image[:3]
        if row.alpha == "straight":
            return image.premultiply().shrink(across, down).unpremultiply().cast("uchar")
        if row.filter == "area":
            return image.shrink(across, down)
        kernel = {"lanczos": "lanczos3"}.get(row.filter, row.filter)
        return image.resize(1 / across, vscale=1 / down, kernel=kernel)

    return (lambda: pipeline().write_to_memory()) if row.antialias else None


def opencv_warp(row: Row, source: NDArray[Any], target: NDArray[Any], threads: int) -> Work | None:
    import cv2

    cv2.setNumThreads(threads)
    flag = getattr(cv2, f"INTER_{str(row.filter).upper()}")
    options = {"dst": target, "borderMode": getattr(cv2, f"BORDER_{row.border.upper()}")}
    if row.operation == "remap":
        return partial(cv2.remap, source, inputs.radial_map(row.source), None, flag, **options)
    if row.operation == "rotate":
        return partial(cv2.warpAffine, source, row.matrix, row.target, flags=flag, **options)
    return partial(
        cv2.warpPerspective,
        source,
        inputs.perspective(row.source),
        row.target,
        flags=flag,
        **options,
    )


def opencv_lut(row: Row, source: NDArray[Any], target: NDArray[Any], threads: int) -> Work | None:
    import cv2

    cv2.setNumThreads(threads)
    return partial(cv2.LUT, source, inputs.CURVES[None], dst=target) if row.filter is None else None


def pillow_lut(row: Row, source: NDArray[Any], target: NDArray[Any], threads: int) -> Work:
    from PIL import Image, ImageFilter

    image = Image.fromarray(source)
    if row.filter is None:
        return partial(image.point, inputs.CURVES.T.ravel().tolist())
    red_fastest = inputs.LATTICE_VALUES.transpose(2, 1, 0, 3).copy()
    return partial(image.filter, ImageFilter.Color3DLUT(len(red_fastest), red_fastest))


def pytorch(row: Row, source: NDArray[Any], target: NDArray[Any], threads: int) -> Work | None:
    """It resizes bytes by two of our filters."""
    import torch

    torch.set_num_threads(threads)
    pixels: Any = (
        [*map(torch.from_numpy, source)] if isinstance(source, list) else torch.from_numpy(source)
    )
    if row.operation == "preprocess":
        return partial(torchvision_transform, pixels)
    mode = {"linear": "bilinear", "cubic": "bicubic"}.get(str(row.filter))
    batch = pixels if row.batch else pixels[None]
    image = batch if getattr(row, "planar", False) else batch.permute(0, 3, 1, 2)
    resize = partial(torch.nn.functional.interpolate, image, row.target[::-1])
    antialias = row.antialias and (row.target < row.source or source.dtype == "uint8")
    return (
        partial(resize, mode=mode, antialias=antialias)
        if mode and source.dtype != "uint16"
        else None
    )


def opencv_filter(row: Row, source: NDArray[Any], target: NDArray[Any], threads: int) -> Work:
    import cv2

    cv2.setNumThreads(threads)
    size = (row.window, row.window)
    match row.operation:
        case "gaussian_blur":
            return partial(cv2.GaussianBlur, source, size, row.sigma, dst=target)
        case "box_blur":
            return partial(cv2.blur, source, size, dst=target)
        case "median":
            return partial(cv2.medianBlur, source, row.window, dst=target)
        case "erode":
            return partial(cv2.erode, source, cv2.getStructuringElement(0, size), dst=target)
        case "correlate":
            return partial(cv2.filter2D, source, -1, inputs.weights(row.window), dst=target)
    if row.gradient == "x":
        return partial(cv2.Sobel, source, cv2.CV_16S, 1, 0, dst=target, ksize=row.window)
    across, down = (source.astype("float32") for _ in range(2))

    # It has magnitudes only in floats.
    def magnitude() -> None:
        cv2.Sobel(source, cv2.CV_32F, 1, 0, dst=across, ksize=row.window)
        cv2.Sobel(source, cv2.CV_32F, 0, 1, dst=down, ksize=row.window)
        cv2.magnitude(across, down, across)

    return magnitude


def opencv_other(row: Row, source: NDArray[Any], target: NDArray[Any], threads: int) -> Work:
    import cv2

    cv2.setNumThreads(threads)
    match row.operation:
        case "quarter turn":
            return partial(cv2.rotate, source, cv2.ROTATE_90_COUNTERCLOCKWISE, dst=target)
        case "demosaic":
            to_grey = target.size == source.size
            code = cv2.COLOR_BayerRGGB2GRAY if to_grey else cv2.COLOR_BayerRGGB2RGB
            return partial(cv2.cvtColor, source, code, dst=target)
        case "undistort":
            return partial(cv2.remap, source, inputs.radial_map(row.source), None, 1, dst=target)
    # Its only sums of 8 bytes are float64.
    sums = target if target.dtype == "int32" else target.view("float64")
    return partial(cv2.integral, source, sums, cv2.CV_32S if sums is target else cv2.CV_64F)


def opencv_matcher(disparities: int, *, blocks: bool, channels: int = 1, side: int = 3) -> Any:
    import cv2

    matcher: Any
    if blocks:
        matcher = cv2.StereoBM.create(disparities, 9)
        matcher.setTextureThreshold(0)
    else:
        area = side * side * channels
        matcher = cv2.StereoSGBM.create(0, disparities, side, 8 * area, 32 * area, preFilterCap=15)
        matcher.setMode(cv2.STEREO_SGBM_MODE_SGBM_3WAY)
    matcher.setUniquenessRatio(10)
    matcher.setDisp12MaxDiff(1)
    matcher.setSpeckleWindowSize(60)
    matcher.setSpeckleRange(16 if blocks else 1)
    return matcher


def opencv_match(row: Row, source: NDArray[Any], target: NDArray[Any], threads: int) -> Work:
    import cv2

    cv2.setNumThreads(threads)
    matcher = opencv_matcher(row.disparities, blocks=row.window > 0)
    return partial(matcher.compute, *row.pair_in(source))


# Each peer's module, and its function for each operation.
PEERS = {
    "Pillow": ("PIL", {"convert": pillow, "resize": pillow, "apply_lut": pillow_lut}),
    "OpenCV": (
        "cv2",
        {"convert": opencv, "resize": opencv, "apply_lut": opencv_lut, "match": opencv_match}
        | dict.fromkeys(("rotate", "warp", "remap"), opencv_warp)
        | dict.fromkeys(("quarter turn", "demosaic", "undistort", "integral"), opencv_other)
        | dict.fromkeys(FILTERS, opencv_filter),
    ),
    "libvips": ("pyvips", {"convert": libvips, "resize": libvips}),
    "torch": ("torchvision", {"resize": pytorch, "preprocess": pytorch}),
}
