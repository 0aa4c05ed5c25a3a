"""read, read_batch and preprocess of files, onto each kind of array, beside Pillow."""

import array
import io
import os

import numpy as np
import pytest
from PIL import Image, ImageOps

import subtexel as stx
from references import assert_same, noise, resident_bytes, saved

pytestmark = pytest.mark.any_pillow

PILLOW_MODES = {"gray": "L", "rgb": "RGB", "bgr": "RGB", "rgba": "RGBA", "bgra": "RGBA"}
PHOTO = np.array(Image.fromarray(noise((12, 16, 3))).resize((160, 120), Image.BICUBIC))
JPEG = saved(PHOTO, "JPEG")
MIXED = [
    JPEG,
    saved(PHOTO[..., 0], "JPEG"),
    saved(PHOTO, "JPEG", progressive=True),
    saved(noise((20, 30, 4)), "PNG"),
    saved(noise((20, 30, 2)), "PNG"),
    saved(Image.fromarray(PHOTO).quantize(9), "PNG"),
    saved(PHOTO, "WEBP"),
]


def by_pillow(file, target="rgb"):
    with Image.open(io.BytesIO(file)) as image:
        pixels = np.array(ImageOps.exif_transpose(image).convert(PILLOW_MODES[target]))
    return pixels[..., [2, 1, 0, 3][: len(target)]] if target.startswith("bgr") else pixels


def test_every_public_jpeg_has_pillows_pixels(place, public_data):
    # Pillow converts CMYK without its profile, and neither of us reads 12 bits.
    paths = [it for it in sorted(public_data.rglob("*.jpg")) if "cmyk" not in it.name]
    paths = [it for it in paths if it.name != "testorig12.jpg"]
    assert len(paths) > 66
    before = stx.decode_counts()
    for path, image in zip(paths, stx.read_batch(paths, device=place.device), strict=True):
        assert_same(place.get(image), by_pillow(path.read_bytes()))
    on_cpu = stx.decode_counts()["on_cpu"] - before["on_cpu"]
    assert 0 < on_cpu < 12 if place.on_gpu else on_cpu == 0


@pytest.mark.parametrize("draft", [None, 1, 20])
def test_random_jpegs_have_pillows_pixels(place, draft):
    random = np.random.default_rng(draft or 0)
    files = []
    for index in range(60):
        rows, columns = (int(120 ** random.random()) for _ in range(2))
        options = {"quality": int(random.integers(1, 101)), "subsampling": index % 3}
        options |= {"optimize": index % 2, "restart_marker_blocks": index % 5}
        pixels = PHOTO[:rows, :columns] ^ noise((rows, columns, 3), seed=index) >> index % 8
        files.append(saved(pixels, "JPEG", **options))
    images = stx.read_batch(files, device=place.device, draft=draft)
    for file, image in zip(files, images, strict=True):
        assert_same(place.get(image), stx.read(file, draft=draft) if draft else by_pillow(file))


@pytest.mark.parametrize("target", PILLOW_MODES)
def test_a_target_is_pillows_convert(place, target):
    images = stx.read_batch(MIXED, target=target, device=place.device)
    for file, image in zip(MIXED, images, strict=True):
        assert_same(place.get(image), by_pillow(file, target))
    assert_same(place.get(stx.read(JPEG, target=target, device=place.device)), place.get(images[0]))


def test_a_dtype_maps_the_full_range(place):
    deep = saved(np.array([[0, 257, 32896, 65535]], np.uint16), "PNG")
    (image,) = stx.read_batch([deep], target="gray", device=place.device)
    assert_same(place.get(image), np.array([[0, 1, 128, 255]], np.uint8))
    (image,) = stx.read_batch([deep], target=None, dtype=None, device=place.device)
    assert_same(place.get(image), stx.read(deep))
    wide = stx.read(JPEG, dtype="uint16", device=place.device)
    assert_same(place.get(wide), by_pillow(JPEG).astype(np.uint16) * 257)


def test_any_buffer_or_file_object_is_a_source(tmp_path):
    path = tmp_path / "a.jpg"
    path.write_bytes(JPEG)
    spread = np.frombuffer(JPEG, np.uint8).repeat(2)
    buffers = [bytearray(JPEG), memoryview(JPEG), array.array("B", JPEG), spread[::2]]
    with path.open("rb") as file:
        images = stx.read_batch([path, str(path), file, io.BytesIO(JPEG), *buffers])
    for image in images + [stx.read(it) for it in [io.BytesIO(JPEG), *buffers]]:
        assert_same(image, by_pillow(JPEG))
    assert stx.read_batch([]) == []


