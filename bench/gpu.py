"""Device time on GPU 0, in microseconds."""

import statistics
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch

from bench.gpu_peers import PEERS
from bench.rows import REPEATS, ROWS, Row, Work

HEAD_START_CYCLES = 4_000_000


def microseconds(calls: list[Work], count: int = 12, rounds: int = REPEATS) -> float:
    def one_round() -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        # The calls queue up behind this wait, so that Python's time is not counted.
        torch.cuda._sleep(HEAD_START_CYCLES)
        start.record()
        for index in range(count):
            calls[index % len(calls)]()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / count * 1e3

    one_round()
    return statistics.median(one_round() for _ in range(rounds))


def noise(length: int, element_size: int = 1) -> Any:
    levels = torch.randint(0, 256, (length,), dtype=torch.uint8, device="cuda")
    return levels.to({1: torch.uint8, 2: torch.int16, 4: torch.float32}[element_size])


def copy_rate() -> float:
    """Bytes read and written in a microsecond."""
    size = 1 << 30
    return 2 * size / microseconds([partial(noise(size).copy_, noise(size))])


def host_microseconds() -> float:
    """The host's time for a small repeated resize into a given array."""
    row = Row("small", "resize", (32, 32), (64, 64), (3, 3), 0, "cubic")
    work = row.ours(*row.buffers(noise)[0])

    def one_round() -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(200):
            work()
        return (time.perf_counter() - start) / 200 * 1e6

    return statistics.median(one_round() for _ in range(REPEATS))


def measure(rows: list[Row]) -> Iterator[tuple[Row, dict[str, float | None]]]:
    rate = copy_rate()
    for row in rows:
        buffers = row.buffers(noise)
        times: dict[str, float | None] = {
            "subtexel": microseconds([row.ours(*pair) for pair in buffers]),
            "floor": row.bytes_moved / rate,
            "target": row.gpu_target_us if row in ROWS else None,
        }
        for name, peers in PEERS.items():
            peer = peers.get(row.operation)
            calls = [call for pair in buffers if peer and (call := peer(row, *pair)) is not None]
            times[name] = microseconds(calls) if calls else None
        yield row, times
