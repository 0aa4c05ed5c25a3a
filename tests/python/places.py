"""Array libraries and devices behind one interface, so that a test runs on each."""

import numpy as np
import pytest


class NumPy:
    on_gpu = False
    device = None

    def put(self, array):
        return np.array(array)

    def get(self, array):
        assert type(array) is np.ndarray
        return array


class Torch:
    def __init__(self, device):
        self.torch = pytest.importorskip("torch", reason="torch is not installed")
        self.device = device
        self.on_gpu = device == "cuda"
        if self.on_gpu and not self.torch.cuda.is_available():
            pytest.skip("torch finds no GPU")

    def put(self, array):
        return self.torch.from_numpy(np.array(array)).to(self.device)

    def get(self, array):
        assert array.device.type == self.device
        return array.cpu().numpy()

    def new_stream(self):
        return self.torch.cuda.Stream()

    def using(self, stream):
        return self.torch.cuda.stream(stream)

    def delay(self, cycles):
        self.torch.cuda._sleep(cycles)

    def is_busy(self, stream):
        return not stream.query()

    def synchronize(self):
        self.torch.cuda.synchronize()

    def used_bytes(self):
        free, total = self.torch.cuda.mem_get_info()
        return total - free

    def capture(self, work):
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            work()
        return graph.replay


class CuPy:
    on_gpu = True

    def __init__(self):
        self.cupy = pytest.importorskip("cupy", reason="CuPy is not installed")
        if not self.cupy.cuda.is_available():
            pytest.skip("CuPy finds no GPU")
        self.device = self.cupy.cuda.Device()
        self.spin = self.cupy.RawKernel(
            'extern "C" __global__ void spin(long long cycles) {'
            "  for (long long end = clock64() + cycles; clock64() < end;) {} }",
            "spin",
        )

    def put(self, array):
        return self.cupy.asarray(np.array(array))

    def get(self, array):
        return array.get()

    def new_stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def using(self, stream):
        return stream

    def delay(self, cycles):
        self.spin((1,), (1,), (np.int64(cycles),))

    def is_busy(self, stream):
        return not stream.done

    def synchronize(self):
        self.cupy.cuda.Device().synchronize()

    def used_bytes(self):
        free, total = self.cupy.cuda.Device().mem_info
        return total - free

    def capture(self, work):
        with self.new_stream() as stream:
            stream.begin_capture()
            try:
                work()
            finally:
                graph = stream.end_capture()
        return graph.launch


PLACES = {
    "numpy": NumPy,
    "torch-cpu": lambda: Torch("cpu"),
    "torch-cuda": lambda: Torch("cuda"),
    "cupy": CuPy,
}
