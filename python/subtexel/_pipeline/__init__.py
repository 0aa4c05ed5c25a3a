"""A torchvision transform or a transformers processor, run on a whole batch on any device."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from subtexel._libraries import on_host
from subtexel._pipeline import steps
from subtexel._pipeline.batch import Batch
from subtexel._pipeline.endings import Ending
from subtexel._pipeline.from_processor import read_processor
from subtexel._pipeline.from_torchvision import read_transform
from subtexel._pipeline.inputs import Inputs
from subtexel._pipeline.steps import Step
from subtexel._sources import OnError, check_on_error

_PICKLE_VERSION = 1


def _generator(seed: int | Sequence[int] | None) -> np.random.Generator:
    if seed is None and (torch := sys.modules.get("torch")):
        seed = int(torch.randint(1 << 62, (), device="cpu"))
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise ValueError(f"seed={seed!r} is not usable; give whole numbers from 0 on") from None


class Pipeline:
    """A torchvision transform or a transformers processor that runs on a whole batch at once.

    It gives what the original gives on `Image.open(file).convert("RGB")`, on any device. The bytes
    before normalisation are equal, and the values after it are within 1e-6. Make one with
    `from_torchvision` or `from_processor`. It can be pickled, and does not keep the original.

    Example:
        >>> config = {"image_processor_type": "CLIPImageProcessor"}
        >>> stx.Pipeline.from_processor(config)
        Pipeline(Resize, CenterCrop)
    """

    __module__ = "subtexel"

    _steps: list[Step]
    _ending: Ending

    def __init__(self) -> None:
        raise TypeError("use Pipeline.from_torchvision or Pipeline.from_processor")

    @classmethod
    def from_torchvision(cls, transform: Any) -> "Pipeline":
        """Make a pipeline from a torchvision transform, v1 or v2, or timm's for evaluation.

        A transform that it cannot reproduce raises a ValueError that names it.

        Example:
            >>> from torchvision import transforms as T
            >>> transform = T.Compose([T.RandomResizedCrop(16), T.ToTensor()])
            >>> pipeline = stx.Pipeline.from_torchvision(transform)
            >>> pipeline([np.zeros((30, 40, 3), np.uint8), np.zeros((50, 20, 3), np.uint8)]).shape
            torch.Size([2, 3, 16, 16])
        """
        pipeline = cls.__new__(cls)
        pipeline._steps, pipeline._ending = read_transform(transform)
        return pipeline

    @classmethod
    def from_processor(cls, processor: Any) -> "Pipeline":
        """Make a pipeline from a transformers processor, its config as a dict, or that file's path.

        The pipeline then gives a dict with the processor's keys, and follows its back end.

        Example:
            >>> config = {"image_processor_type": "DetrImageProcessor", "size": 32}
            >>> pipeline = stx.Pipeline.from_processor(config)
            >>> sorted(pipeline([np.zeros((30, 40, 3), np.uint8)]))
            ['pixel_mask', 'pixel_values']
        """
        pipeline = cls.__new__(cls)
        pipeline._steps, pipeline._ending = read_processor(processor)
        return pipeline

    def __call__(
        self,
        files_or_images: Any,
        *,
        device: object = None,
        seed: int | Sequence[int] | None = None,
        choices: Sequence[Sequence[dict[str, Any]]] | None = None,
        on_error: OnError | None = None,
    ) -> Any:
        """Decode, transform and stack files or images. As with Pillow, none is turned upright.

        Args:
            files_or_images: Give a list of files as `read` takes them, or of Pillow images or uint8
                arrays with their channels last. You may also give a batch, or one of those alone.
            device: The work is done here; see `read`. By default it is done where the images are,
                or on the CPU, and gives tensors if torch is installed.
            seed: It gives the same batch on any device. By default one is taken from torch's
                generator, so `torch.manual_seed` governs it.
            choices: In place of a seed, give what `draw` returned.
            on_error: In place of raising, this is called with (index, error) for each file that
                fails. That file then counts as a black image.

        Example:
            >>> stx.write("photo.jpg", np.zeros((30, 40, 3), np.uint8))
            >>> config = {"image_processor_type": "ViTImageProcessor"}
            >>> pipeline = stx.Pipeline.from_processor(config)
            >>> tuple(pipeline(["photo.jpg", "photo.jpg"])["pixel_values"].shape)
            (2, 3, 224, 224)
        """
        check_on_error(on_error)
        if seed is not None and choices is not None:
            raise ValueError("seed and choices both decide the random steps; leave one out")
        inputs = Inputs(files_or_images, device, on_error)
        batch = Batch(inputs)
        if choices is not None:
            replay = steps.Replay(choices, len(inputs.sizes))
            steps.run(self._steps, batch, replay)
            replay.check_used_up()
        else:
            is_random = any(type(it).draw is not Step.draw for it in self._steps)
            random = _generator(0 if seed is None and not is_random else seed)
            steps.run(self._steps, batch, lambda step, sizes: step.draw(random, sizes))
        result = self._ending.result_of(batch, inputs.sizes)
        return result[0] if inputs.is_single and self._ending.form == "tensor" else result

    def draw(
        self, sizes: Any, *, seed: int | Sequence[int] | None = None
    ) -> list[list[dict[str, Any]]]:
        """Make the random choices for images of these (width, height), as plain data for JSON.

        Each image gets a list with a dict for each random transform, in order. Calling the pipeline
        with the same seed makes the same choices, and giving them as `choices` replays them.

        Example:
            >>> from torchvision import transforms as T
            >>> pipeline = stx.Pipeline.from_torchvision(T.RandomHorizontalFlip())
            >>> pipeline.draw([(640, 480)], seed=0)
            [[{'transform': 'RandomHorizontalFlip', 'applied': False}]]
        """
        table = np.asarray(on_host("sizes", sizes))
        if table.size == 0:
            return []
        if table.shape[1:] != (2,) or table.dtype.kind not in "iu" or table.min() < 1:
            raise ValueError("sizes must hold a (width, height) of whole numbers for each image")
        return steps.plain_choices(self._steps, table.astype(int), _generator(seed))

    def __repr__(self) -> str:
        return f"Pipeline({', '.join(step.name for step in self._steps)})"

    def __getstate__(self) -> tuple[Any, ...]:
        return _PICKLE_VERSION, [step.state() for step in self._steps], asdict(self._ending)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        if state[0] != _PICKLE_VERSION:
            raise ValueError(f"this Pipeline was pickled in format {state[0]}; upgrade subtexel")
        self._steps = [Step.classes[name](**fields) for name, fields in state[1]]
        self._ending = Ending(**state[2])
