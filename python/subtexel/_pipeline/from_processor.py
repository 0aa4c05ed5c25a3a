"""Reads a transformers image processor, or its config, into steps. It imports no framework."""

import json
import os
import re
from collections.abc import Mapping
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from subtexel._pipeline.endings import Ending
from subtexel._pipeline.geometry import CenterCrop, Resize
from subtexel._pipeline.resampling import as_pillow, as_torch, filter_of
from subtexel._pipeline.steps import Step

_LINEAR, _CUBIC = {"resample": 2}, {"resample": 3}
_HALVES = {"image_mean": 0.5, "image_std": 0.5}
_IMAGENET = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}
_OPENAI = {
    "image_mean": (0.48145466, 0.4578275, 0.40821073),
    "image_std": (0.26862954, 0.26130258, 0.27577711),
}
_COMMON = {
    "do_resize": True,
    "do_center_crop": False,
    "crop_size": 224,
    "do_rescale": True,
    "rescale_factor": 1 / 255,
    "do_normalize": True,
    "do_pad": False,
    "pad_size": None,
    "default_to_square": True,  # what a lone number as the size means
}
_CROPPED = {"do_center_crop": True, "default_to_square": False}
_CLIP = {**_CUBIC, **_OPENAI, **_CROPPED, "size": 224}
_DETR = {**_LINEAR, **_IMAGENET, "default_to_square": False, "do_pad": True, "size": 800}
_DETR |= {"max_size": 1333}
# What each kind of processor assumes where its config is silent.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "Beit": {**_CUBIC, **_HALVES, "size": 224},
    "Bit": _CLIP,
    "Blip": {**_CUBIC, **_OPENAI, "size": 384},
    "CLIP": _CLIP,
    "ChineseCLIP": _CLIP,
    "ConditionalDetr": _DETR,
    "ConvNext": {**_CUBIC, **_HALVES, "size": 384, "default_to_square": False, "crop_pct": 0.875},
    "DeformableDetr": _DETR,
    "DeiT": {**_CUBIC, **_HALVES, "size": 256, "do_center_crop": True},
    "Detr": _DETR,
    "MobileNetV1": {**_LINEAR, **_HALVES, **_CROPPED, "size": 256},
    "MobileNetV2": {**_LINEAR, **_HALVES, **_CROPPED, "size": 256},
    "Pvt": {**_CUBIC, **_IMAGENET, "size": 224},
    "Qwen2VL": {
        **_CUBIC,
        **_OPENAI,
        "size": {"shortest_edge": 56 * 56, "longest_edge": 28 * 28 * 1280},
        "patch_size": 14,
        "merge_size": 2,
        "temporal_patch_size": 2,
    },
    "Sam": {
        **_LINEAR,
        **_IMAGENET,
        "size": {"longest_edge": 1024},
        "do_pad": True,
        "pad_size": 1024,
    },
    "Segformer": {**_LINEAR, **_IMAGENET, "size": 512},
    "Siglip": {
        **_CUBIC,
        **_HALVES,
        "size": {"height": 224, "width": 224},
        "default_to_square": False,
    },
    "ViT": {**_LINEAR, **_HALVES, "size": 224},
}
_CLASS_NAME = re.compile(r"(\w+?)(?:ImageProcessor|FeatureExtractor)(Fast|Pil|)")


def _config_of(processor: Any) -> tuple[str, dict[str, Any], str | None]:
    """Return the processor's class name, its settings, and its back end if that is known."""
    if isinstance(processor, str | os.PathLike):
        path = Path(processor)
        path = path / "preprocessor_config.json" if path.is_dir() else path
        try:
            processor = json.loads(path.read_bytes())
        except ValueError as error:
            raise ValueError(f"'{path}' is not a processor's config in JSON: {error}") from None
    if isinstance(processor, Mapping):
        config = dict(processor.get("image_processor", processor))
        name = config.get("image_processor_type") or config.get("feature_extractor_type")
        if not isinstance(name, str):
            raise ValueError("the config has no image_processor_type; give an image processor's")
        return name, config, None
    processor = getattr(processor, "image_processor", processor)
    name = type(processor).__name__
    if not type(processor).__module__.startswith("transformers.") or not hasattr(processor, "size"):
        raise ValueError(
            f"a Pipeline cannot reproduce {name}: it is not an image processor of transformers"
        )
    keys = {key for defaults in (_COMMON, *_DEFAULTS.values()) for key in defaults} - {"max_size"}
    config = {key: getattr(processor, key) for key in keys if hasattr(processor, key)}
    return name, config, getattr(processor, "backend", "pil")


def _version_of(package: str) -> list[int]:
    """Return a package's major and minor version, or an empty list if it is not installed."""
    return [*map(int, metadata.version(package).split(".")[:2])] if find_spec(package) else []


def _default_backend() -> str:
    """What the installed transformers chooses for a config that names none."""
    return (
        "torchvision"
        if _version_of("transformers") >= [5] and _version_of("torchvision")
        else "pil"
    )


