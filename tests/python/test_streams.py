"""GPU work joins the caller's stream, in order, without waiting for it."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import subtexel as stx
from references import assert_same, noise

IMAGE = noise((240, 320, 3))
SIZE = {"width": 101, "height": 77}
EXPECTED = stx.resize(IMAGE, **SIZE)
LONG_DELAY = 300_000_000  # clock cycles


def resize(image, **options):
    return stx.resize(image, **SIZE, **options)


def preprocess_mixed(image, **options):
    return stx.preprocess([image[:99], image, image[:, 7:]], **SIZE, fit="pad", **options)


def preprocess_alike(image, **options):
    return stx.preprocess([image, image], **SIZE, flips=[True, False], **options)


def decode(image, **options):
    return stx.convert(image.reshape(240, -1), "nv12", "rgb", **options)


OPERATIONS = [resize, preprocess_mixed, preprocess_alike, decode]


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("given_as", ["current", "object", "number"])
def test_an_input_still_being_written_and_dropped_at_once(gpu, given_as, operation):
    side = gpu.new_stream()
    original, zeros = gpu.put(IMAGE), gpu.put(IMAGE * 0)
    # The first round loads kernels and fills the allocators, either of which may wait.
    for delay in (1, LONG_DELAY):
        image = zeros + 0
        gpu.synchronize()
        with gpu.using(side):
            gpu.delay(delay)
            image += original
        handle = getattr(side, "cuda_stream", None) or side.ptr
        stream = {"current": None, "object": side, "number": handle}[given_as]
        with gpu.using(side) if stream is None else contextlib.nullcontext():
            result = operation(image, stream=stream)
        del image
        successor = zeros + 255  # would take the input's memory, were that free
        still_queued = gpu.is_busy(side)
        gpu.synchronize()
        assert_same(gpu.get(result), operation(IMAGE))
        assert_same(gpu.get(successor), np.full_like(IMAGE, 255))
        del result, successor
    assert still_queued


@pytest.mark.parametrize("operation", [stx.resize, preprocess_mixed])
def test_two_threads_on_two_streams(gpu, operation):
    def count_wrong(options):
        expected = operation(IMAGE, **options)
        with gpu.using(gpu.new_stream()):
            image = gpu.put(IMAGE)
            results = [operation(image, **options) for _ in range(1000)]
            return sum(not np.array_equal(gpu.get(result), expected) for result in results)

    jobs = [{"width": 99, "filter": "lanczos"}, {"width": 75, "filter": "cubic"}]
    if operation is preprocess_mixed:
        jobs = [{"filter": "lanczos", "mean": 0.5}, {"filter": "cubic", "std": 2}]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(count_wrong, jobs)) == [0, 0]


@pytest.mark.parametrize("on_default", [False, True])
def test_a_plan_outlives_its_eviction_while_a_stream_needs_it(gpu, on_default):
    image = gpu.put(IMAGE)
    gpu.synchronize()
    streams = [gpu.using(gpu.new_stream()), contextlib.nullcontext()]
    with streams[on_default]:
        gpu.delay(3 * LONG_DELAY)
        result = stx.resize(image, **SIZE)
    with streams[not on_default]:
        for width in range(1, 600):
            stx.resize(image, width=width, height=3)
    gpu.synchronize()
    assert_same(gpu.get(result), EXPECTED)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_repeated_call_can_be_captured(gpu, operation):
    expected = operation(IMAGE)
    image, out = gpu.put(IMAGE * 0), gpu.put(expected * 0)
    operation(image, out=out)
    gpu.synchronize()
    replay = gpu.capture(lambda: operation(image, out=out))
    for width in range(1, 600):
        stx.resize(image, width=width, height=3)
    image += gpu.put(IMAGE)
    gpu.synchronize()
    replay()
    gpu.synchronize()
    assert_same(gpu.get(out), expected)


@pytest.mark.filterwarnings("ignore:The CUDA Graph is empty")
def test_a_new_geometry_cannot_be_captured(gpu):
    image, out = gpu.put(IMAGE), gpu.put(np.zeros((611, 613, 3), np.uint8))
    with pytest.raises(RuntimeError, match="make the same call once before"):
        gpu.capture(lambda: stx.resize(image, out=out))
    assert_same(gpu.get(stx.resize(image, **SIZE)), EXPECTED)


def test_data_on_a_gpu_that_is_not_current():
    torch = pytest.importorskip("torch", reason="torch is not installed")
    if torch.cuda.device_count() < 2:
        pytest.skip("this needs two GPUs")
    result = stx.resize(torch.from_numpy(IMAGE).to("cuda:1"), **SIZE)
    assert (result.device.index, torch.cuda.current_device()) == (1, 0)
    assert_same(result.cpu().numpy(), EXPECTED)


def test_jax_arrays_stay_on_their_device(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax", reason="JAX is not installed")
    image = jax.numpy.asarray(IMAGE)
    result = stx.resize(image, **SIZE)
    assert result.devices() == image.devices()
    assert_same(np.asarray(result), EXPECTED)
