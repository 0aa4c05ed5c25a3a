"""Runs a torchvision transform on a Pillow image, with a pipeline's choices in place of its own."""

import torch
from torchvision.transforms import autoaugment, functional, v2

POLICIES = ("RandAugment", "TrivialAugmentWide", "AutoAugment")


def replay(transform, image, choices, active=True):
    """`choices` is an iterator over one image's."""
    name = type(transform).__name__
    is_v2 = isinstance(transform, v2.Transform)
    is_random = name.startswith("Random") or name in ("ColorJitter", "GaussianBlur", *POLICIES)
    choice = next(choices) if is_random else {"transform": name}
    assert choice["transform"] == name
    active = active and choice.get("applied", True)
    if name in ("Compose", "RandomApply"):
        for inner in transform.transforms:
            image = replay(inner, image, choices, active)
        return image
    if not active:
        return image
    if not is_random:
        return transform(image)
    return _apply(transform, name, v2.functional if is_v2 else functional, image, choice)


def _apply(it, name, library, image, choice):
    if "box" in choice:
        left, top, right, bottom = choice["box"]
        box = top, left, bottom - top, right - left
    if name == "RandomResizedCrop":
        return library.resized_crop(image, *box, it.size, it.interpolation, it.antialias)
    if name == "RandomCrop":
        reach = (
            max(
                *it.size,
                *(it.padding if isinstance(it.padding, list | tuple) else [it.padding or 0]),
            )
            * 2
        )
        padded = library.pad(image, [reach], it.fill, it.padding_mode)
        return library.crop(padded, top + reach, left + reach, *box[2:])
    if name == "RandomErasing":
        return library.erase(image, *box, torch.tensor(it.value).reshape(-1, 1, 1))
    if name == "ColorJitter":
        for step in choice["order"]:
            image = getattr(library, f"adjust_{step}")(image, choice[step])
        return image
    if name == "GaussianBlur":
        return library.gaussian_blur(image, it.kernel_size, [choice["sigma"]] * 2)
    if name == "RandomRotation":
        return library.rotate(
            image, choice["angle"], it.interpolation, it.expand, it.center, it.fill
        )
    if name == "RandomAffine":
        amounts = {key: choice[key] for key in ("angle", "translate", "scale", "shear")}
        return library.affine(
            image, **amounts, interpolation=it.interpolation, fill=it.fill, center=it.center
        )
    if name in POLICIES:
        for operation, magnitude in zip(choice["operations"], choice["magnitudes"], strict=True):
            if library is functional:
                image = autoaugment._apply_op(
                    image, operation, magnitude, it.interpolation, it.fill
                )
            else:
                magnitude /= 255 if operation == "Solarize" else 1
                image = it._apply_image_or_video_transform(
                    image, operation, magnitude, it.interpolation, it._fill
                )
        return image
    # The rest have only a probability.
    probability, it.p = it.p, 1.0
    image = it(image)
    it.p = probability
    return image
