"""nvJPEG's batched decoder, into RGB tensors that are allocated beforehand."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

import subtexel as stx
from bench.rows import Work

# Huffman decoding by kernels, and the JPEG engine that a few GPUs have.
BACKENDS = {"nvJPEG": 2, "its engine": 3}
PACKED_RGB = 5


class _Planes(ctypes.Structure):
    _fields_ = (("addresses", ctypes.c_void_p * 4), ("pitches", ctypes.c_size_t * 4))


@contextmanager
def decoder(files: list[bytes], backend: int, threads: int) -> Iterator[Work | None]:
    """None if the library is absent, or the back end refuses these files."""
    folder = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "lib64"
    library = next((ctypes.CDLL(str(it)) for it in sorted(folder.glob("libnvjpeg.so*"))), None)
    handle, state = ctypes.c_void_p(), ctypes.c_void_p()
    if library is None or library.nvjpegCreateEx(backend, None, None, 0, ctypes.byref(handle)):
        yield None
        return
    library.nvjpegJpegStateCreate(handle, ctypes.byref(state))
    count = len(files)
    images = [
        torch.empty((it.height * it.width * 3,), dtype=torch.uint8, device="cuda")
        for it in map(stx.read_metadata, files)
    ]
    targets = (_Planes * count)()
    for target, image, file in zip(targets, images, files, strict=True):
        described = stx.read_metadata(file)
        target.addresses[0] = image.data_ptr()
        target.pitches[0] = 3 * (described.width if described.orientation < 5 else described.height)
    sources = (ctypes.c_char_p * count)(*files), (ctypes.c_size_t * count)(*map(len, files))

    def work() -> int:
        return int(library.nvjpegDecodeBatched(handle, state, *sources, targets, None))

    refused = library.nvjpegDecodeBatchedInitialize(handle, state, count, threads, PACKED_RGB)
    yield None if refused or work() else work
    torch.cuda.synchronize()
    library.nvjpegJpegStateDestroy(state)
    library.nvjpegDestroy(handle)
