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
    """A stereo pair of cameras. It cannot be changed, and it can be pickled.

    If the cameras' own R and P rectify them, those are kept. Otherwise T is needed.

    Args:
        R, T: A point X of the left camera's frame is R @ X + T in the right's, as in OpenCV.
        alpha: This zooms the rectified views. At 0 they show only what the sensors saw, and at 1
            they show all of it. The cameras must then have a size. None keeps the focal length.

    Example:
        The right camera stands 0.1 to the right of the left one.

        >>> camera = stx.Camera([[100, 0, 40], [0, 100, 20], [0, 0, 1]])
        >>> stx.stereo.Rig(camera, camera, T=[-0.1, 0, 0])
        <Rig: baseline 0.1>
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
        """This is the left camera, with the R and P that rectify it."""
        return camera_around(self._rig.cameras[0])

    @property
    def right_camera(self) -> Camera:
        """This is the right camera, with the R and P that rectify it."""
        return camera_around(self._rig.cameras[1])

    @property
    def Q(self) -> NDArray[np.float64]:
        """This (4, 4) matrix takes (x, y, disparity, 1) to a homogeneous point in space."""
        return np.reshape(self._rig.q, (4, 4))

    def scaled(self, factor: float) -> "Rig":
        """Return the rig for images that went through `resize(image, scale=factor)`.

        Example:
            >>> camera = stx.Camera([[100, 0, 40], [0, 100, 20], [0, 0, 1]], width=80, height=40)
            >>> stx.stereo.Rig(camera, camera, T=[-0.1, 0, 0]).scaled(0.5).left_camera
            <Camera: pinhole, f=50, 40x20>
        """
        return _rig_around(self._rig.scaled(factor=factor))

    def rectify(
        self, left: Any, right: Any, *, out: tuple[Any, Any] | None = None, **options: Any
    ) -> tuple[Any, Any]:
        """Warp a raw pair so that both images show each point on the same row.

        The options are those of `Camera.undistort`, and `out` is a pair of arrays.

        Example:
            The right sensor shows everything 4 rows lower than the left one does.

            >>> high = stx.Camera([[100, 0, 40], [0, 100, 18], [0, 0, 1]])
            >>> low = stx.Camera([[100, 0, 40], [0, 100, 22], [0, 0, 1]])
            >>> left, right = np.zeros((2, 40, 80), np.uint8)
            >>> left[18], right[22] = 255, 255
            >>> pair = stx.stereo.Rig(high, low, T=[-0.1, 0, 0]).rectify(left, right)
            >>> [int(image[:, 40].argmax()) for image in pair]
            [20, 20]
        """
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
        """Rectify a raw pair and find its disparities, with the options of `stereo.match`.

        Pixels that a sensor did not see are unknown. The results and any `mask` line up with the
        rectified left image.

        Example:
            >>> camera = stx.Camera([[100, 0, 40], [0, 100, 20], [0, 0, 1]])
            >>> rig = stx.stereo.Rig(camera, camera, T=[-0.1, 0, 0])
            >>> scene = np.random.default_rng(0).integers(0, 256, (40, 85), np.uint8)
            >>> disparity = rig.match(scene[:, :-5], scene[:, 5:], num_disparities=16)
            >>> round(float(np.nanmedian(disparity)))
            5
        """
        defaults = match.__kwdefaults__ or {}
        if unknown := options.keys() - defaults.keys():
            raise TypeError(f"Rig.match() got an unexpected keyword argument {min(unknown)!r}")
        return match_through(self._rig, left, right, **(defaults | options))

    def depth(
        self, disparity: Any, *, layout: Layout | None = None, out: Any = None, stream: Any = None
    ) -> Any:
        """Turn disparities into z, in the baseline's units. A point that is not in front gives NaN.

        Args:
            disparity: It is float32, and its shape is (H, W), or (N, H, W, 1) for a batch.
            layout, out, stream: These are common to all operations; see `help(subtexel)`.

        Example:
            >>> camera = stx.Camera([[100, 0, 1], [0, 100, 0], [0, 0, 1]])
            >>> rig = stx.stereo.Rig(camera, camera, T=[-0.1, 0, 0])
            >>> rig.depth(np.array([[10, 5, 0]], np.float32)).tolist()
            [[1.0, 2.0, nan]]
        """
        return self._reproject(disparity, 1, layout, out, stream)

    def points(
        self, disparity: Any, *, layout: Layout | None = None, out: Any = None, stream: Any = None
    ) -> Any:
        """Turn disparities into (H, W, 3) points. The arguments are those of `depth`.

        From the rectified left camera, x runs to the right, y down and z ahead.

        Example:
            >>> camera = stx.Camera([[100, 0, 50], [0, 100, 25], [0, 0, 1]])
            >>> rig = stx.stereo.Rig(camera, camera, T=[-0.1, 0, 0])
            >>> rig.points(np.full((50, 100), 5, np.float32))[0, 0].tolist()
            [-1.0, -0.5, 2.0]
        """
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
    """Read a `Rig` from the files of OpenCV, ROS, Kalibr, EuRoC, ZED, Middlebury or KITTI.

    Args:
        paths: Of two files with a camera each, the left camera's comes first.
        kitti_gray: Of a KITTI file, this takes cameras 0 and 1, and not the colour ones, 2 and 3.
        model, size: These are as in `read_camera`.
        cameras: These choose the left and the right one among all the files' cameras.
        alpha: This is as in `Rig`.

    Example:
        >>> with open("calib.txt", "w") as file:  # as Middlebury writes it
        ...     print("cam0=[500 0 320; 0 500 240; 0 0 1]", file=file)
        ...     print("cam1=[500 0 320; 0 500 240; 0 0 1]", file=file)
        ...     print("baseline=120", file=file)
        >>> stx.stereo.read_calibration("calib.txt")
        <Rig: baseline 120>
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
    """Store the finite points of `Rig.points` as a binary PLY file.

    Each point takes its colour from its pixel in `colors`. Both arrays must be on the host.

    Example:
        >>> points = np.array([[[0, 0, 1], [np.nan] * 3, [1, 0, 2]]], np.float32)
        >>> stx.stereo.write_cloud("cloud.ply", points, np.zeros((1, 3, 3), np.uint8))
        >>> with open("cloud.ply", "rb") as file:
        ...     print(b"element vertex 2" in file.read())
        True
    """
    images = HostImage("points", points), HostImage("colors", colors)
    _native.write_cloud(file_name(path), images[0].images, images[1].images)
