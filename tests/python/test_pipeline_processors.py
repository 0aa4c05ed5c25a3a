"""Pipelines beside transformers' image processors, in both of their back ends."""

import codecs
import copy
import io
import json
from unittest import mock

import pytest
from PIL import Image

import subtexel as stx
from programs import output_of
from references import assert_within, saved, smooth_noise

pytestmark = pytest.mark.any_pillow

SIZES = [(100, 75), (67, 151), (60, 60), (201, 57)]
FILES = [saved(smooth_noise(*size, seed), "JPEG") for seed, size in enumerate(SIZES)]
KINDS = "Beit Bit Blip CLIP ChineseCLIP ConditionalDetr ConvNext DeformableDetr DeiT Detr"
KINDS += " MobileNetV1 MobileNetV2 Pvt Qwen2VL Sam Segformer Siglip ViT"
CASES = [(kind, {}) for kind in KINDS.split()] + [
    ("Bit", {"size": {"shortest_edge": 41}, "crop_size": {"height": 50, "width": 46}}),
    ("CLIP", {"size": 64, "crop_size": 61, "resample": 1}),
    ("CLIP", {"do_resize": False, "crop_size": 63, "do_normalize": False}),
    ("ConvNext", {"size": {"shortest_edge": 48}, "crop_pct": 0.9}),
    ("Detr", {"size": {"shortest_edge": 57, "longest_edge": 120}}),
    (
        "Detr",
        {"size": {"max_height": 50, "max_width": 70}, "pad_size": {"height": 64, "width": 72}},
    ),
    ("Qwen2VL", {"min_pixels": 4000, "max_pixels": 9000}),
    ("ViT", {"size": {"height": 30, "width": 50}, "do_rescale": False, "do_normalize": False}),
]


def processor_of(name, **options):
    transformers = pytest.importorskip("transformers", reason="transformers is not installed")
    kind = getattr(transformers, name)
    # Some releases write the options into the class's own default, which later tests would see.
    with mock.patch.object(kind, "size", copy.copy(kind.size)):
        return kind(**options)


def assert_like_processor(result, processor):
    images = [Image.open(io.BytesIO(file)).convert("RGB") for file in FILES]
    expected = processor(images, return_tensors="pt")
    assert result.keys() == expected.keys()
    for key, theirs in expected.items():
        ours = result[key].get() if hasattr(result[key], "get") else result[key].cpu().numpy()
        assert ours.dtype == theirs.numpy().dtype
        assert_within(ours, theirs.numpy(), 1e-6)


@pytest.mark.parametrize("place", ["numpy", "torch-cuda", "cupy"], indirect=True)
@pytest.mark.parametrize("backend", ["", "Pil"])
@pytest.mark.parametrize(("kind", "options"), CASES)
def test_results_are_the_processors(kind, options, backend, place):
    processor = processor_of(f"{kind}ImageProcessor{backend}", **options)
    assert_like_processor(
        stx.Pipeline.from_processor(processor)(FILES, device=place.device), processor
    )


@pytest.mark.parametrize("kind", KINDS.split())
def test_a_silent_config_has_the_processors_defaults(kind):
    processor = processor_of(f"{kind}ImageProcessor")
    from_config = stx.Pipeline.from_processor({"image_processor_type": f"{kind}ImageProcessor"})
    assert from_config.__getstate__() == stx.Pipeline.from_processor(processor).__getstate__()


@pytest.mark.parametrize(
    "config",
    [
        {"feature_extractor_type": "CLIPFeatureExtractor", "size": 48, "crop_size": 48},
        {"feature_extractor_type": "DetrFeatureExtractor", "size": 50, "max_size": 90},
        {"image_processor_type": "ViTImageProcessor", "size": 40, "note": "é"},
    ],
)
def test_a_config_file_is_read_as_transformers_reads_it(config, tmp_path):
    transformers = pytest.importorskip("transformers", reason="transformers is not installed")
    path = tmp_path / "preprocessor_config.json"
    text = json.dumps(config, indent=2, ensure_ascii=False)
    path.write_text(text)
    processor = transformers.AutoImageProcessor.from_pretrained(tmp_path)
    path.write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
    for source in (config, path, str(tmp_path)):
        assert_like_processor(stx.Pipeline.from_processor(source)(FILES), processor)


def test_no_framework_is_imported_or_needed():
    program = """
        import sys
        import numpy, subtexel
        print([name for name in ("torch", "torchvision", "transformers") if name in sys.modules])
        sys.modules["torch"] = sys.modules["torchvision"] = sys.modules["transformers"] = None
        pipeline = subtexel.Pipeline.from_processor({"image_processor_type": "ViTImageProcessor"})
        print(type(pipeline([numpy.zeros((9, 9), "uint8")])["pixel_values"]).__name__)
    """
    assert output_of(program) == "[]\nndarray"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"image_processor_type": "LlavaNextImageProcessor"}, "reproduce LlavaNextImageProcessor"),
        ({"image_processor_type": "ViTImageProcessor", "rescale_factor": 2}, "rescale by 1/255"),
        ({"image_processor_type": "SamImageProcessor", "size": {"width": 3}}, "its size is"),
        ({"size": 224}, "no image_processor_type"),
        (object(), "reproduce object"),
    ],
)
def test_an_unknown_processor_is_refused_by_name(config, message):
    with pytest.raises(ValueError, match=message):
        stx.Pipeline.from_processor(config)
