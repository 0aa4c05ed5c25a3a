"""Device time on GPU 0, in microseconds."""

import statistics
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch

from bench import cvcuda_peer
from bench.gpu_peers import PEERS
from bench.rows import REPEATS, Row, Work

HEAD_START_CYCLES = 8_000_000
CALLS = 12  # in a round, or one for each pair of buffers if those are more


def microseconds(calls: list[Work], count: int = CALLS, rounds: int = REPEATS) -> float:
    count = max(count, len(calls))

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


def fastest(ways_of_pairs: list[list[Work]]) -> float | None:
    """Each pair of buffers has the same ways to do the work."""
    ways = zip(*ways_of_pairs, strict=True)
    return min((microseconds(list(calls)) for calls in ways), default=None)


def wall_microseconds(calls: list[Work]) -> float:
    """Until the results are there, with Python's time."""

    def one_round() -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for call in calls:
            call()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / len(calls) * 1e6

    return statistics.median(one_round() for _ in range(REPEATS))


def measure(rows: list[Row]) -> Iterator[tuple[Row, dict[str, float | None]]]:
    rate = copy_rate()
    for row in rows:
        buffers = row.buffers(noise)
        ours = [row.ours(*pair) for pair in buffers]
        times: dict[str, float | None] = {
            "subtexel": microseconds(ours),
            "wall": wall_microseconds(ours * (1 + CALLS // len(ours))),
            "floor": row.bytes_moved(*buffers[0]) / rate,
            "target": None if row.name.startswith(" ") else row.gpu_target_us,
            "CV-CUDA": fastest([cvcuda_peer.works(row, *pair) for pair in buffers]),
        }
        for name, peers in PEERS.items():
            peer = peers.get(row.operation)
            calls = [call for pair in buffers if peer and (call := peer(row, *pair)) is not None]
            times[name] = microseconds(calls) if calls else None
        yield row, times
