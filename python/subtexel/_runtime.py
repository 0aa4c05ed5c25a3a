"""The machine, and the contexts through which calls use it."""

import sys
import threading
from typing import TypedDict, cast

from subtexel import _native


class GpuInfo(TypedDict):
    index: int
    name: str
    compute_capability: int
    memory_bytes: int


class Info(TypedDict):
    version: str
    vector_target: str
    built_with_cuda: bool
    gpus: list[GpuInfo]


class _Contexts:
    def __init__(self) -> None:
        self.cpu: _native.Context | None = None
        self.cpu_threads = 0
        self.gpus: dict[int, _native.Context] = {}


class _Thread(threading.local):
    """A context serves one thread at a time, so each thread has its own."""

    # A signal handler may call us in the middle of a call, so native/signals.cpp sets these aside
    # while it runs.
    contexts: _Contexts | None = None


_thread = _Thread()
_cpu_threads = 0


def info() -> Info:
    """Describe this build and this machine. This starts the CUDA driver, if there is one.

    The dict has the library's "version", the CPU instructions in use as "vector_target", whether it
    was "built_with_cuda", and a list of "gpus". Each of those has an "index", a "name", a
    "compute_capability" and its "memory_bytes".

    Example:
        >>> machine = stx.info()
        >>> device = "cuda" if machine["gpus"] else "cpu"
        >>> machine["version"] == stx.__version__
        True
    """
    return cast(Info, _native.info())


def set_num_threads(n: int) -> None:
    """Use up to `n` CPU threads in each later call.

    0 is the default. It means one thread for each core, within the process's CPU quota and
    OMP_NUM_THREADS. In a forked child or a DataLoader's worker, it means one thread.

    Example:
        The number of threads does not change a result.

        >>> image = np.random.default_rng(0).integers(0, 256, (500, 500), np.uint8)
        >>> stx.set_num_threads(1)
        >>> alone = stx.gaussian_blur(image, 2)
        >>> stx.set_num_threads(0)
        >>> np.array_equal(stx.gaussian_blur(image, 2), alone)
        True
    """
    global _cpu_threads
    _native.Context.cpu(n)  # refuses a bad number
    _cpu_threads = int(n)


def release_memory() -> None:
    """Free the plans and scratch memory that this thread's calls have kept.

    GPU memory is freed once the queued work is done with it. What a CUDA graph uses stays.

    Example:
        Results stay valid, and later calls make again what they need.

        >>> small = stx.resize(np.full((900, 900), 7, np.uint8), width=2)
        >>> stx.release_memory()
        >>> stx.resize(small, width=1).tolist()
        [[7]]
    """
    _thread.contexts = None


def cpu_context() -> _native.Context:
    contexts = _thread.contexts or _new_contexts()
    if contexts.cpu is None or contexts.cpu_threads != _cpu_threads:
        contexts.cpu = _native.Context.cpu(_threads())
        contexts.cpu_threads = _cpu_threads
    return contexts.cpu


def gpu_context(gpu: int, stream: int) -> _native.Context:
    gpus = (_thread.contexts or _new_contexts()).gpus
    context = gpus.get(gpu)
    if context is None:
        context = gpus[gpu] = _native.Context.cuda(gpu)
    context.set_stream(stream)
    return context


def use_threads(context: _native.Context) -> None:
    """Give a context its CPU threads. Work on files needs them even if the context is a GPU's."""
    context.set_threads(_threads())


def _threads() -> int:
    return _cpu_threads or int(_is_data_loader_worker())


def _new_contexts() -> _Contexts:
    _thread.contexts = contexts = _Contexts()
    return contexts


def _is_data_loader_worker() -> bool:
    """The library notices a fork by itself, but torch may also spawn its workers."""
    data = sys.modules.get("torch.utils.data")
    return data is not None and data.get_worker_info() is not None
