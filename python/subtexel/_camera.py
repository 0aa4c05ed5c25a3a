"""Lenses."""

import operator
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subtexel import _native
from subtexel._libraries import is_on_gpu
from subtexel._names import Alpha, Border, CameraModel, Fetch, Precision, SampleFilter
from subtexel._native import Call, Work, axes_of
from subtexel._points import POINT_TYPES, grid_axes, host_floats
from subtexel._sources import file_name
from subtexel._types import Layout


def flat_floats(name: str, values: ArrayLike, *shapes: tuple[int, ...]) -> list[float]:
    """The values of an array that has one of `shapes`, apart from axes of length 1."""
    array = host_floats(name, values)
    if array.squeeze().shape not in shapes:
        raise ValueError(
            f"{name} has the shape {array.shape}; give {' or '.join(map(str, shapes))}"
        )
    return [float(value) for value in array.flat]


def two_integers(name: str, values: Any) -> list[int]:
    try:
        first, second = map(operator.index, values)
    except (TypeError, ValueError):
        raise TypeError(f"{name}={values!r} has the wrong type; give two integers") from None
    if max(abs(first), abs(second)) >= 2**31:
        raise ValueError(f"{name}={values!r} is out of range; give smaller numbers")
    return [first, second]


def source_and_points(
    work: Work, name: str, channels: int, layout: Layout | None
) -> tuple[_native.Images, _native.Images]:
    """The work's grey images, and a float32 result with a value or a point for each pixel."""
    shape = work.array.shape
    order = "hwc" if layout is None else layout
    axes = axes_of(name, work.array, order) if 2 <= len(shape) <= 4 else None
    if axes is None or (axes != "hw" and shape[axes.index("c")] != 1):
        batch = "(N, 1, H, W)" if order == "chw" else "(N, H, W, 1)"
        raise ValueError(f"{name} has the shape {shape}; give (H, W) or {batch}")
    source = work.array.images(axes)
    lengths = dict(zip(axes, shape, strict=True), c=channels)
    if axes == "hw" and channels > 1:
        axes = order
    return source, work.result([lengths[it] for it in axes], "float32").images(axes)


def _projection(values: ArrayLike) -> list[float]:
    flat = flat_floats("P", values, (3, 4), (3, 3))
    return flat if len(flat) == 12 else [*flat[:3], 0, *flat[3:6], 0, *flat[6:], 0]


def _rows(values: list[float] | None) -> NDArray[np.float64] | None:
    return None if values is None else np.reshape(values, (3, -1))


