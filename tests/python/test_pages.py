"""Files with several pages or frames."""

import io
import struct

import numpy as np
import pytest
import tifffile
from PIL import Image

import subtexel as stx
from references import assert_same, noise, saved
from test_command import run

FORMATS = ["TIFF", "PNG", "GIF", "WEBP", "MPO", "AVIF"]


def frames(channels=3):
    """Each changes a part of the one before, and they have few colours."""
    image = noise((20, 30, 4)) & 0xC0
    image[..., 3] = np.where(image[..., 3] > 0, 255, 0)
    for index in range(3):
        image[3 * index : 3 * index + 6, 5:20] = (64 * index, 0, 192, 255)
        yield Image.fromarray(image[..., :channels].copy())


def with_pages(format, channels=3, **options):
    first, *others = frames(channels)
    return saved(first, format, save_all=True, append_images=others, **options)


def assert_pages_are_pillows(file, count=3):
    assert stx.read_metadata(file).pages == count
    with Image.open(io.BytesIO(file)) as expected:
        for page in range(count):
            expected.seek(page)
            ours, theirs = (
                stx.read(file, page=page, target="rgba"),
                np.array(expected.convert("RGBA")),
            )
            assert_same(ours[..., 3], theirs[..., 3])
            assert_same(ours[ours[..., 3] > 0], theirs[ours[..., 3] > 0])
    with pytest.raises(OSError, match=f"no page {count}; it has {count}"):
        stx.read(file, page=count)


@pytest.mark.parametrize(
    ("format", "channels"), [("MPO", 3), *((it, n) for it in FORMATS[:4] for n in (3, 4))]
)
def test_each_page_is_pillows(format, channels):
    assert_pages_are_pillows(with_pages(format, channels))


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("disposal", [0, 1, 2])
def test_disposal_and_blending(disposal, channels):
    assert_pages_are_pillows(with_pages("GIF", channels, disposal=[1, disposal + 1, 1]))
    for blend in (0, 1):
        assert_pages_are_pillows(
            with_pages("PNG", channels, disposal=[0, disposal, 0], blend=blend)
        )


def test_a_pngs_still_image_may_be_no_frame():
    assert_pages_are_pillows(with_pages("PNG", default_image=True))


def test_a_half_clear_frame_is_laid_over_the_last():
    below, above = (Image.new("RGBA", (2, 2), it) for it in [(200, 0, 0, 255), (0, 0, 100, 51)])
    file = saved(below, "PNG", save_all=True, append_images=[above], blend=1)
    assert stx.read(file, page=1)[0, 0].tolist() == [160, 0, 20, 255]


def test_a_tiffs_pages_differ_and_its_previews_are_none():
    images, file = [noise((4, 5)), noise((6, 7, 3), "uint16")], io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        for image in images:
            writer.write(image[::2, ::2], subfiletype=1)
            writer.write(image)
    for page, image in enumerate(images):
        assert_same(stx.read(file.getvalue(), page=page), image)
        metadata = stx.read_metadata(file.getvalue(), page=page)
        assert (metadata.pages, metadata.width) == (2, image.shape[1])


def test_a_loop_of_directories_ends():
    file = bytearray(saved(noise((4, 5)), "TIFF"))
    (count,) = struct.unpack_from("<H", file, 8)
    struct.pack_into("<I", file, 10 + 12 * count, 8)
    assert stx.read_metadata(file).pages == 1


def test_an_mpo_with_wrong_offsets_keeps_its_pages():
    file = with_pages("MPO")
    start = file.index(b"\xff\xdb")
    edited = file[:start] + b"\xff\xfe\0\6note" + file[start:]
    assert_same(stx.read(edited, page=2), stx.read(file, page=2))
    assert stx.read_metadata(file[: file.index(b"\xff\xd9") + 2]).pages == 1


def test_a_phones_gain_map_is_no_page():
    first, second, *_ = frames()
    file = saved(first, "MPO", save_all=True, append_images=[second])
    start = file.rindex(b"\xff\xd8\xff") + 2
    xmp = b"http://ns.adobe.com/xap/1.0/\0<a hdrgm:Version='1.0'/>"
    file = file[:start] + b"\xff\xe1" + struct.pack(">H", len(xmp) + 2) + xmp + file[start:]
    assert stx.read_metadata(file).pages == 1


def test_one_page_is_all_that_most_files_have():
    for format in ("JPEG", "BMP", "PPM"):
        with pytest.raises(OSError, match="no page 1; it has 1"):
            stx.read(saved(noise((4, 5)), format), page=1)
    with pytest.raises(ValueError, match="page=-1"):
        stx.read(with_pages("TIFF"), page=-1)


@pytest.mark.parametrize("format", [it for it in FORMATS if it != "GIF"])
def test_the_command_never_replaces_pages_by_one(folder, format):
    path = folder / f"scan.{'jpg' if format == 'MPO' else format.lower()}"
    path.write_bytes(file := with_pages(format))
    for page in ("", "--page 1"):
        said = run(f"resize {path.name} {path.name} --width 8 --overwrite {page}", status=1)
        assert f"'{path.name}' has 3 pages" in said
    assert path.read_bytes() == file


@pytest.mark.parametrize("format", FORMATS)
def test_the_command_warns_of_other_pages_unless_one_is_chosen(folder, format):
    (folder / "scan").write_bytes(file := with_pages(format))
    assert "warning: 'scan' to 'out.png': only the first of its 3" in run("convert scan out.png")
    assert "warning: 'scan': only the first of its 3" in run("histogram scan")
    assert run("convert scan out.png --page 2") == ""
    assert_same(stx.read("out.png"), stx.read(file, page=2))
