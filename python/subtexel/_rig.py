"""Two cameras, and the geometry between their disparities and space."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subtexel import _native
from subtexel._camera import (
    Camera,
    camera_around,
    existing_file,
    flat_floats,
    source_and_points,
    two_integers,
)
from subtexel._encode import HostImage
from subtexel._match import match, match_through, pair_of_outs
from subtexel._names import CameraModel
from subtexel._native import Work
from subtexel._resize import resize
from subtexel._sources import file_name
from subtexel._types import Layout


class Rig:
    """A stereo pair of cameras. It cannot be changed.

    If the cameras' own R and P rectify them, those are kept. Otherwise T is needed.

    Args:
        R, T: A point X of the left camera's frame is R @ X + T in the right's, as in OpenCV.
        alpha: Zooms the rectified views: at 0 they show only what the sensors saw, and at 1 all of
            it. The cameras must have a size. None keeps the focal length.
    """

    __slots__ = ("_rig",)

    def __init__(
        self,
        left_camera: Camera,
        right_camera: Camera,
        *,
        R: ArrayLike | None = None,
        T: ArrayLike | None = None,
        alpha: float | None = None,
    ) -> None:
        for name, camera in (("left_camera", left_camera), ("right_camera", right_camera)):
            if not isinstance(camera, Camera):
                raise TypeError(f"{name} is a {type(camera).__name__}; give a Camera")
        self._rig = _native.Rig(
            left_camera._camera,
            right_camera._camera,
            None if R is None else flat_floats("R", R, (3, 3)),
            None if T is None else flat_floats("T", T, (3,)),
            alpha=alpha,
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

    def scaled(self, factor: float) -> "Rig":
        """The rig of images that were resized by `factor`."""
        return _rig_around(self._rig.scaled(factor=factor))

    def rectify(
        self, left: Any, right: Any, *, out: tuple[Any, Any] | None = None, **options: Any
    ) -> tuple[Any, Any]:
        """The pair, with each point on one row. The options are those of `Camera.undistort`."""
        left_out, right_out = pair_of_outs(out)
        if left_out is not None:
            work = Work("right", right, left_out, options.get("stream"))
            if work.out is not None and work.out.may_overlap(work.array):
                layout, stream = options.get("layout"), options.get("stream")
                right = resize(right, scale=1, layout=layout, stream=stream)  # a copy
        return (
            self.left_camera.undistort(left, out=left_out, **options),
            self.right_camera.undistort(right, out=right_out, **options),
        )

    def match(self, left: Any, right: Any, **options: Any) -> Any:
        """Rectify a raw pair and match it, with the options of `stereo.match`.

        Pixels that a sensor did not see are unknown. The results and any `mask` lie as the
        rectified left image does.
        """
        defaults = match.__kwdefaults__ or {}
        if unknown := options.keys() - defaults.keys():
            raise TypeError(f"Rig.match() got an unexpected keyword argument {min(unknown)!r}")
        return match_through(self._rig, left, right, **(defaults | options))

    def depth(
        self, disparity: Any, *, layout: Layout | None = None, out: Any = None, stream: Any = None
    ) -> Any:
        """Z in the baseline's units, or NaN for a point that is not in front.

        `disparity` is float32: (H, W), or a batch (N, H, W, 1).
        """
        return self._reproject(disparity, 1, layout, out, stream)

    def points(
        self, disparity: Any, *, layout: Layout | None = None, out: Any = None, stream: Any = None
    ) -> Any:
        """(H, W, 3): x to the right, y down and z ahead of the rectified left camera."""
        return self._reproject(disparity, 3, layout, out, stream)

    def _reproject(
        self, disparity: Any, channels: int, layout: Layout | None, out: Any, stream: Any
    ) -> Any:
        work = Work("disparity", disparity, out, stream)
        self._rig.reproject(work, *source_and_points(work, "disparity", channels, layout))
        return work.finish()

    def __reduce__(self) -> tuple[Any, ...]:
        return Rig, (self.left_camera, self.right_camera)

    def __repr__(self) -> str:
        return f"<Rig: baseline {1 / self.Q[3, 2]:g}>"


def _rig_around(native: _native.Rig) -> Rig:
    rig = Rig.__new__(Rig)
    rig._rig = native
    return rig


def read_calibration(
    *paths: str | os.PathLike[str],
    kitti_gray: bool = False,
    model: CameraModel | None = None,
    cameras: tuple[int, int] = (0, 1),
    size: tuple[int, int] | None = None,
    alpha: float | None = None,
) -> Rig:
    """Read a rig from the files of OpenCV, ROS, Kalibr, EuRoC, ZED, Middlebury or KITTI.

    Args:
        paths: Of two files with a camera each, the left one's comes first.
        kitti_gray: Of a KITTI file, take cameras 0 and 1 and not the colour ones, 2 and 3.
        model, size: As in `read_camera`.
        cameras: The left and the right one among all the files' cameras.
        alpha: As in `Rig`.
    """
    native = _native.read_calibration(
        [existing_file(path) for path in paths],
        None if size is None else two_integers("size", size),
        two_integers("cameras", cameras),
        kitti_gray=kitti_gray,
        model=model,
        alpha=alpha,
    )
    return _rig_around(native)


def write_cloud(path: str | os.PathLike[str], points: Any, colors: Any) -> None:
    """Store the finite ones of `Rig.points` as binary PLY, with the colours of a host image."""
    images = HostImage("points", points), HostImage("colors", colors)
    _native.write_cloud(file_name(path), images[0].images, images[1].images)
