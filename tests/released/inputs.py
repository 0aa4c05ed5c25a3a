"""The names that recorded calls use. Every record depends on their values, so only add to them.

Noise comes from SHAKE-128, and so depends on no library's random stream.
"""

import functools
import hashlib
import json
import math
import pickle
import struct
import subprocess
import warnings
from pathlib import Path

import numpy as np

import subtexel as stx

CUBE = "LUT_1D_SIZE 2\nLUT_3D_SIZE 2\n.1 0 0\n1 .9 1\n" + "".join(
    f"{index / 8} {1 - index / 16} {index % 3 / 2}\n" for index in range(8)
)
KITTI = "".join(f"P{n}: {40 + n // 2} 0 20 {-9 * n} 0 40 15 0 0 0 1 0\n" for n in range(4))
ROS = "K: 40 0 20 0 41 15 0 0 1\nD: -.2 .05 .01 0 0\ndistortion_model: plumb_bob\n"
COLMAP = "1 PINHOLE 41 31 40 41 20 15\n2 OPENCV 41 31 44 45 21 14 -.2 .05 .01 0\n"
# A rig that names neither its lens model nor its size.
OPENCV = (
    "M1: [40, 0, 20, 0, 41, 15, 0, 0, 1]\nD1: [-.1, .02, 0, 0]\n"
    "M2: [42, 0, 21, 0, 43, 14, 0, 0, 1]\nD2: [-.05, .01, 0, 0]\n"
    "R: [1, 0, 0, 0, 1, 0, 0, 0, 1]\nT: [-.5, .01, .02]\n"
)
CUT_PGM = "P5 3 3 255 abc"


@functools.cache
def noise(dtype, shape, seed=0):
    """Integers span their type, and floats -1/8 to 9/8.

    The floats are multiples of 2^-26, so their float64 sums are exact in any order.
    """
    stream = hashlib.shake_128(repr((shape, seed)).encode()).digest(4 * math.prod(shape))
    words = np.frombuffer(stream, "<u4").reshape(shape)
    if np.dtype(dtype).kind == "f":
        return ((words >> 8) * (1.25 / 2**24) - 0.125).astype(dtype)
    return words.astype(dtype)


def lut(size_1d, size_3d, domain=None):
    """A table of noise. A size of 0 leaves that stage out."""
    first = {"domain_1d" if size_1d else "domain_3d": domain}
    return stx.Lut(
        table_1d=noise("f4", (size_1d, 3)) if size_1d else None,
        table_3d=noise("f4", (size_3d, size_3d, size_3d, 3)) if size_3d else None,
        **first,
    )


def camera(coefficients, **options):
    """A lens for images of about 61x43, with this many distortion coefficients."""
    distortion = (noise("f8", (coefficients,)) - 0.5) / 16
    return stx.Camera([[70, 0.25, 30.5], [0, 71, 20.75], [0, 0, 1]], distortion, **options)


def rig(coefficients=5, **options):
    """Two cameras that are turned by about 2 degrees against each other."""
    sine, cosine = 120 / 3601, 3599 / 3601
    turn = [[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]]
    lenses = (camera(count, width=61, height=43, **options) for count in (coefficients, 2))
    return stx.stereo.Rig(*lenses, R=turn, T=[-0.5, 0.01, 0.02])


def fields(value):
    """All that a Lut, a Camera or a Rig holds. Computed matrices are rounded to 9 places."""
    if isinstance(value, stx.Lut):
        return value.table_1d, value.table_3d, value.domain_1d, value.domain_3d
    if isinstance(value, stx.stereo.Rig):
        return value.Q.round(9) + 0.0, fields(value.left_camera), fields(value.right_camera)
    matrices = [
        it if it is None else it.round(9) + 0.0 for it in (value.K, value.D, value.R, value.P)
    ]
    return matrices, value.model, value.width, value.height


def matrices(count, rows):
    """Affine (2 rows) or perspective (3 rows) transforms that are near the identity."""
    spread = np.array([[0.6, 0.6, 12], [0.6, 0.6, 12], [0.002, 0.002, 0]])
    return (np.eye(3) + (noise("f8", (count, 3, 3)) - 0.5) * spread)[:, :rows]


def gif(frames):
    """A 9x7 file with 128 colours. With 7-bit indices, each LZW code is one byte."""
    file = b"GIF89a" + struct.pack("<2H3B", 9, 7, 0xF6, 0, 0) + noise("u1", (128, 3)).tobytes()
    for indices in noise("u1", (frames, 63)) >> 1:
        file += b"," + struct.pack("<4H4B", 0, 0, 9, 7, 0, 7, 65, 128) + bytes([*indices, 129, 0])
    return file + b";"


def attributes(value, names):
    return [getattr(value, name) for name in names.split()]


def warned(work):
    """The result of `work()`, and whether it gave a warning."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return work(), bool(caught)


def forgiving(function, *arguments, **options):
    """The function's result, and the indices that it passed to `on_error`."""
    failed = []
    return function(*arguments, **options, on_error=lambda index, _: failed.append(index)), failed


def luma_sampling(jpeg):
    """The sampling factors in a JPEG's header, which no version of an encoder changes."""
    return divmod(jpeg[jpeg.index(b"\xff\xc0") + 11], 16)


