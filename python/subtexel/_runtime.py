"""The machine, and the contexts through which calls use it."""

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


class _Contexts(threading.local):
    """A context serves one thread at a time, so each thread has its own."""

    def __init__(self) -> None:
        self.cpu: _native.Context | None = None
        self.cpu_threads = 0
        self.gpus: dict[int, _native.Context] = {}


_contexts = _Contexts()
_cpu_threads = 0


def info() -> Info:
    """Describe this build and this machine. This starts the CUDA driver, if there is one."""
    return cast(Info, _native.info())


def set_num_threads(n: int) -> None:
    """Use up to `n` CPU threads in each later call. 0, the default, is one for each core."""
    global _cpu_threads
    _contexts.cpu = _native.Context.cpu(n)
    _contexts.cpu_threads = _cpu_threads = int(n)


def cpu_context() -> _native.Context:
    if _contexts.cpu is None or _contexts.cpu_threads != _cpu_threads:
        _contexts.cpu_threads = _cpu_threads
        _contexts.cpu = _native.Context.cpu(_contexts.cpu_threads)
    return _contexts.cpu


def gpu_context(gpu: int, stream: int) -> _native.Context:
    context = _contexts.gpus.get(gpu)
    if context is None:
        context = _contexts.gpus[gpu] = _native.Context.cuda(gpu)
    context.set_stream(stream)
    return context
