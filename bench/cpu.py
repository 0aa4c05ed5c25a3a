"""Wall time on the CPU, in milliseconds."""

import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

import subtexel as stx
from bench import cpu_peers, rust_peers
from bench.rows import BUFFER_SETS, REPEATS, Row, Work

PEERS = cpu_peers.PEERS | rust_peers.PEERS


def milliseconds(contenders: dict[str, list[Work]]) -> dict[str, float | None]:
    """They take turns, so that a busy moment of the machine costs all alike."""

    def one_round(calls: list[Work]) -> float:
        start = time.perf_counter()
        for call in calls:
            call()
        return (time.perf_counter() - start) / len(calls) * 1e3

    rounds = [
        {name: one_round(calls) for name, calls in contenders.items() if calls}
        for _ in range(1 + REPEATS)
    ]
    return {
        name: statistics.median(times[name] for times in rounds[1:]) if calls else None
        for name, calls in contenders.items()
    }


def noise(length: int, element_size: int) -> NDArray[Any]:
    levels = np.random.default_rng(0).integers(0, 256, length, np.uint8)
    return levels.astype({1: np.uint8, 2: np.int16, 4: np.float32}[element_size])


def work_of(peer: Any, row: Row, source: Any, target: Any, threads: int) -> Work | None:
    """Only torch takes batches. The others get the images, or their planes, one by one."""
    if not row.batch or peer is cpu_peers.pytorch:
        work: Work | None = peer(row, source, target, threads)
        return work
    if getattr(row, "planar", False):
        source, target = (it.reshape(-1, *it.shape[2:], 1) for it in (source, target))
        row = replace(row, channels=(1, 1))
    calls = [peer(row, *pair, threads) for pair in zip(source, target, strict=True)]
    return None if calls[0] is None else lambda: [call() for call in calls]


def measure(rows: list[Row], threads: int) -> Iterator[tuple[Row, dict[str, float | None]]]:
    """`lead` is the fastest peer's time over ours."""
    stx.set_num_threads(threads)
    for row in rows:
        buffers = row.buffers(noise)[:BUFFER_SETS]
        half = row.bytes_moved(*buffers[0]) // 2
        contenders: dict[str, list[Work]] = {
            "subtexel": [row.ours(*pair) for pair in buffers],
            "floor": [partial(np.copyto, *np.ones((2, half), np.uint8)) for _ in buffers],
        }
        for name, (module, peers) in PEERS.items():
            peer = peers.get(row.operation) if find_spec(module) else None
            found = [work_of(peer, row, *pair, threads) for pair in buffers] if peer else []
            contenders[name] = [call for call in found if call is not None]
        times = milliseconds(contenders)
        ours = times["subtexel"]
        leads = [theirs / ours for name in PEERS if ours and (theirs := times[name])]
        yield row, times | {"lead": min(leads, default=None)}