class Inputs:
    """Inputs that lie in one of the tests' places, or in files of the working folder."""

    def __init__(self, place, record, command):
        self.place, self.record, self.program = place, record, command

    def names(self):
        functions = noise, lut, camera, rig, fields, matrices
        functions += gif, attributes, warned, forgiving, luma_sampling
        methods = self.image, self.holes, self.grid, self.points, self.pickled
        methods += self.mask, self.gaps, self.rounded
        files = self.stored, self.text_file, self.cloud, self.command, self.printed, self.piped
        named = {it.__name__: it for it in (*functions, *methods, *files)}
        named |= {"CUBE": CUBE, "KITTI": KITTI, "ROS": ROS, "COLMAP": COLMAP, "OPENCV": OPENCV}
        named |= {"CUT_PGM": CUT_PGM, "DEVICE": self.place.device}
        return {"stx": stx, "np": np, "json": json, **named}

    def image(self, dtype, shape, memory="packed", seed=0):
        """Noise of (H, W), (H, W, C) or (N, H, W, C). Its values do not depend on `memory`."""
        values = noise(dtype, shape, seed)
        batch = (slice(None),) * (len(shape) == 4)
        rows, columns = len(batch), len(batch) + 1
        if memory == "pitched":
            margins = [(1, 2) if axis in (rows, columns) else (0, 0) for axis in range(len(shape))]
            return self.place.put(np.pad(values, margins))[(*batch, slice(1, -2), slice(1, -2))]
        if memory == "sparse":
            doubled = self.place.put(values.repeat(2, columns))
            return doubled[(*batch, slice(None), slice(None, None, 2))]
        if memory == "transposed":
            return self.place.put(values.swapaxes(rows, -1).copy()).swapaxes(rows, -1)
        # torch has no negative strides.
        if memory == "reversed" and not hasattr(self.place, "torch"):
            backwards = (*batch, slice(None, None, -1), slice(None, None, -1))
            return self.place.put(values[backwards].copy())[backwards]
        return self.place.put(values)

    def holes(self, dtype, shape):
        """Floating-point noise in which one value of 64 is NaN."""
        return self.place.put(np.where(noise("u1", shape, 1) < 4, np.nan, noise(dtype, shape)))

    def mask(self, shape):
        """Booleans, of which 3 in 8 are true."""
        return self.place.put(noise("u1", shape, 2) < 96)

    def gaps(self, dtype, shape):
        """Noise in which 3 values of 8 are 0."""
        return self.place.put(noise(dtype, shape) * (noise("u1", shape, 2) >= 96))

    def rounded(self, array, places):
        """A result without its last bits, which may depend on the machine."""
        return self.place.get(array).round(places) + 0.0

    def grid(self, dtype, height, width, step=1):
        """A gently bent grid of points, which are about `step` source pixels apart."""
        y, x = np.mgrid[:height, :width].astype("f8")
        bent = np.stack([x + y * y / 256 - 2.3, y + x * y / 512 - x / 8 + 1.1], -1)
        return self.place.put((bent * step).astype(dtype))

    def points(self, dtype, shape, extent):
        """Scattered coordinates, which reach an eighth of `extent` beyond both ends."""
        return self.place.put((noise("f8", shape) * extent).astype(dtype))

    def pickled(self, name):
        return pickle.loads((self.record / f"{name}.pickle").read_bytes())

    def stored(self, extension, pixels, **options):
        """The pixels and the header that come back from a file."""
        stx.write(f"stored.{extension}", pixels, **options)
        found = stx.read_metadata(f"stored.{extension}")
        header = found.format, found.width, found.height, found.channels, found.dtype, found.depth
        return stx.read(f"stored.{extension}"), header, found.orientation

    def text_file(self, text, name="input.txt"):
        Path(name).write_text(text)
        return name

    def cloud(self, points, colors):
        stx.stereo.write_cloud("cloud.ply", points, colors)
        return Path("cloud.ply").read_bytes().partition(b"end_header\n")[2]

    def command(self, line):
        """Runs the line, and gives the pixels of the file that it calls out.*, if there is one."""
        for old in Path().glob("out.*"):
            old.unlink()
        self.piped(line)
        return [stx.read(path) for path in Path().glob("out.*") if path.is_file()]

    def printed(self, line):
        return self.piped(line).decode().splitlines()

    def piped(self, line, given=b""):
        """Runs the line with these bytes as its standard input, and gives its standard output."""
        if not Path("rgb.png").exists():
            for name, channels in (("rgb.png", 3), ("rgba.png", 4)):
                stx.write(name, noise("u1", (31, 41, channels)))
            for name, text in (("look.cube", CUBE), ("kitti.txt", KITTI), ("ros.yaml", ROS)):
                self.text_file(text, name)
            for name, text in (("colmap.txt", COLMAP), ("rig.yaml", OPENCV), ("cut.pgm", CUT_PGM)):
                self.text_file(text, name)
            stx.write("gaps.png", self.gaps("u1", (31, 41)))
            stx.write("mask.png", self.mask((31, 41)) * np.uint8(255))
            stx.write("raw.png", noise("u2", (30, 40)) >> 4)
            stx.write("wide.png", noise("u1", (31, 60)))
            Path("one.gif").write_bytes(gif(1))
            for name in ("two.gif", "left/two.gif", "right/two.gif"):
                Path(name).parent.mkdir(exist_ok=True)
                Path(name).write_bytes(gif(2))
        done = subprocess.run([self.program, *line.split()], input=given, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout
