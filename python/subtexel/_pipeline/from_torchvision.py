"""Reads torchvision's and timm's transforms into steps. It imports neither."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from subtexel._names import Border, Filter
from subtexel._pipeline import affine, colours, geometry, policies
from subtexel._pipeline.canvas import Colour
from subtexel._pipeline.endings import Ending
from subtexel._pipeline.resampling import as_pillow, as_torch, filter_of
from subtexel._pipeline.steps import RandomApply, Step
from subtexel._types import plain_name

_BORDERS: dict[str, Border] = {
    "constant": "constant",
    "edge": "replicate",
    "reflect": "reflect101",
    "symmetric": "reflect",
}
# For each of these transforms: its step of `augment`, and the attribute that holds the amount.
_FIXED_STEPS = {
    "RandomGrayscale": ("gray", None),
    "RandomInvert": ("invert", None),
    "RandomEqualize": ("equalize", None),
    "RandomAutocontrast": ("autocontrast", None),
    "RandomSolarize": ("solarize", "threshold"),
    "RandomPosterize": ("posterize", "bits"),
    "RandomAdjustSharpness": ("sharpness", "sharpness_factor"),
}
_TO_FLOATS = ("ToTensor", "MaybeToTensor")
_TO_BYTES = ("PILToTensor", "MaybePILToTensor", "ToImage", "ToNumpy")


class _RefusedError(ValueError):
    """A refusal that already names its transform, so an enclosing Compose passes it on as it is."""


def _size(size: Any) -> tuple[int, int]:
    """Turn torchvision's side or (height, width) into (width, height)."""
    height, width = np.broadcast_to(size, 2).tolist()
    return int(width), int(height)


def _floats(values: Any) -> tuple[Any, ...]:
    return tuple(float(it) for it in values)


def _for_each_channel(values: Any) -> Colour:
    numbers = np.ravel(values.tolist() if hasattr(values, "tolist") else values)
    if len(numbers) not in (1, 3):
        raise ValueError(f"it has {len(numbers)} values for the 3 channels of RGB")
    return _floats(np.broadcast_to(numbers, 3))


def _fill(transform: Any) -> Colour:
    fill = transform.fill
    if isinstance(fill, dict):
        own = [key for key in fill if getattr(key, "__module__", None) == "PIL.Image"]
        if not own and "others" not in fill:
            raise ValueError("its fill has no entry for Pillow's images, or for 'others'")
        fill = fill[own[0] if own else "others"]
    return tuple(min(max(int(it), 0), 255) for it in _for_each_channel(fill or 0))


def _margins(padding: Any) -> tuple[int, ...]:
    margins = np.resize(padding or 0, 4)
    if margins.min() < 0:
        raise ValueError("its padding is negative")
    return tuple(margins.tolist())


def _is_v2(transform: Any) -> bool:
    return ".v2" in type(transform).__module__


def _affine_filter(transform: Any) -> Filter:
    filter = filter_of(transform.interpolation)
    if filter not in ("nearest", "linear", "cubic"):
        raise ValueError(f"it has the interpolation {transform.interpolation!r}")
    return filter


def _random_affine(it: Any) -> Step:
    ranges = _floats(it.degrees), _floats(it.translate or (0, 0)), _floats(it.scale or (1, 1))
    shear = _floats([*(it.shear or ()), 0, 0, 0, 0][:4])
    centre = it.center and _floats(it.center)
    return affine.RandomAffine(*ranges, shear, centre, _affine_filter(it), _fill(it), _is_v2(it))


def _random_rotation(it: Any) -> Step:
    centre = it.center and _floats(it.center)
    return affine.RandomRotation(
        _floats(it.degrees), bool(it.expand), centre, _affine_filter(it), _fill(it)
    )


def _magnitudes(it: Any, levels: int, side: int) -> dict[str, tuple[list[float], bool]]:
    """Return each operation's magnitude at every level, and whether it takes a random sign."""
    if _is_v2(it):
        space = it._AUGMENTATION_SPACE
        tables = {name: (make(levels, side, side), sign) for name, (make, sign) in space.items()}
        tables["Solarize"] = 255 * tables["Solarize"][0].double(), False
    elif type(it).__name__ == "TrivialAugmentWide":
        tables = it._augmentation_space(levels)
    else:
        tables = it._augmentation_space(levels, (side, side))
    return {
        name: (np.broadcast_to(0.0 if table is None else table.tolist(), levels).tolist(), sign)
        for name, (table, sign) in tables.items()
    }


def _policy(it: Any) -> Step:
    levels = getattr(it, "num_magnitude_bins", 10)
    tables = _magnitudes(it, levels, policies.REFERENCE_SIDE)
    if unknown := tables.keys() - policies.OPERATIONS.keys():
        raise ValueError(f"it has the operation {min(unknown)}")
    own = getattr(it, "policies", None) or getattr(it, "_policies", None)
    level = getattr(it, "magnitude", None)
    if level is not None and not 0 <= level < levels:
        raise ValueError(f"its magnitude of {level} is not one of its {levels} bins")
    return policies.Policy(
        transform=type(it).__name__,
        magnitudes={name: table for name, (table, _) in tables.items()},
        signed=[name for name, (_, is_signed) in tables.items() if is_signed],
        shifts_grow=tables != _magnitudes(it, levels, 1),
        count=len(own[0]) if own else getattr(it, "num_ops", 1),
        level=level,
        sub_policies=own and [[(name, p, at or 0) for name, p, at in steps] for steps in own],
        filter=_affine_filter(it),
        fill=_fill(it),
    )


def _fixed_step(it: Any) -> Step:
    kind, attribute = _FIXED_STEPS[name := type(it).__name__]
    return colours.RandomStep(name, kind, float(getattr(it, attribute)) if attribute else 0, it.p)


def _grayscale(it: Any) -> Step:
    if it.num_output_channels != 3:
        raise ValueError("it gives one channel, where a pipeline has three")
    return colours.RandomStep("Grayscale", "gray", 0, None)


# torchvision computes these differently on tensors, so they must come before the conversion.
_ON_PILLOW_IMAGES: dict[str, Callable[[Any], Step]] = {
    "ColorJitter": lambda it: colours.ColorJitter(
        {name: _floats(own) for name in colours.JITTERS if (own := getattr(it, name))}
    ),
    "GaussianBlur": lambda it: colours.GaussianBlur(tuple(it.kernel_size), _floats(it.sigma)),
    "Grayscale": _grayscale,
    "RandomAffine": _random_affine,
    "RandomRotation": _random_rotation,
    **dict.fromkeys(("RandAugment", "TrivialAugmentWide", "AutoAugment"), _policy),
    **dict.fromkeys(_FIXED_STEPS, _fixed_step),
}


class _Reader:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.ending = Ending()
        self._is_erased = False
        self._depth = 0  # of RandomApply

    @property
    def _is_tensor(self) -> bool:
        return self.ending.layout == "chw"

    def read(self, transform: Any) -> None:
        kind = type(transform)
        try:
            if not kind.__module__.startswith(("torchvision.", "timm.", "torch.nn.modules.")):
                raise ValueError("it is not one of torchvision's or timm's own")
            self._read(kind.__name__, transform)
        except _RefusedError:
            raise
        except ValueError as error:
            name = getattr(transform, "__name__", kind.__name__)
            raise _RefusedError(f"a Pipeline cannot reproduce {name}: {error}") from None

    def _read(self, name: str, it: Any) -> None:
        if name in ("Compose", "Sequential", "RandomApply"):
            self._read_all(it if name == "Sequential" else it.transforms, getattr(it, "p", None))
        elif name in (*_TO_FLOATS, *_TO_BYTES, "ToDtype", "ConvertImageDtype", "Normalize"):
            self._convert(name, it)
        elif name == "RandomErasing":
            self._erase(it)
        elif name in _ON_PILLOW_IMAGES:
            if self._is_tensor:
                raise ValueError("it follows the conversion to a tensor; put it before that")
            self.steps.append(_ON_PILLOW_IMAGES[name](it))
        elif name == "ImageClassification":
            self._read_preset(it)
        elif name not in ("Identity", "ToPureTensor", "RGB"):
            self.steps.append(self._geometry(name, it))
            if self._is_erased:
                raise ValueError("it follows RandomErasing; put it before that")

    def _read_all(self, transforms: Sequence[Any], probability: float | None) -> None:
        first = len(self.steps)
        self._depth += probability is not None
        for transform in transforms:
            self.read(transform)
        if probability is not None:
            self._depth -= 1
            self.steps.insert(first, RandomApply(float(probability), len(self.steps) - first))

    def _read_preset(self, it: Any) -> None:
        """Read the preset that `transforms()` of a torchvision classifier's weights returns."""
        self.steps.append(self._resize(it, it.resize_size, None))
        self.steps.append(geometry.CenterCrop(_size(it.crop_size)))
        self._convert("ToTensor", it)
        self._convert("Normalize", it)

    def _convert(self, name: str, it: Any) -> None:
        ending = self.ending
        if self._depth:
            raise ValueError("it lies in a RandomApply")
        if name == "Normalize":
            if ending.dtype != "float32" or ending.mean:
                raise ValueError("it needs a tensor of float32 that is not normalised yet")
            mean, std = _for_each_channel(it.mean), _for_each_channel(it.std)
            self._map_erased_values(lambda value: (value - mean) / std)
            self.ending = replace(ending, mean=mean, std=std)
            return
        wanted = "float32" if name in _TO_FLOATS else ending.dtype
        if hasattr(it, "dtype"):
            wanted = plain_name(it.dtype)
            if not self._is_tensor:
                raise ValueError("it needs a tensor; put ToImage or PILToTensor before it")
        if wanted != ending.dtype:
            if wanted != "float32" or not getattr(it, "scale", True):
                raise ValueError("only float32 with scale=True is reproduced")
            if name in _TO_FLOATS and self._is_tensor:
                raise ValueError("it follows another conversion to a tensor")
            self._map_erased_values(lambda value: value / 255)
        self.ending = replace(ending, dtype=wanted, layout="chw")

    # Erasing comes last, so its value goes through the conversions that follow it.
    def _map_erased_values(self, function: Callable[[Any], Any]) -> None:
        for index, step in enumerate(self.steps):
            if isinstance(step, geometry.RandomErasing):
                self.steps[index] = replace(step, value=_floats(function(np.array(step.value))))

    def _erase(self, it: Any) -> None:
        if not hasattr(it, "value") or it.value is None or isinstance(it.value, str):
            raise ValueError("only torchvision's, with a constant value, is reproduced")
        if not self._is_tensor:
            raise ValueError("it needs a tensor; put it after the conversion")
        value = _for_each_channel(it.value)
        if self.ending.dtype == "uint8":
            value = tuple(int(level) % 256 for level in value)
        self.steps.append(geometry.RandomErasing(it.p, _floats(it.scale), _floats(it.ratio), value))
        self._is_erased = True

    def _resampling(self, it: Any) -> tuple[Any, ...]:
        if not self._is_tensor:
            return as_pillow(it.interpolation)
        if self.ending.dtype != "uint8" or not _is_v2(it):
            raise ValueError("it resizes in floating point; put it before the conversion")
        return as_torch(it.interpolation, bool(it.antialias))

    def _resize(self, it: Any, size: Any, most: int | None) -> Step:
        if size is None:
            return geometry.Resize("longer_side", (most,), self._resampling(it))
        if np.size(size) == 2:
            return geometry.Resize("exactly", _size(size), self._resampling(it))
        return geometry.Resize("shorter_side", (_size(size)[0], most), self._resampling(it))

    def _padding(self, it: Any) -> tuple[Border, Colour]:
        if self.ending.mean:
            raise ValueError("it follows Normalize; put it before that")
        if not hasattr(it, "padding_mode"):
            return "constant", (0, 0, 0)
        if self._is_tensor and (it.fill if self.ending.dtype != "uint8" else type(it.fill) is dict):
            raise ValueError("it fills a tensor with a colour; put it before the conversion")
        return _BORDERS[it.padding_mode], _fill(it)

    def _geometry(self, name: str, it: Any) -> Step:
        if name == "Resize":
            return self._resize(it, it.size, it.max_size)
        if name == "ResizeKeepRatio" and not (it.random_scale_prob or it.random_aspect_prob):
            numbers = (*_size(it.size), it.longest)
            return geometry.Resize("keeping_ratio", numbers, self._resampling(it))
        if name == "RandomResizedCrop":
            ranges = _floats(it.scale), _floats(it.ratio)
            return geometry.RandomResizedCrop(_size(it.size), *ranges, self._resampling(it))
        if name in ("CenterCrop", "CenterCropOrPad"):
            return geometry.CenterCrop(_size(it.size), "even", *self._padding(it))
        if name == "Pad":
            return geometry.Pad(_margins(it.padding), *self._padding(it))
        if name == "RandomCrop":
            return self._random_crop(it)
        if name in ("RandomHorizontalFlip", "RandomVerticalFlip"):
            return geometry.RandomFlip(int(name == "RandomVerticalFlip"), it.p)
        raise ValueError("it is not among the transforms that are supported")

    def _random_crop(self, it: Any) -> Step:
        margins, (border, fill) = _margins(it.padding), self._padding(it)
        if _is_v2(it):  # which keeps them as left, right, top, bottom
            margins = tuple(margins[index] for index in (0, 2, 1, 3))
        elif any(margins) and it.pad_if_needed and border in ("reflect", "reflect101"):
            self.steps.append(geometry.Pad(margins, border, fill))  # it mirrors twice
            margins = (0, 0, 0, 0)
        return geometry.RandomCrop(_size(it.size), margins, bool(it.pad_if_needed), border, fill)


def read_transform(transform: Any) -> tuple[list[Step], Ending]:
    reader = _Reader()
    try:
        reader.read(transform)
    except _RefusedError as error:
        raise ValueError(*error.args) from None
    return reader.steps, reader.ending
