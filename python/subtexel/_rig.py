"""Two cameras, and the geometry between their disparities and space."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subtexel import _native
from subtexel._camera import Camera, camera_around, existing_file, flat_floats
from subtexel._encode import HostImage
from subtexel._native import Work
from subtexel._resize import resize
from subtexel._sources import file_name


class Rig:
    """A stereo pair of cameras. It cannot be changed.

    If the cameras' own R and P rectify them, those are kept. Otherwise T is needed.

    Args:
        R, T: A point X of the left camera's frame is R @ X + T in the right's, as in OpenCV.
    """

    __slots__ = ("_rig",)

    def __init__(
        self,
        left_camera: Camera,
        right_camera: Camera,
        *,
        R: ArrayLike | None = None,
        T: ArrayLike | None = None,
    ) -> None:
        for name, camera in (("left_camera", left_camera), ("right_camera", right_camera)):
            if not isinstance(camera, Camera):
                raise TypeError(f"{name} is a {type(camera).__name__}; give a Camera")
        self._rig = _native.Rig(
            left_camera._camera,
            right_camera._camera,
            None if R is None else flat_floats("R", R, (3, 3)),
            None if T is None else flat_floats("T", T, (3,)),
        )

    @property
    def left_camera(self) -> Camera:
        """With the R and P that rectify it."""
        return camera_around(self._rig.cameras[0])

    @property
    def right_camera(self) -> Camera:
        return camera_around(self._rig.cameras[1])

    @property
    def Q(self) -> NDArray[np.float64]:
        """(4, 4), from (x, y, disparity, 1) to a homogeneous point."""
        return np.reshape(self._rig.q, (4, 4))

    def rectify(
        self, left: Any, right: Any, *, out: tuple[Any, Any] | None = None, **options: Any
    ) -> tuple[Any, Any]:
        """The pair, with each point on one row. The options are those of `Camera.undistort`."""
        if out is not None and not (isinstance(out, tuple | list) and len(out) == 2):
            raise TypeError(f"out is a {type(out).__name__}; give a pair of arrays")
        left_out, right_out = out or (None, None)
        if left_out is not None:
            work = Work("right", right, left_out, options.get("stream"))
            if work.out is not None and work.out.may_overlap(work.array):
                layout, stream = options.get("layout"), options.get("stream")
                right = resize(right, scale=1, layout=layout, stream=stream)  # a copy
        return (
            self.left_camera.undistort(left, out=left_out, **options),
            self.right_camera.undistort(right, out=right_out, **options),
        )

    def depth(self, disparity: Any, *, out: Any = None, stream: Any = None) -> Any:
        """Z in the baseline's units, or NaN for a point that is not in front.

        `disparity` is float32: (H, W), or a batch (N, H, W, 1).
        """
        return self._reproject(disparity, 1, out, stream)

    def points(self, disparity: Any, *, out: Any = None, stream: Any = None) -> Any:
        """(H, W, 3): x to the right, y down and z ahead of the rectified left camera."""
        return self._reproject(disparity, 3, out, stream)

    def _reproject(self, disparity: Any, channels: int, out: Any, stream: Any) -> Any:
        work = Work("disparity", disparity, out, stream)
        shape = work.array.shape
        axes = {2: "hw", 3: "hwc", 4: "nhwc"}.get(len(shape))
        if axes is None or (axes != "hw" and shape[-1] != 1):
            raise ValueError(f"disparity has the shape {shape}; give (H, W) or (N, H, W, 1)")
        source = work.array.images(axes)
        if channels == 3:
            axes = axes.removesuffix("c") + "c"
            shape = (*shape[: len(axes) - 1], 3)
        self._rig.reproject(work, source, work.result(shape, "float32").images(axes))
        return work.finish()

    def __reduce__(self) -> tuple[Any, ...]:
        return Rig, (self.left_camera, self.right_camera)

    def __repr__(self) -> str:
        return f"<Rig: baseline {1 / self.Q[3, 2]:g}>"


def read_calibration(*paths: str | os.PathLike[str], kitti_gray: bool = False) -> Rig:
    """Read a rig from the files of OpenCV (YAML, XML), ROS, Middlebury or KITTI.

    Args:
        paths: Of two files with a camera each, the left one's comes first.
        kitti_gray: Of a KITTI file, take cameras 0 and 1 and not the colour ones, 2 and 3.
    """
    rig = Rig.__new__(Rig)
    rig._rig = _native.read_calibration(
        [existing_file(path) for path in paths], kitti_gray=kitti_gray
    )
    return rig


def write_cloud(path: str | os.PathLike[str], points: Any, colors: Any) -> None:
    """Store the finite ones of `Rig.points` as binary PLY, with the colours of a host image."""
    images = HostImage("points", points), HostImage("colors", colors)
    _native.write_cloud(file_name(path), images[0].images, images[1].images)