def test_a_tensor_of_bytes_is_a_source():
    torch = pytest.importorskip("torch", reason="torch is not installed")
    file = torch.frombuffer(bytearray(JPEG), dtype=torch.uint8)
    assert_same(stx.read(file), by_pillow(JPEG))
    assert stx.preprocess([file], width=4, height=3).shape == (1, 3, 3, 4)


def test_a_bad_file_does_not_spoil_its_batch(place, tmp_path):
    sources = [JPEG[:-500], JPEG, tmp_path / "absent.jpg", b"", JPEG]
    errors = {}
    images = stx.read_batch(sources, device=place.device, on_error=errors.__setitem__)
    assert [image is None for image in images] == [True, False, True, True, False]
    assert_same(place.get(images[4]), by_pillow(JPEG))
    assert str(errors[0]) == (
        "cannot read the bytes of file 0: the JPEG data is cut short; "
        'damaged="recover" (--damaged recover) reads what is left'
    )
    assert isinstance(errors[2], FileNotFoundError)
    assert list(errors) == [0, 2, 3]
    with pytest.raises(OSError, match="file 0: the JPEG data is cut short"):
        stx.read_batch(sources, device=place.device)
    batch = stx.preprocess(
        sources, width=2, height=2, fill=51, device=place.device, on_error=lambda *_: None
    )
    assert_same(place.get(batch)[[0, 2, 3]], np.full((3, 3, 2, 2), 0.2, np.float32))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"shorter_side": 50, "filter": "cubic", "mean": 0.5, "std": 0.2},
        {"fit": "pad", "target": "gray", "dtype": "uint8", "out_layout": "hwc"},
        {"crops": [(3, 5, 19, 17)] * len(MIXED), "flips": [True] * len(MIXED), "target": "bgr"},
    ],
)
def test_preprocess_of_files_is_that_of_their_images(place, options):
    target = options.get("target", "rgb")
    images = [by_pillow(file, target) for file in MIXED]
    expected = stx.preprocess(images, width=32, height=24, source=target, **options)
    batch = stx.preprocess(MIXED, width=32, height=24, device=place.device, **options)
    assert_same(place.get(batch), expected)
    out = place.put(np.zeros_like(expected))
    assert stx.preprocess(MIXED, width=32, height=24, out=out, **options) is out
    assert_same(place.get(out), expected)


def test_preprocess_takes_one_file_and_moves_arrays(place):
    expected = stx.preprocess(by_pillow(JPEG), width=9, height=7)
    for source in (JPEG, by_pillow(JPEG)):
        result = stx.preprocess(source, width=9, height=7, device=place.device)
        assert_same(place.get(result), expected)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: stx.read_batch(JPEG), TypeError, "give a list"),
        (lambda: stx.read_batch([JPEG, PHOTO]), TypeError, r"sources\[1\] is a ndarray"),
        (lambda: stx.read_batch([JPEG], on_error=1), TypeError, "on_error=1"),
        (lambda: stx.read(io.StringIO("text")), TypeError, "text mode"),
        (lambda: stx.read(JPEG, target="nv12"), ValueError, "target='nv12'"),
        (lambda: stx.read(JPEG, device="gpu"), ValueError, "device='gpu'"),
        (lambda: stx.read(JPEG, device=0), TypeError, "device=0"),
        (lambda: stx.preprocess([JPEG], width=1, height=1, source="bgr"), ValueError, "arrays"),
    ],
)
def test_bad_arguments_are_named(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


def test_memory_levels_off_over_many_files(place):
    """A GPU reports the use of all processes together, so no other may run there."""
    files = [saved(PHOTO[: 8 + n % 30, : 8 + n // 7], "JPEG") for n in range(199)] + [JPEG[:-99]]
    count = int(os.environ.get("SUBTEXEL_SOAK_FILES", 100_000 if place.on_gpu else 10_000))
    options = {"device": place.device, "on_error": lambda *_: None}

    def use_after(rounds):
        for _ in range(rounds):
            stx.read_batch(files * 5, **options)
            stx.preprocess(files * 5, width=8, height=8, **options)
        return resident_bytes() + (place.used_bytes() if place.on_gpu else 0)

    early = use_after(3)
    assert use_after(count // 2000) - early < 16 << 20
