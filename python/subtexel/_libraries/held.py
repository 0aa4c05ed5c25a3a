"""GPU memory whose allocator cannot be told that a stream still uses it."""

import threading
from collections.abc import Callable


class HeldMemory:
    """Holds the owners of memory until a later call finds that their stream has passed them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        # For each GPU and stream, in the order of the work: a test of its end, and what it uses.
        self.queues: dict[tuple[int, int], list[tuple[Callable[[], bool], object]]] = {}

    def hold(self, owners: object, gpu: int, stream: int, is_done: Callable[[], bool]) -> None:
        with self._lock:
            self.queues.setdefault((gpu, stream), []).append((is_done, owners))

    def release_finished(self) -> None:
        """Do not call this while a graph is captured: CUDA then forbids asking about events."""
        with self._lock:
            for key, queue in list(self.queues.items()):
                while queue and queue[0][0]():
                    del queue[0]
                if not queue:
                    del self.queues[key]
