"""Kinds, shapes, strides and `out=`."""

import array
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import subtexel as stx
from references import PILLOW_FILTERS, TYPES, assert_same, noise, pillow_resize

SIZE = {"width": 13, "height": 9}


def expected_of(image):
    return pillow_resize(image, 13, 9, PILLOW_FILTERS["cubic"])


def test_rank_and_layout_are_kept(place):
    def resize(image, **options):
        return place.get(stx.resize(place.put(image), **SIZE, **options))

    batch = noise((3, 20, 30, 4))
    expected = np.stack([expected_of(image) for image in batch])
    assert_same(resize(batch), expected)
    assert_same(resize(batch[0]), expected[0])
    assert_same(resize(batch[0, ..., :1]), expected[0, ..., :1])
    assert_same(resize(batch[0, ..., 0]), expected[0, ..., 0])
    assert_same(resize(batch.transpose(0, 3, 1, 2), layout="chw"), expected.transpose(0, 3, 1, 2))
    assert_same(resize(batch[..., 0].copy(), layout="chw"), expected[..., 0])
    assert_same(resize(batch[:0]), expected[:0])


def test_a_layout_allows_many_channels(place):
    image = noise((20, 30, 7))
    assert_same(place.get(stx.resize(place.put(image), **SIZE, layout="hwc")), expected_of(image))


def test_a_batch_of_70000(place):
    batch = noise((70000, 2, 2, 1))
    result = place.get(stx.resize(place.put(batch), width=4, height=4, filter="nearest"))
    assert_same(result, batch.repeat(2, axis=1).repeat(2, axis=2))


def slices(length, steps):
    return st.builds(
        lambda start, step: slice(start, None, step), st.integers(0, length - 1), steps
    )


@settings(max_examples=60)
@given(data=st.data(), dtype=st.sampled_from(TYPES), filter=st.sampled_from(["area", "lanczos"]))
def test_any_view_equals_its_packed_copy(place, data, dtype, filter):
    has_negative_strides = not hasattr(place, "torch")
    steps = st.sampled_from([1, 2, 3, -1, -2] if has_negative_strides else [1, 2, 3])
    whole = noise((3, 21, 45, 4), dtype)
    index = tuple(data.draw(slices(length, steps)) for length in whole.shape)
    expected = stx.resize(np.ascontiguousarray(whole[index]), **SIZE, filter=filter)
    assert_same(place.get(stx.resize(place.put(whole)[index], **SIZE, filter=filter)), expected)


def test_out_is_written_and_nothing_around_it(place):
    image = noise((20, 30, 3))
    canvas = place.put(np.full((12, 31, 4), 7, np.uint8))
    out = canvas[1:10, 2:28:2, :3]
    assert stx.resize(place.put(image), out=out) is out
    expected = np.full((12, 31, 4), 7, np.uint8)
    expected[1:10, 2:28:2, :3] = expected_of(image)
    assert_same(place.get(canvas), expected)


def test_an_out_whose_images_overlap_each_other_is_refused():
    rows = np.zeros((7, 5, 3), np.uint8)
    out = np.lib.stride_tricks.as_strided(rows, (2, 4, 5, 3), (45, 15, 3, 1))
    with pytest.raises(ValueError, match="outputs 0 and 1 are the same memory"):
        stx.resize(noise((2, 8, 8, 3)), out=out)
    assert not rows.any()


def test_overlap_gives_the_out_of_place_result(place):
    original = noise((64, 50, 3))
    image = place.put(original)
    stx.resize(image[:60], out=image[4:, :41])
    expected = pillow_resize(original[:60], 41, 60, PILLOW_FILTERS["cubic"])
    assert_same(place.get(image)[4:, :41], expected)
    image = place.put(original)
    stx.convert(image[:60], "rgb", "bgr", out=image[4:])
    assert_same(place.get(image)[4:], original[:60, :, ::-1])


def test_odd_numpy_arrays():
    image = noise((20, 30, 3), "uint16")
    expected = stx.resize(image, **SIZE)
    read_only = np.frombuffer(image.tobytes(), np.uint16).reshape(image.shape)
    misaligned = np.frombuffer(b"x" + image.tobytes(), np.uint16, offset=1).reshape(image.shape)
    records = np.zeros(image.shape, "u2,u1")
    records["f0"] = image
    for odd in (
        image.astype(">u2"),
        read_only,
        misaligned,
        records["f0"],
        np.asfortranarray(image),
    ):
        assert_same(stx.resize(odd, **SIZE), expected)
    flat = np.broadcast_to(np.uint8(77), (20, 30, 3))
    assert_same(stx.resize(flat, **SIZE), np.full((9, 13, 3), 77, np.uint8))


def test_numpy_input_is_not_copied():
    view = noise((1000, 1000, 4))[::-1, :, :3]
    tracemalloc.start()
    stx.resize(view, **SIZE)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < view.size / 100


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "I;16", "I;16B", "F"])
def test_pillow_images_come_back_as_numpy(mode):
    image = Image.fromarray(noise((20, 30))).convert(mode)
    pixels = np.array(image)
    expected = stx.resize(pixels.astype(pixels.dtype.name), **SIZE)
    assert_same(stx.resize(image, **SIZE), expected)


def test_buffers_are_arrays():
    image = noise((20, 30, 1))
    buffer = memoryview(array.array("B", image.tobytes())).cast("B", image.shape)
    assert_same(stx.resize(buffer, **SIZE), expected_of(image))


class Foreign:
    """An array of a library that subtexel knows only through DLPack and the array API."""

    def __init__(self, inner):
        self.inner = inner

    def __dlpack__(self, **options):
        return self.inner.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.inner.__dlpack_device__()

    def __array_namespace__(self):
        return Foreign

    @staticmethod
    def from_dlpack(other):
        return Foreign(other)


def test_a_dlpack_array_gives_its_own_kind(place):
    image = noise((20, 30, 3))
    result = stx.resize(Foreign(place.put(image)), **SIZE)
    assert isinstance(result, Foreign)
    library = getattr(place, "torch", None) or getattr(place, "cupy", np)
    assert_same(place.get(library.from_dlpack(result)), expected_of(image))


def test_autograd_notices_a_write_into_a_saved_tensor():
    torch = pytest.importorskip("torch", reason="torch is not installed")
    saved = torch.ones(9, 13)
    loss = (torch.ones(9, 13, requires_grad=True) * saved).sum()
    stx.resize(torch.zeros(20, 30), out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
