"""Train a classifier on a folder with a sub-folder for each class, from the files' bytes."""

import argparse
import sys
from pathlib import Path
from typing import Any

import torch
from torchvision import datasets, models
from torchvision.transforms import InterpolationMode, v2

import subtexel as stx


def load_bytes(path: str) -> bytes:
    return Path(path).read_bytes()


def collate(samples: list[tuple[bytes, int]]) -> tuple[list[bytes], Any]:
    return [file for file, _ in samples], torch.tensor([label for _, label in samples])


def recipe(side: int) -> Any:
    return v2.Compose(
        [
            v2.RandomResizedCrop(side),
            v2.RandomHorizontalFlip(),
            v2.RandAugment(interpolation=InterpolationMode.BILINEAR),
            v2.ToImage(),
            v2.ToDtype(torch.float32, scale=True),
            v2.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
            v2.RandomErasing(0.25),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--batch-size", type=int, default=256)
    parser.add_argument("--side", type=int, default=224)
    options = parser.parse_args()
    device = "cuda" if torch.cuda.is_available() else "cpu"

    # The workers only load files. The training process decodes and augments them on its device.
    dataset = datasets.ImageFolder(options.folder, loader=load_bytes)
    loader = torch.utils.data.DataLoader(
        dataset, options.batch_size, shuffle=True, num_workers=2, collate_fn=collate
    )
    pipeline = stx.Pipeline.from_torchvision(recipe(options.side))
    model = models.resnet18(num_classes=len(dataset.classes)).to(device)
    optimizer = torch.optim.AdamW(model.parameters())
    failures: dict[int, Exception] = {}

    for epoch in range(options.epochs):
        losses = []
        for files, labels in loader:
            batch = pipeline(files, device=device, on_error=failures.__setitem__)
            while failures:
                index, error = failures.popitem()
                print(f"passed over: {error}", file=sys.stderr)
                labels[index] = -100  # which the loss ignores
            loss = torch.nn.functional.cross_entropy(model(batch), labels.to(device))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.detach())
        print(f"epoch {epoch + 1}: the loss is {torch.stack(losses).mean():.3f} on {device}")


if __name__ == "__main__":
    main()
