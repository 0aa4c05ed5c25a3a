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
    """Flatten an array to a list, once its shape is found in `shapes`. Axes of 1 are ignored."""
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
    """Describe the work's depths or disparities, and make a float32 result with `channels`."""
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
    """Flatten P to 12 numbers. A (3, 3) matrix gets a last column of zeros."""
    flat = flat_floats("P", values, (3, 4), (3, 3))
    return flat if len(flat) == 12 else [*flat[:3], 0, *flat[3:6], 0, *flat[6:], 0]


def _rows(values: list[float] | None) -> NDArray[np.float64] | None:
    return None if values is None else np.reshape(values, (3, -1))


class Camera:
    """A calibrated camera, as OpenCV models it. It cannot be changed, and it can be pickled.

    Args:
        K: The (3, 3) camera matrix has the rows (fx, skew, cx), (0, fy, cy) and (0, 0, 1).
        D: The distortion of a "pinhole" has up to 14 of k1, k2, p1, p2, k3, k4, k5, k6, s1, s2,
            s3, s4, tau_x and tau_y. That of a "fisheye" has up to 4 of k1, k2, k3 and k4. None
            means no distortion.
        R: This (3, 3) rotation turns the camera's rays into those of the undistorted view.
        P: This (3, 3) or (3, 4) matrix is the undistorted view's projection. By default it is K.
        model: The lens is a "pinhole" or a "fisheye".
        width, height: If you give the size of the calibrated images, other sizes are refused.

    Example:
        >>> K = [[500, 0, 320], [0, 500, 240], [0, 0, 1]]
        >>> stx.Camera(K, [-0.2, 0.05], width=640, height=480)
        <Camera: pinhole, f=500, 640x480>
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
        """This is the (3, 3) camera matrix."""
        return np.reshape(self._camera.fields[0], (3, 3))

    @property
    def D(self) -> NDArray[np.float64]:
        """These are the distortion coefficients, in OpenCV's order."""
        return np.array(self._camera.fields[1])

    @property
    def R(self) -> NDArray[np.float64] | None:
        """This is the (3, 3) rotation into the undistorted view, or None."""
        return _rows(self._camera.fields[2])

    @property
    def P(self) -> NDArray[np.float64] | None:
        """This is the (3, 4) projection of the undistorted view, or None."""
        return _rows(self._camera.fields[3])

    @property
    def model(self) -> str:
        """This is "pinhole" or "fisheye"."""
        return self._camera.fields[4]

    @property
    def width(self) -> int | None:
        """This is the width of the calibrated images, or None if it is not known."""
        return self._camera.fields[5]

    @property
    def height(self) -> int | None:
        """This is the height of the calibrated images, or None if it is not known."""
        return self._camera.fields[6]

    def scaled(self, factor: float) -> "Camera":
        """Return the camera for images that went through `resize(image, scale=factor)`.

        Example:
            >>> K = [[500, 0, 320], [0, 500, 240], [0, 0, 1]]
            >>> stx.Camera(K, width=640, height=480).scaled(0.5)
            <Camera: pinhole, f=250, 320x240>
        """
        return camera_around(self._camera.scaled(factor=factor))

    def map(self, *, width: int | None = None, height: int | None = None) -> NDArray[np.float32]:
        """Return the (H, W, 2) points from which `remap` makes the undistorted image.

        The size is the camera's own by default. A point is NaN where the lens model folds back.

        Example:
            Barrel distortion pulls the top left corner towards the centre.

            >>> camera = stx.Camera([[100, 0, 50], [0, 100, 50], [0, 0, 1]], [-0.2])
            >>> camera.map(width=100, height=100)[0, 0].tolist()
            [5.0, 5.0]
        """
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
        """Remove the lens's distortion from an image or a batch.

        The result is the view that R and P describe, in the size of the image or of `out`. The
        first call on each device makes a map, which the camera keeps. The options are those of
        `warp`.

        Example:
            >>> camera = stx.Camera([[100, 0, 50], [0, 100, 50], [0, 0, 1]], [-0.2])
            >>> image = np.zeros((100, 100), np.uint8)
            >>> image[5, 5] = 255  # where this lens shows the corner of the view
            >>> print(camera.undistort(image)[0, 0])
            255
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
        """Find the (..., 2) pixels of the distorted image at which (..., 3) points appear.

        The points are in the camera's own frame, so R and P play no part. A point that the camera
        cannot see gives NaN. Float32 stays float32, and other numbers give float64.

        Example:
            >>> camera = stx.Camera([[500, 0, 320], [0, 500, 240], [0, 0, 1]])
            >>> camera.project([[1, 0, 10], [0, 0, -1]]).tolist()
            [[370.0, 240.0], [nan, nan]]
        """
        return self._pass_lens("points", points, 3, 2, out, stream)

    def unproject(self, pixels: Any, *, out: Any = None, stream: Any = None) -> Any:
        """Find the ray through each of (..., 2) pixels. This is the reverse of `project`.

        A ray is given as its point whose z is 1, or -1 if it leads behind a fisheye.

        Example:
            >>> camera = stx.Camera([[500, 0, 320], [0, 500, 240], [0, 0, 1]])
            >>> camera.unproject([570, 240]).round(6).tolist()
            [0.5, 0.0, 1.0]
        """
        return self._pass_lens("pixels", pixels, 2, 3, out, stream)

    def _pass_lens(
        self, name: str, values: Any, given: int, made: int, out: Any, stream: Any
    ) -> Any:
        """Run `project` or `unproject`, from vectors of `given` numbers to vectors of `made`."""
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
        """Turn a depth image from this camera into (H, W, 3) float32 points in the camera's frame.

        Args:
            depth: It holds each pixel's z, and is still distorted. Its shape is (H, W), or
                (N, H, W, 1) for a batch. A depth that is not above 0 gives NaN.
            scale: Depths are multiplied by this, such as 0.001 to turn millimetres into metres.
            layout, out, stream: These are common to all operations; see `help(subtexel)`.

        Example:
            >>> camera = stx.Camera([[4, 0, 0], [0, 4, 0], [0, 0, 1]])
            >>> millimetres = np.array([[0, 2000]], np.uint16)
            >>> camera.points(millimetres, scale=0.001).tolist()
            [[[nan, nan, nan], [0.5, 0.0, 2.0]]]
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
    """Read a `Camera` from a file of OpenCV, ROS, Kalibr, EuRoC, ZED, COLMAP, Middlebury or KITTI.

    Args:
        model: Give this for a file that does not name its lens model. None means "pinhole".
        size: Give the images' (width, height) for a file that has no size, or that has several,
            as ZED's do.
        camera: This chooses among the file's cameras. Of a pair, 1 is the right one.

    Example:
        >>> with open("cameras.txt", "w") as file:  # as COLMAP writes it
        ...     print("1 PINHOLE 640 480 500 500 320 240", file=file)
        >>> stx.read_camera("cameras.txt")
        <Camera: pinhole, f=500, 640x480>
    """
    sides = None if size is None else two_integers("size", size)
    return camera_around(
        _native.read_camera(existing_file(path), sides, model=model, camera=camera)
    )


def existing_file(path: str | os.PathLike[str]) -> str:
    """Return the path as text, or raise FileNotFoundError if there is no such file."""
    name = file_name(path)
    os.stat(name)
    return name