class Camera:
    """A calibrated camera, as OpenCV models it. It cannot be changed.

    Args:
        K: (3, 3): fx, skew, cx; 0, fy, cy; 0, 0, 1.
        D: For "pinhole", up to 14 of k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau_x, tau_y.
            For "fisheye", up to 4 of k1, k2, k3, k4. None is no distortion.
        R: (3, 3). Turns the camera's rays into the undistorted view's.
        P: (3, 3) or (3, 4). The undistorted view's projection; by default K.
        width, height: Of the calibrated images. Images of another size are refused.
    """

    __slots__ = ("_camera",)

    def __init__(
        self,
        K: ArrayLike,
        D: ArrayLike | None = None,
        *,
        R: ArrayLike | None = None,
        P: ArrayLike | None = None,
        model: CameraModel = "pinhole",
        width: int | None = None,
        height: int | None = None,
    ) -> None:
        self._camera = _native.Camera(
            flat_floats("K", K, (3, 3)),
            [] if D is None else host_floats("D", D).ravel().tolist(),
            None if R is None else flat_floats("R", R, (3, 3)),
            None if P is None else _projection(P),
            model=model,
            width=width,
            height=height,
        )

    @property
    def K(self) -> NDArray[np.float64]:
        return np.reshape(self._camera.fields[0], (3, 3))

    @property
    def D(self) -> NDArray[np.float64]:
        return np.array(self._camera.fields[1])

    @property
    def R(self) -> NDArray[np.float64] | None:
        return _rows(self._camera.fields[2])

    @property
    def P(self) -> NDArray[np.float64] | None:
        return _rows(self._camera.fields[3])

    @property
    def model(self) -> str:
        return self._camera.fields[4]

    @property
    def width(self) -> int | None:
        return self._camera.fields[5]

    @property
    def height(self) -> int | None:
        return self._camera.fields[6]

    def scaled(self, factor: float) -> "Camera":
        """The camera of images that went through `resize(image, scale=factor)`."""
        return camera_around(self._camera.scaled(factor=factor))

    def map(self, *, width: int | None = None, height: int | None = None) -> NDArray[np.float32]:
        """The (H, W, 2) points for `remap` that undistort; NaN where the model folds back."""
        return self._camera.map(
            width=self.width if width is None else width,
            height=self.height if height is None else height,
        )

    def undistort(
        self,
        image: Any,
        *,
        filter: SampleFilter = "linear",
        border: Border = "constant",
        fill: float | Sequence[float] = 0,
        antialias: bool = False,
        alpha: Alpha = "none",
        precision: Precision = "full",
        fetch: Fetch = "auto",
        invalid: float | None = None,
        layout: Layout | None = None,
        out: Any = None,
        stream: Any = None,
    ) -> Any:
        """An image or a batch as R and P see it, in its own size or that of `out`.

        The first call on each device makes a map, which the camera keeps. The options are those
        of `warp`.
        """
        call = Call(image, layout, out, stream)
        options = _native.WarpOptions(
            inverse=False,
            filter=filter,
            border=border,
            fill=fill,
            antialias=antialias,
            alpha=alpha,
            precision=precision,
            fetch=fetch,
            invalid=invalid,
        )
        target = call.target(size=call.size_of_out())
        self._camera.undistort(call, target, options)
        return call.finish()

    def project(self, points: Any, *, out: Any = None, stream: Any = None) -> Any:
        """From (..., 3) points in the camera's own frame to (..., 2) pixels of its distorted image.

        R and P play no part. A point that the camera cannot see gives NaN. Float32 stays float32,
        and other numbers give float64.
        """
        return self._pass_lens("points", points, 3, 2, out, stream)

    def unproject(self, pixels: Any, *, out: Any = None, stream: Any = None) -> Any:
        """The reverse of `project`: the point on each ray whose z is 1, or -1 behind a fisheye."""
        return self._pass_lens("pixels", pixels, 2, 3, out, stream)

    def _pass_lens(
        self, name: str, values: Any, given: int, made: int, out: Any, stream: Any
    ) -> Any:
        is_tensor = hasattr(values, "__dlpack__") and not isinstance(values, np.ndarray)
        stays = is_on_gpu(values) or (is_tensor and str(values.dtype).endswith(POINT_TYPES))
        work = Work(name, values if stays else host_floats(name, values), out, stream)
        shape = work.array.shape
        if shape[-1:] != (given,):
            raise ValueError(f"{name} has the shape {shape}; give (..., {given})")
        axes = grid_axes(len(shape) - 1) + "c"
        target = work.result((*shape[:-1], made), work.array.dtype)
        if 0 not in shape:
            self._camera.pass_lens(work, work.array.images(axes), target.images(axes))
        return work.finish()

    def points(
        self,
        depth: Any,
        *,
        scale: float = 1,
        layout: Layout | None = None,
        out: Any = None,
        stream: Any = None,
    ) -> Any:
        """The (H, W, 3) float32 points of an image of z that this camera took, still distorted.

        A depth that is not above 0 gives NaN.

        Args:
            scale: Depths are multiplied by this, such as 0.001 to turn millimetres into metres.
        """
        work = Work("depth", depth, out, stream)
        self._camera.points(work, *source_and_points(work, "depth", 3, layout), scale=scale)
        return work.finish()

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, self._camera.fields

    def __repr__(self) -> str:
        size = "" if self.width is None else f", {self.width}x{self.height}"
        return f"<Camera: {self.model}, f={self.K[0, 0]:g}{size}>"


def camera_around(native: _native.Camera) -> Camera:
    camera = Camera.__new__(Camera)
    camera._camera = native
    return camera


def _restored(
    k: Any, d: Any, r: Any, p: Any, model: CameraModel, width: int | None, height: int | None
) -> Camera:
    """Pickles name this function, so its name and its arguments must stay."""
    return camera_around(_native.Camera(k, d, r, p, model=model, width=width, height=height))


def read_camera(
    path: str | os.PathLike[str],
    *,
    model: CameraModel | None = None,
    size: tuple[int, int] | None = None,
    camera: int = 0,
) -> Camera:
    """Read a calibration from OpenCV, ROS, Kalibr, EuRoC, ZED, COLMAP, Middlebury or KITTI.

    Args:
        model: For a file that does not name its lens model. None means "pinhole".
        size: The images' (width, height): for a file that has none, or several, as ZED's have.
        camera: Which of the file's cameras. Of a pair, 1 is the right one.
    """
    sides = None if size is None else two_integers("size", size)
    return camera_around(
        _native.read_camera(existing_file(path), sides, model=model, camera=camera)
    )


def existing_file(path: str | os.PathLike[str]) -> str:
    """Its name, or FileNotFoundError."""
    name = file_name(path)
    os.stat(name)
    return name
