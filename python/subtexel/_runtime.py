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

    # native/signals.cpp sets this aside while a signal handler runs.
    contexts: _Contexts | None = None


_thread = _Thread()
_cpu_threads = 0


def info() -> Info:
    """Describe this build and this machine. This starts the CUDA driver, if there is one."""
    return cast(Info, _native.info())


def set_num_threads(n: int) -> None:
    """Use up to `n` CPU threads in each later call.

    0, the default, is one for each core, within the process's CPU quota and OMP_NUM_THREADS. In a
    forked child or a DataLoader's worker, it is one thread.
    """
    global _cpu_threads
    _native.Context.cpu(n)  # refuses a bad number
    _cpu_threads = int(n)


def release_memory() -> None:
    """Free the plans and scratch memory that this thread's calls have kept.

    GPU memory is freed once the queued work is done with it. What a CUDA graph uses stays.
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
    """Before a call on files, which has work for the CPU's threads on any device."""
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
