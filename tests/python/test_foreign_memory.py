"""Memory that is missing, read-only, pinned, or borrowed from another library."""

import ctypes

import numpy as np
import pytest

import subtexel as stx
from programs import output_of
from references import assert_same, noise
from subtexel._libraries.held import HeldMemory

IMAGE = noise((20, 30, 3))
SIZE = {"width": 13, "height": 9}
EXPECTED = stx.resize(IMAGE, **SIZE)
CUDA, PINNED_HOST, MANAGED = 2, 3, 13  # DLPack's device types


class Relabelled:
    """A NumPy array's memory, which DLPack says is on another kind of device."""

    def __init__(self, array, device_type):
        self.array, self.device_type = array, device_type

    def __dlpack_device__(self):
        return self.device_type, 0

    def __dlpack__(self, *, stream=None, **options):
        capsule = self.array.__dlpack__(**options)
        name = b"dltensor_versioned" if "versioned" in repr(capsule) else b"dltensor"
        pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )
        # A versioned tensor has a header of 32 bytes. The device follows the 8 of the address.
        offset = 8 if name == b"dltensor" else 40
        ctypes.c_int32.from_address(pointer_in(capsule, name) + offset).value = self.device_type
        return capsule


class BeforeVersion1:
    """An array of a library whose capsules cannot say whether they are read-only."""

    def __init__(self, inner, read_only=None):
        self.inner = inner
        if read_only is not None:
            self.__cuda_array_interface__ = {"data": (0, read_only)}

    def __dlpack_device__(self):
        return self.inner.__dlpack_device__()

    def __dlpack__(self, stream=None):
        return self.inner.__dlpack__(stream=stream)


def in_numpy(values, device_type):
    array = np.from_dlpack(Relabelled(np.array(values), device_type))
    assert array.__dlpack_device__()[0] == device_type
    return array


def test_pinned_memory_is_on_the_host(tmp_path):
    out = np.zeros_like(EXPECTED)
    assert_same(stx.resize(Relabelled(IMAGE, PINNED_HOST), **SIZE), EXPECTED)
    stx.resize(IMAGE, out=Relabelled(out, PINNED_HOST))
    assert_same(out, EXPECTED)
    stx.write(tmp_path / "a.png", Relabelled(IMAGE, PINNED_HOST))
    assert_same(stx.read(tmp_path / "a.png"), IMAGE)


@pytest.mark.parametrize("device_type", [PINNED_HOST, MANAGED])
@pytest.mark.parametrize(
    ("values", "call"),
    [
        (IMAGE, lambda it: stx.resize(it, **SIZE)),
        (noise((2, 3), "float32"), lambda it: stx.correlate(IMAGE, it)),
        (noise((5, 2), "float32"), lambda it: stx.sample(IMAGE, it)),
        (noise(256), lambda it: stx.apply_lut(IMAGE, it)),
        (noise((4, 3), "float32"), lambda it: stx.apply_lut(IMAGE, stx.Lut(table_1d=it))),
    ],
)
def test_a_numpy_array_is_on_the_host_whatever_it_views(values, call, device_type):
    assert_same(call(in_numpy(values, device_type)), call(values))


@pytest.mark.parametrize("gpu", ["torch-cuda"], indirect=True)
def test_a_pinned_tensor_is_on_the_host(gpu):
    pinned = gpu.torch.from_numpy(IMAGE).pin_memory()
    assert_same(stx.resize(pinned, **SIZE).numpy(), EXPECTED)
    assert_same(stx.resize(np.from_dlpack(pinned), **SIZE), EXPECTED)


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "wrap",
    [
        lambda it: Relabelled(read_only(it), CUDA),
        lambda it: Relabelled(read_only(it), MANAGED),
        lambda it: Relabelled(read_only(it), PINNED_HOST),
        lambda it: BeforeVersion1(Relabelled(it, CUDA), read_only=True),
        lambda it: BeforeVersion1(Relabelled(it, CUDA)),
    ],
)
def test_an_out_that_does_not_say_it_is_writable_is_refused(wrap):
    with pytest.raises(ValueError, match="out is read-only"):
        stx.resize(IMAGE, out=wrap(np.zeros_like(EXPECTED)))