def _resampling(resample: Any, on_pillow: bool) -> tuple[Any, ...]:
    if on_pillow:
        return as_pillow(resample)
    # transformers takes the cubic in place of a Lanczos filter that torchvision lacks.
    lacks_filter = filter_of(resample) == "lanczos" and [] < _version_of("torchvision") < [0, 27]
    return as_torch("bicubic" if lacks_filter else resample, True)


def _size_of(size: Any, is_square: bool = True, most: int | None = None) -> dict[str, int]:
    if isinstance(size, int) and not is_square:
        size = {"shortest_edge": size, "longest_edge": most}
    elif isinstance(size, int | list | tuple):
        size = dict(zip(("height", "width"), np.broadcast_to(size, 2).tolist(), strict=True))
    entries = size if isinstance(size, Mapping) else vars(size)
    return {key: int(value) for key, value in entries.items() if value}


def _frame(name: str, size: Any) -> tuple[int, int]:
    sides = _size_of(size)
    if sides.keys() != {"width", "height"}:
        raise ValueError(f"its {name} is {sides}, and not a height and a width")
    return sides["width"], sides["height"]


def _resizes(kind: str, config: dict[str, Any], resampling: Any, rounding: str) -> list[Step]:
    size = _size_of(config["size"], config["default_to_square"], config.get("max_size"))
    shortest, longest = size.get("shortest_edge"), size.get("longest_edge")
    if kind == "Qwen2VL":
        areas = config.get("min_pixels") or shortest, config.get("max_pixels") or longest
        factor = config["patch_size"] * config["merge_size"]
        if all(areas):
            return [Resize("in_patches", (factor, *areas), resampling)]
    elif kind == "Sam":
        if longest:
            return [Resize("longer_side_rounded", (longest,), resampling)]
    elif kind == "ConvNext":
        if shortest and shortest >= 384:
            return [Resize("exactly", (shortest, shortest), resampling)]
        if shortest:
            larger = Resize("shorter_side", (int(shortest / config["crop_pct"]),), resampling)
            return [larger, CenterCrop((shortest, shortest), rounding)]
    elif config.get("use_square_size"):
        return [Resize("exactly", (224, 224), resampling)]
    elif shortest and longest:
        return [Resize("between_bounds", (shortest, longest), resampling)]
    elif shortest:
        return [Resize("shorter_side", (shortest,), resampling)]
    elif size.keys() == {"max_width", "max_height"}:
        return [Resize("within", (size["max_width"], size["max_height"]), resampling)]
    return [Resize("exactly", _frame("size", size), resampling)]


def _ending(kind: str, config: dict[str, Any]) -> Ending:
    has_bytes = not config["do_rescale"] and not config["do_normalize"]
    if not has_bytes and not (
        config["do_rescale"] and abs(config["rescale_factor"] * 255 - 1) < 1e-7
    ):
        raise ValueError("it does not rescale by 1/255")
    mean, std = (
        tuple(np.broadcast_to(config[it], 3).tolist()) if config["do_normalize"] else None
        for it in ("image_mean", "image_std")
    )
    form = "masked" if "Detr" in kind else {"Sam": "sized", "Qwen2VL": "patches"}.get(kind, "plain")
    pads = bool(config["do_pad"]) and kind not in ("Beit", "ConvNext", "MobileNetV2", "Segformer")
    patch_keys = ("patch_size", "merge_size", "temporal_patch_size") if form == "patches" else ()
    return Ending(
        form=form,
        dtype="uint8" if has_bytes else "float32",
        layout="chw",
        mean=mean,
        std=std,
        pads=pads,
        frame=_frame("pad_size", config["pad_size"]) if pads and config["pad_size"] else None,
        patches=tuple(config[key] for key in patch_keys),
    )


def read_processor(processor: Any) -> tuple[list[Step], Ending]:
    name, given, backend = _config_of(processor)
    parts = _CLASS_NAME.fullmatch(name)
    try:
        if parts is None or parts[1] not in _DEFAULTS:
            raise ValueError(f"the processors that are supported are {', '.join(_DEFAULTS)}")
        kind = parts[1]
        backend = {"Fast": "torchvision", "Pil": "pil"}.get(parts[2], backend) or _default_backend()
        given.setdefault("do_pad", given.get("pad_and_return_pixel_mask"))
        config = (
            _COMMON | _DEFAULTS[kind] | {key: it for key, it in given.items() if it is not None}
        )
        on_pillow = backend == "pil"
        rounding = "floor" if on_pillow else "trunc"
        steps: list[Step] = []
        if config["do_resize"]:
            steps += _resizes(kind, config, _resampling(config["resample"], on_pillow), rounding)
        if config["do_center_crop"] and not ("Detr" in kind or kind in ("Qwen2VL", "Segformer")):
            steps.append(CenterCrop(_frame("crop_size", config["crop_size"]), rounding))
        return steps, _ending(kind, config)
    except (ValueError, TypeError) as error:
        raise ValueError(f"a Pipeline cannot reproduce {name}: {error}") from None
