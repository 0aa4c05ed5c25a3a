"""encode, and write from each kind of array."""

import numpy as np
import pytest

import subtexel as stx
from references import assert_same, noise, saved

pytestmark = pytest.mark.any_pillow

IMAGE = noise((37, 53, 3))


def scan_of(file):
    return file[file.index(b"\xff\xda") :]


@pytest.mark.parametrize("subsampling", ["4:4:4", "4:2:2", "4:2:0"])
@pytest.mark.parametrize("quality", [1, 75, 100])
def test_scans_are_pillows_and_files_are_the_cpus(place, quality, subsampling):
    sides = np.random.default_rng(quality).integers(1, 90, (12, 2))
    images = [noise((*side, 3), seed=index) >> index % 6 for index, side in enumerate(sides)]
    options = {"quality": quality, "subsampling": subsampling}
    files = stx.encode([place.put(image) for image in images], "jpeg", **options)
    for image, file in zip(images, files, strict=True):
        assert scan_of(file) == scan_of(saved(image, "JPEG", **options))
        assert file == stx.encode(image, "jpeg", **options)


def test_subsampling_follows_the_quality():
    for quality, subsampling in [(89, "4:2:0"), (90, "4:4:4")]:
        expected = stx.encode(IMAGE, "jpeg", quality=quality, subsampling=subsampling)
        assert stx.encode(IMAGE, "jpeg", quality=quality) == expected


@pytest.mark.parametrize("format", ["jpeg", "png", "tiff", "webp", "pnm", "pfm"])
def test_write_stores_the_bytes_of_encode(place, tmp_path, format):
    path = tmp_path / f"a.{format}"
    stx.write(path, place.put(IMAGE))
    assert path.read_bytes() == stx.encode(IMAGE, format) == stx.encode(place.put(IMAGE), format)


def test_a_batch_gives_a_list_and_channels_may_come_first(place):
    batch = noise((3, 3, 20, 30))
    expected = [stx.encode(image.transpose(1, 2, 0), "jpg") for image in batch]
    assert stx.encode(place.put(batch), "jpg", layout="chw") == expected
    assert stx.encode(place.put(batch[:1]), "jpg", layout="chw") == expected[:1]
    assert stx.encode([], "png") == []


def test_a_list_may_mix_channels_and_has_metadata_for_each(place):
    described = stx.read_metadata(saved(IMAGE, "JPEG", exif=b"Exif\0\0II*\0\x08\0\0\0\0\0\0\0\0\0"))
    images = [IMAGE, IMAGE[..., 0], noise((5, 5, 4))]
    files = stx.encode(
        [*map(place.put, images)], "jpeg", metadata=[described, None, None], background=0
    )
    assert [stx.read_metadata(file).exif is None for file in files] == [False, True, True]
    assert_same(stx.read(files[1]), stx.read(saved(images[1], "JPEG", quality=90)))


@pytest.mark.parametrize(
    ("image", "format", "options", "message"),
    [
        (IMAGE, "bitmap", {}, "'bitmap'"),
        (IMAGE, "jpeg", {"subsampling": "420"}, "subsampling='420'"),
        (IMAGE, "jpeg", {"quality": 0}, "quality=0"),
        ([IMAGE, noise((5, 5, 4))], "jpeg", {}, "give a background"),
        ([IMAGE] * 3, "jpeg", {"metadata": [None] * 2}, "3 images"),
    ],
)
def test_bad_arguments_are_named(image, format, options, message):
    with pytest.raises(ValueError, match=message):
        stx.encode(image, format, **options)
