"""Colour look-up tables."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subtexel import _native
from subtexel._libraries import check_storage, is_on_gpu
from subtexel._names import LutFilter
from subtexel._native import Call
from subtexel._sources import Source, decode_file
from subtexel._types import Layout, keeps_kind

_LEVELS = 256

# Native code holds a table as its flat values, and its domain's RGB minimum and maximum.
_Table = tuple[NDArray[np.float32], list[float], list[float]]
_Domain = tuple[tuple[float, ...], tuple[float, ...]]


def _floats(name: str, values: ArrayLike) -> NDArray[np.float32]:
    check_storage(name, values)
    try:
        with np.errstate(over="ignore"):
            return np.asarray(values, np.float32)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} is not an array of numbers on the host: {error}") from None


def _table(rows: NDArray[np.float32], name: str, domain: ArrayLike) -> _Table:
    edges = _floats(name, domain)
    if edges.shape not in ((2,), (2, 3)):
        raise ValueError(
            f"{name} has the shape {edges.shape}; give (minimum, maximum), as two numbers or as "
            "two RGB triples"
        )
    low, high = np.broadcast_to(edges.reshape(2, -1), (2, 3)).tolist()
    return rows.ravel(), low, high


def _table_1d(values: ArrayLike, domain: ArrayLike) -> _Table:
    rows = _floats("table_1d", values)
    if rows.ndim == 0 or rows.shape[1:] not in ((), (3,)):
        raise ValueError(f"table_1d has the shape {rows.shape}; give (N,) or (N, 3)")
    return _table(rows.repeat(3) if rows.ndim == 1 else rows, "domain_1d", domain)


def _table_3d(values: ArrayLike, domain: ArrayLike) -> _Table:
    points = _floats("table_3d", values)
    if points.shape != (*points.shape[:1] * 3, 3):
        raise ValueError(f"table_3d has the shape {points.shape}; give (N, N, N, 3)")
    return _table(points.swapaxes(0, 2), "domain_3d", domain)


def _domain_of(table: _Table | None) -> _Domain | None:
    return None if table is None else (tuple(table[1]), tuple(table[2]))


class Lut:
    """A colour look-up table for `apply_lut`. It cannot be changed, and it can be pickled.

    It holds a 1-D table, a 3-D table, or the first followed by the second. Inputs and outputs are
    in units of the full range, so white is 1 for every type.

    Args:
        table_1d: Its shape is (N, 3), or (N,) for one curve that serves all colours. N is 2 to
            65536.
        table_3d: Its shape is (N, N, N, 3), and it is indexed by red, green and blue in turn. N is
            2 to 256.
        domain_1d: These are the inputs at the first and the last point, as numbers or as RGB
            triples. By default they are 0 and 1. Inputs outside them are clamped.
        domain_3d: This is the same for `table_3d`.

    Example:
        >>> negative = stx.Lut(table_1d=[1, 0])
        >>> stx.apply_lut(np.array([[[0, 55, 255]]], np.uint8), negative).tolist()
        [[[255, 200, 0]]]
    """

    __slots__ = ("_tables",)

    def __init__(
        self,
        *,
        table_1d: ArrayLike | None = None,
        table_3d: ArrayLike | None = None,
        domain_1d: ArrayLike | None = None,
        domain_3d: ArrayLike | None = None,
    ) -> None:
        for suffix, table, domain in (("1d", table_1d, domain_1d), ("3d", table_3d, domain_3d)):
            if table is None and domain is not None:
                raise ValueError(f"domain_{suffix} was given without table_{suffix}; leave it out")
        self._tables = _native.Lut(
            None
            if table_1d is None
            else _table_1d(table_1d, (0, 1) if domain_1d is None else domain_1d),
            None
            if table_3d is None
            else _table_3d(table_3d, (0, 1) if domain_3d is None else domain_3d),
        )

    @property
    def table_1d(self) -> NDArray[np.float32] | None:
        """This is the read-only (N, 3) table, or None."""
        table = self._tables.table_1d
        return None if table is None else table[0].reshape(-1, 3)

    @property
    def table_3d(self) -> NDArray[np.float32] | None:
        """This is the read-only (N, N, N, 3) table, indexed by red, green and blue, or None."""
        table = self._tables.table_3d
        if table is None:
            return None
        size = round((table[0].size / 3) ** (1 / 3))
        return table[0].reshape(size, size, size, 3).swapaxes(0, 2)

    @property
    def domain_1d(self) -> _Domain | None:
        """These are the RGB inputs at the first and the last point of `table_1d`, or None."""
        return _domain_of(self._tables.table_1d)

    @property
    def domain_3d(self) -> _Domain | None:
        """These are the RGB inputs at the first and the last point of `table_3d`, or None."""
        return _domain_of(self._tables.table_3d)

    def __reduce__(self) -> tuple[Any, ...]:
        names = ("table_1d", "table_3d", "domain_1d", "domain_3d")
        return functools.partial(Lut, **{name: getattr(self, name) for name in names}), ()

    def __repr__(self) -> str:
        tables = (("1-D", self.table_1d), ("3-D", self.table_3d))
        parts = [f"{kind}, {len(table)} points" for kind, table in tables if table is not None]
        return f"<subtexel.Lut: {'; '.join(parts)}>"


def read_lut(path: Source) -> Lut:
    r"""Read a `Lut` from a .cube file or its bytes, as Adobe, Resolve or OpenColorIO write it.

    Example:
        >>> with open("warm.cube", "w") as file:
        ...     print("LUT_1D_SIZE 2", "0 0 0", "1 1 0.5", sep="\n", file=file)
        >>> stx.read_lut("warm.cube").table_1d.tolist()
        [[0.0, 0.0, 0.0], [1.0, 1.0, 0.5]]
    """
    lut = Lut.__new__(Lut)
    lut._tables = decode_file(path, _native.read_lut)
    return lut


def _as_levels(lut: Any) -> NDArray[np.uint8]:
    """Convert a host table of 256 levels to uint8, and refuse it if that would change a value."""
    check_storage("lut", lut)
    try:
        table = np.asarray(lut)
    except ValueError:
        raise ValueError("lut has rows of different lengths; give (256,) or (256, C)") from None
    if table.dtype == np.uint8:
        return table
    if table.dtype.kind not in "iu":
        kind = f"an array of {table.dtype}" if table.ndim else f"a {type(lut).__name__}"
        raise TypeError(
            f"lut is {kind}; give read_lut's result, 256 integer levels, or Lut(table_1d=...) for "
            "a curve from 0 to 1"
        )
    wild = table[(table < 0) | (table >= _LEVELS)]
    if wild.size:
        raise ValueError(f"lut holds the value {wild[0]}; give levels from 0 to 255")
    return table.astype(np.uint8)


def _as_image(table: _native.Array) -> _native.Images:
    shape = table.shape
    if len(shape) not in (1, 2) or shape[0] != _LEVELS or 0 in shape:
        raise ValueError(f"lut has the shape {shape}; give (256,) or (256, C), or a Lut")
    return table.images("wc"[: len(shape)])


@keeps_kind
def apply_lut(
    image: Any,
    lut: Lut | ArrayLike,
    *,
    filter: LutFilter = "tetrahedral",
    layout: Layout | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Map the colours of an image or a batch through a table, on the device that holds it.

    Args:
        image: Its shape is (H, W), (H, W, C) or (N, H, W, C), and its type is uint8, uint16,
            float16 or float32.
        lut: A `Lut` maps RGB or RGBA, and copies alpha. Grey takes only a 1-D table with one curve.
            For uint8 you may instead give the new value of each level, as integers on the host or
            as uint8 on the image's GPU. Then (256,) serves every channel, and (256, C) has a column
            for each. (256, 3) on RGBA copies alpha.
        filter: This says how a 3-D table is read between its points. "linear" is trilinear.
        layout, out, stream: These are common to all operations; see `help(subtexel)`.

    Example:
        >>> doubled = np.minimum(2 * np.arange(256), 255)
        >>> stx.apply_lut(np.array([[1, 50, 200]], np.uint8), doubled).tolist()
        [[2, 100, 255]]
    """
    call = Call(image, layout, out, stream)
    if isinstance(lut, Lut):
        _native.apply_lut(call, lut._tables, filter=filter)
    else:
        levels = call.parameter("lut", lut if is_on_gpu(lut) else _as_levels(lut))
        _native.apply_levels(call, _as_image(levels), filter=filter)
    return call.finish()
