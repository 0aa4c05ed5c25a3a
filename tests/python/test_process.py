"""Threads, forks, imports and memory."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import subtexel as stx
from programs import output_of
from references import assert_same, noise


def test_host_work_starts_neither_cuda_nor_a_framework():
    program = """
        import sys, numpy, subtexel
        subtexel.resize(numpy.zeros((9, 9), "uint8"), width=3)
        print("libcuda" in open("/proc/self/maps").read(), {"torch", "cupy"} & set(sys.modules))
    """
    assert output_of(program) == "False set()"


def test_a_forked_child_resizes_while_its_parents_threads_do():
    program = """
        import os, threading, numpy, subtexel
        subtexel.set_num_threads(4)
        image = numpy.random.default_rng(0).integers(0, 256, (900, 900, 3), "uint8")
        expected = subtexel.resize(image, width=300)
        def keep_busy():
            while not finished:
                subtexel.resize(image, width=200)
        finished = False
        busy = threading.Thread(target=keep_busy)
        busy.start()
        statuses = set()
        for _ in range(30):
            if os.fork() == 0:
                os._exit(int((subtexel.resize(image, width=300) != expected).any()))
            statuses.add(os.wait()[1])
        finished = True
        busy.join()
        print(statuses)
    """
    assert output_of(program) == "{0}"


def test_without_a_visible_gpu_info_lists_none():
    program = "import subtexel; print(subtexel.info()['gpus'])"
    assert output_of(program, CUDA_VISIBLE_DEVICES="") == "[]"


def test_the_vector_target_can_be_limited():
    program = "import subtexel; print(subtexel.info()['vector_target'])"
    assert output_of(program, SUBTEXEL_CPU_TARGET="portable") == "portable"


def test_a_torch_without_dlpacks_function_table_is_read_by_its_attributes():
    pytest.importorskip("torch", reason="torch is not installed")
    program = """
        import torch, subtexel
        torch.Tensor.__dlpack_c_exchange_api__ = None
        print(subtexel.resize(torch.arange(9.0)[None], width=3, filter="nearest").tolist())
    """
    assert output_of(program) == "[[1.0, 4.0, 7.0]]"


def test_the_gil_is_released():
    image = noise((1500, 1500, 3))
    out = np.zeros((700, 700, 3), np.uint8)
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: (go.wait(), ran.append(True)))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that the other thread runs only if a call lets it
    try:
        other.start()
        go.set()
        for _ in range(200):
            if not ran:
                stx.resize(image, out=out)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_results_do_not_depend_on_threads():
    image = noise((700, 900, 3))
    jobs = [{"width": 100 + index, "filter": ["area", "lanczos"][index % 2]} for index in range(24)]
    try:
        stx.set_num_threads(1)
        expected = [stx.resize(image, **job) for job in jobs]
        stx.set_num_threads(5)
        with ThreadPoolExecutor(3) as pool:
            results = list(pool.map(lambda job: stx.resize(image, **job), jobs))
    finally:
        stx.set_num_threads(0)
    for result, wanted in zip(results, expected, strict=True):
        assert_same(result, wanted)


THREADS_OF_A_CALL = """
    import os, numpy, subtexel
    {setup}
    before = len(os.listdir("/proc/self/task"))
    subtexel.resize(numpy.zeros((2000, 2000, 3), "uint8"), width=900)
    print(1 + len(os.listdir("/proc/self/task")) - before, flush=True)
"""
FORK = "os.fork() and os._exit(os.wait()[1]); "


@pytest.mark.parametrize(
    ("setup", "variable", "threads"),
    [
        ("", "1", 1),
        ("subtexel.set_num_threads(3)", "1", 3),
        (FORK, "", 1),
        (FORK + "subtexel.set_num_threads(3)", "", 3),
    ],
)
def test_how_many_threads_a_call_takes(setup, variable, threads):
    program = THREADS_OF_A_CALL.format(setup=setup)
    assert output_of(program, OMP_NUM_THREADS=variable) == str(threads)


def test_a_very_long_row_leaves_little_memory_and_release_memory_none():
    program = """
        import numpy, subtexel
        def megabytes():
            return int(open("/proc/self/statm").read().split()[1]) * 4096 >> 20
        subtexel.set_num_threads(1)
        row, pair = numpy.ones((1, 1 << 24), "uint8"), numpy.ones((2, 500, 1000), "uint8")
        start = megabytes()
        subtexel.resize(row, width=10_000_000, height=1)
        print(megabytes() - start)
        subtexel.stereo.match(*pair)
        print(megabytes() - start)
        subtexel.release_memory()
        print(megabytes() - start)
    """
    # With a fixed threshold, malloc returns every large block to the system at once.
    output = output_of(program, MALLOC_MMAP_THRESHOLD_="65536")
    after_row, after_match, released = map(int, output.split())
    assert after_row <= 32 + 64
    assert after_match > 50
    assert released < 10


def test_release_memory_frees_a_gpus_scratch(gpu):
    pair = [gpu.put(noise((1080, 1920), seed=seed)) for seed in range(2)]
    out = gpu.put(np.zeros((1080, 1920), "float32"))

    def used_after(step):
        step()
        gpu.synchronize()
        return gpu.used_bytes()

    kept = used_after(lambda: stx.stereo.match(*pair, out=out))
    assert kept - used_after(stx.release_memory) > 200 << 20