@pytest.mark.parametrize("wrap", [lambda it: it, lambda it: BeforeVersion1(it, read_only=False)])
def test_a_writable_gpu_out_gets_as_far_as_the_check_of_its_device(wrap):
    with pytest.raises(ValueError, match="out is on GPU 0, but the image is on the host"):
        stx.resize(IMAGE, out=wrap(Relabelled(np.zeros_like(EXPECTED), CUDA)))


def test_an_older_librarys_writable_gpu_array_is_written(gpu):
    out = gpu.put(np.zeros_like(EXPECTED))
    stx.resize(gpu.put(IMAGE), out=BeforeVersion1(out, read_only=False))
    assert_same(gpu.get(out), EXPECTED)


def test_a_jax_array_is_never_written(monkeypatch):
    """The arrays are on a GPU if JAX finds one."""
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax", reason="JAX is not installed")
    out = jax.numpy.zeros(EXPECTED.shape, "uint8")
    with pytest.raises(ValueError, match="out is read-only"):
        stx.resize(jax.numpy.asarray(IMAGE), out=out)
    assert not out.any()


TENSOR_ARGUMENTS = [
    ("image", IMAGE, lambda put, it: stx.resize(it, **SIZE)),
    ("out", EXPECTED, lambda put, it: stx.resize(put(IMAGE), out=it)),
    ("images[1]", IMAGE, lambda put, it: stx.preprocess([put(IMAGE), it], **SIZE)),
    ("right", IMAGE, lambda put, it: stx.stereo.match(put(IMAGE), it)),
    ("points", np.zeros((5, 2), "float32"), lambda put, it: stx.sample(put(IMAGE), it)),
    ("matrix", np.eye(3), lambda put, it: stx.warp(put(IMAGE), it)),
    ("kernel", np.eye(3), lambda put, it: stx.correlate(put(IMAGE), it)),
    ("lut", noise(256), lambda put, it: stx.apply_lut(put(IMAGE), it)),
    ("x", np.zeros(5), lambda put, it: stx.lookup([0, 1], it)),
    ("table", np.zeros(5, "float32"), lambda put, it: stx.lookup(it, [0.5])),
    ("table_1d", np.eye(3), lambda put, it: stx.Lut(table_1d=it)),
    ("degrees", np.array(3.0), lambda put, it: stx.rotate(put(IMAGE), it)),
    ("width", np.array(3), lambda put, it: stx.resize(put(IMAGE), width=it)),
    ("filter", np.array(3), lambda put, it: stx.resize(put(IMAGE), **SIZE, filter=it)),
    ("fill", np.zeros(3), lambda put, it: stx.rotate(put(IMAGE), 3, fill=it)),
    ("crop", np.arange(4), lambda put, it: stx.resize(put(IMAGE), **SIZE, crop=it)),
    ("K", np.eye(3), lambda put, it: stx.Camera(it)),
    ("flips", np.ones(1, bool), lambda put, it: stx.preprocess([put(IMAGE)], **SIZE, flips=it)),
    ("mean", np.zeros(3), lambda put, it: stx.preprocess([put(IMAGE)], **SIZE, mean=it)),
    ("footprint", np.eye(3), lambda put, it: stx.erode(put(IMAGE), footprint=it)),
]


