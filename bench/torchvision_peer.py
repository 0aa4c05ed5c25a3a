"""torchvision's preprocessing, on either device."""

from typing import Any

from bench.inputs import MEAN, SIDE, STD


def torchvision_transform(images: Any) -> Any:
    """A batch, or a list, of (H, W, C) tensors."""
    import torch
    from torchvision.transforms.v2 import functional

    def resized(image: Any) -> Any:
        return functional.resize(image.movedim(-1, -3), [SIDE, SIDE])

    batch = resized(images) if torch.is_tensor(images) else torch.stack([*map(resized, images)])
    return functional.normalize(functional.to_dtype(batch, scale=True), MEAN, STD, inplace=True)
