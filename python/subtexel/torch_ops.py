"""Registers `resize`, `preprocess` and `warp` as torch's custom operators.

Those functions import this by themselves when torch traces them. Import it yourself only to load an
exported program in a process that has not traced them.
"""

# The module offers no names, so even its imports are private.
import re as _re
from collections.abc import Sequence as _Sequence
from typing import Any as _Any

import numpy as _np
import torch as _torch

import subtexel as _stx
from subtexel import _planes, _types

__all__: list[str] = []

# Exported programs hold these schemas, so later keywords go last, with defaults. `form` says
# whether the tensors are one image or batch, a list of images, or the planes of one.
_SIZE = "SymInt? width, SymInt? height"
_SCHEMAS = {
    "resize": f"{_SIZE}, float? scale, SymInt? shorter_side, str filter, bool antialias, "
    "SymInt[]? crop, float[]? box, str fit, bool enlarge, float[] fill, str alpha, "
    "bool linear_light, str? match, str? layout, float? invalid=None",
    "warp": f"Tensor matrix, {_SIZE}, bool inverse, str filter, str border, float[] fill, "
    "bool antialias, str alpha, str precision, str fetch, str? layout, float? invalid=None",
    "preprocess": f"{_SIZE}, SymInt? shorter_side, str crop_rounding, str filter, bool antialias, "
    "str? match, str fit, float[]? fill, Tensor? crops, Tensor? flips, str? source, str target, "
    "str matrix, str range, Tensor? mean, Tensor? std, str dtype, str out_layout, str? layout, "
    "Tensor? sizes, str anchor, bool enlarge, Tensor[] boxes",
}
_KEYWORDS = {name: _re.findall(r" (\w+)(?:=\w+)?(?:,|$)", text) for name, text in _SCHEMAS.items()}
_CHANNELS = {"gray": 1, "rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4}
_NO_CROP = (0, 0, 0, 0)


def _call(name: str, images: _Any, out: _Any, stream: _Any, **options: _Any) -> _Any:
    """Call the operator `name`, as the public function does while torch traces it.

    The caller spells out each keyword of the schema, since torch 2.11 cannot compile `locals()`.
    """
    if stream is not None:
        raise ValueError("stream= cannot be traced; leave it out, and torch chooses the stream")
    form = "list" if isinstance(images, list) else "tuple" if isinstance(images, tuple) else "one"
    tensors = [images] if form == "one" else list(images)
    fill = options["fill"]
    options["fill"] = None if isinstance(fill, str) else _floats(fill)
    if name == "preprocess":
        _tabulate_for_preprocess(options, form == "one" and images.ndim < 4, out)
    elif name == "warp":
        options["matrix"] = _torch.as_tensor(options["matrix"], dtype=_torch.float64)
    sizes = [options.get(it) for it in ("width", "height", "scale", "shorter_side")]
    if out is not None and all(it is None for it in sizes):
        axis = _row_axis(out.ndim, options["layout"])
        options["height"], options["width"] = out.shape[axis : axis + 2]
    result = getattr(_torch.ops.subtexel, name)(
        tensors, form, *[options[keyword] for keyword in _KEYWORDS[name]]
    )
    return result if out is None else out.copy_(result)


def _floats(values: _Any) -> list[float]:
    return [float(it) for it in values] if isinstance(values, (list, tuple)) else [float(values)]


def _tabulate_for_preprocess(options: dict[str, _Any], is_single: bool, out: _Any) -> None:
    if isinstance(options["crops"], (list, tuple)):
        options["crops"] = [_NO_CROP if it is None else it for it in options["crops"]]
    for name in ("crops", "flips", "sizes", "mean", "std"):
        if options[name] is not None:
            dtype = _torch.float64 if name in ("mean", "std") else None
            options[name] = _torch.as_tensor(options[name], dtype=dtype)
    boxes = options["boxes"]
    each = [] if boxes is None else [boxes] if is_single else boxes
    options["boxes"] = [_torch.as_tensor(it, dtype=_torch.float64) for it in each]
    follows_out = out is not None and options["dtype"] == "float32"
    options["dtype"] = _types.type_name(
        out.dtype if follows_out else options["dtype"], _types.RESULT_TYPE_NAMES
    )


def _row_axis(rank: int, layout: str | None) -> int:
    return rank - 2 if rank == 2 or layout == "chw" else rank - 3


def _named(name: str, values: _Sequence[_Any]) -> dict[str, _Any]:
    """Pair an operator's values with their keywords. torch omits trailing defaults."""
    return dict(zip(_KEYWORDS[name], values, strict=False))


def _run(name: str, tensors: list[_Any], form: str, values: _Sequence[_Any]) -> _Any:
    """Execute an operator, by calling the public function on real tensors."""
    options = _named(name, values)
    images = tensors[0] if form == "one" else tuple(tensors) if form == "tuple" else tensors
    if name == "preprocess":
        if options["crops"] is not None:
            crops = map(tuple, options["crops"].tolist())
            options["crops"] = [None if it == _NO_CROP else it for it in crops]
        boxes, is_single = options["boxes"], form == "one" and tensors[0].ndim < 4
        options["boxes"] = None if not boxes else boxes[0] if is_single else boxes
        options["fill"] = options["fill"] or "mean"
    return getattr(_stx, name)(images, **options)


def _size_of_result(
    name: str, source: _Sequence[_Any], options: dict[str, _Any]
) -> _Sequence[_Any]:
    """Return (height, width). Symbolic sizes stay so, unless the result depends on the source's."""
    given = options["height"], options["width"]
    keeps_frame = options.get("fit") != "contain" and options.get("enlarge", True)
    if keeps_frame and all(it is not None for it in given):
        return given
    if name == "warp":
        return [own if it is None else it for it, own in zip(given, source, strict=True)]
    no_images = _np.empty((0, *map(int, source), 1), _np.uint8)
    keywords = ("width", "height", "scale", "shorter_side", "crop", "box", "fit", "enlarge")
    return _stx.resize(no_images, **{it: options[it] for it in keywords}).shape[1:3]


def _shape_for_preprocess(tensors: list[_Any], form: str, options: dict[str, _Any]) -> list[_Any]:
    first, boxes = tensors[0], options["boxes"]
    channels: _Any = _CHANNELS[options["target"]]
    if options["source"] is None:
        channels = 1 if first.ndim == 2 else first.shape[-3 if options["layout"] == "chw" else -1]
    image = [options["height"], options["width"]]
    image = [channels, *image] if options["out_layout"] == "chw" else [*image, channels]
    are_planes = form == "tuple" and options["source"] in _planes.YUV_FORMATS
    is_list = form != "one" and not are_planes
    if boxes and (is_list or first.ndim == 4 or boxes[0].ndim == 2):
        return [sum(it.numel() // 4 for it in boxes), *image]
    return [len(tensors), *image] if is_list else [*first.shape[: first.ndim == 4], *image]


def _describe(name: str, tensors: list[_Any], form: str, values: _Sequence[_Any]) -> _Any:
    """Make an empty tensor like the operator's result, which is all that tracing needs."""
    options = _named(name, values)
    first = tensors[0]
    if name == "preprocess":
        shape = _shape_for_preprocess(tensors, form, options)
        return first.new_empty(shape, dtype=getattr(_torch, options["dtype"]))
    shape = list(first.shape)
    axis = _row_axis(first.ndim, options["layout"])
    shape[axis : axis + 2] = _size_of_result(name, shape[axis : axis + 2], options)
    return first.new_empty(shape if form == "one" else [len(tensors), *shape])


def _register(name: str) -> None:
    operator = _torch.library.custom_op(
        f"subtexel::{name}",
        lambda tensors, form, *values: _run(name, tensors, form, values),
        mutates_args=(),
        schema=f"(Tensor[] images, str form, {_SCHEMAS[name]}) -> Tensor",
    )
    operator.register_fake(lambda tensors, form, *values: _describe(name, tensors, form, values))


for _name in _SCHEMAS:
    _register(_name)