@pytest.mark.parametrize("place", ["torch-cpu", "torch-cuda"], indirect=True)
@pytest.mark.parametrize("lost", ["all", "one byte"])
@pytest.mark.parametrize(("name", "values", "call"), TENSOR_ARGUMENTS)
def test_a_view_that_reaches_past_its_storage(place, lost, name, values, call):
    view = place.put(np.stack([values, values])).clone()[1]
    storage = view.untyped_storage()
    storage.resize_(0 if lost == "all" else storage.nbytes() - 1)
    # pytest would print the tensor in a traceback, and so read it.
    try:
        call(place.put, view)
        message = "no error"
    except ValueError as error:
        message = str(error)
    assert message.startswith(f"{name} has the shape {values.shape}, and reaches past the ")


@pytest.mark.parametrize("place", ["torch-cpu", "torch-cuda"], indirect=True)
def test_a_view_that_ends_with_its_shortened_storage(place):
    view = place.put(np.stack([IMAGE] * 3)).clone()[1]
    view.untyped_storage().resize_(2 * IMAGE.size)
    assert_same(place.get(stx.resize(view, **SIZE)), EXPECTED)


@pytest.mark.parametrize("gpu", ["cupy"], indirect=True)
def test_a_cupy_view_that_reaches_past_its_allocation(gpu):
    small = gpu.put(np.zeros(8, np.uint8))
    view = gpu.cupy.ndarray((1000, 1000), "uint8", memptr=small.data)
    with pytest.raises(ValueError, match=r"image has the shape \(1000, 1000\), and reaches past"):
        stx.resize(view, **SIZE)


def test_held_memory_is_released_in_each_streams_order():
    held, finished, released = HeldMemory(), set(), []

    class Owner(str):
        def __del__(self):
            released.append(str(self))

    for name, stream in (("a", 1), ("b", 1), ("c", 2)):
        held.hold(Owner(name), 0, stream, lambda name=name: name in finished)
    for name, expected in (("", []), ("c", ["c"]), ("a", ["c", "a"]), ("b", ["c", "a", "b"])):
        assert held.queues
        finished.add(name)
        held.release_finished()
        assert released == expected
    assert not held.queues


@pytest.mark.parametrize("gpu", ["torch-cuda"], indirect=True)
@pytest.mark.parametrize("backend", ["native", "cudaMallocAsync"])
def test_a_tensor_from_dlpack_outlives_the_work_on_its_stream(gpu, backend):
    pytest.importorskip("cupy", reason="CuPy is not installed")
    program = """
        import cupy, numpy, torch, subtexel as stx
        pixels = numpy.random.default_rng(0).integers(0, 256, (240, 320, 3), "uint8")
        expected = stx.resize(pixels, width=101)
        side, pool = torch.cuda.Stream(), cupy.get_default_memory_pool()
        # The first round loads kernels and fills the allocators, either of which may wait.
        for delay in (1, 2_000_000_000):
            image = torch.from_dlpack(cupy.asarray(pixels))
            torch.cuda.synchronize()
            with torch.cuda.stream(side):
                torch.cuda._sleep(delay)
            result = stx.resize(image, width=101, stream=side)
            del image
            held = pool.used_bytes() >= pixels.size
            successor = cupy.full(pixels.shape, 255, "uint8")  # would take the image's memory
            torch.cuda.synchronize()
            right = bool((result.cpu().numpy() == expected).all())
            del successor
            stx.resize(result, width=9)
            print(right, held, pool.used_bytes())
        print(torch.cuda.get_allocator_backend())
    """
    said = output_of(program, PYTORCH_CUDA_ALLOC_CONF=f"backend:{backend}")
    assert said.splitlines() == ["True True 0", "True True 0", backend]


@pytest.mark.parametrize("gpu", ["torch-cuda"], indirect=True)
def test_a_call_on_a_tensor_from_dlpack_can_be_captured(gpu):
    image, out = gpu.torch.from_dlpack(gpu.put(IMAGE)), gpu.put(EXPECTED)
    stx.resize(image, out=out)
    gpu.synchronize()
    replay = gpu.capture(lambda: stx.resize(image, out=out))
    out.zero_()
    replay()
    assert_same(gpu.get(out), EXPECTED)
