"""Wall time on the CPU, in milliseconds."""

import statistics
import time
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

import subtexel as stx
from bench.cpu_peers import PEERS
from bench.rows import REPEATS, Row, Work


def milliseconds(calls: list[Work]) -> float:
    def one_round() -> float:
        start = time.perf_counter()
        for call in calls:
            call()
        return (time.perf_counter() - start) / len(calls) * 1e3

    one_round()
    return statistics.median(one_round() for _ in range(REPEATS))


def noise(length: int, element_size: int) -> NDArray[Any]:
    levels = np.random.default_rng(0).integers(0, 256, length, np.uint8)
    return levels.astype({1: np.uint8, 2: np.int16, 4: np.float32}[element_size])


def copy_rate() -> float:
    """Bytes read and written in a millisecond, by one thread."""
    source, target = np.ones((2, 256 << 20), np.uint8)
    return 2 * int(source.nbytes) / milliseconds([partial(np.copyto, target, source)])


def measure(rows: list[Row], threads: int) -> Iterator[tuple[Row, dict[str, float | None]]]:
    stx.set_num_threads(threads)
    rate = copy_rate()
    for row in rows:
        buffers = row.buffers(noise)
        times: dict[str, float | None] = {
            "subtexel": milliseconds([row.ours(*pair) for pair in buffers]),
            "floor": row.bytes_moved / rate,
        }
        for name, (module, peers) in PEERS.items():
            peer = peers.get(row.operation) if find_spec(module) else None
            found = [peer(row, *pair, threads) for pair in buffers] if peer else []
            calls = [call for call in found if call is not None]
            times[name] = milliseconds(calls) if calls else None
        yield row, times
