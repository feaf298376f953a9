"""A lazy parallel map."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_parallel(function: Callable[[T], R], items: Iterable[T],
                jobs: int) -> Iterator[R]:
    """Yields results as they come; nothing new starts once the caller stops.

    Unlike Executor.map, which queues work ahead that cannot be cancelled.
    """
    waiting = iter(items)
    with ProcessPoolExecutor(jobs) as pool:
        running = {pool.submit(function, x) for x in islice(waiting, jobs)}
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for future in done:
                yield future.result()
            running |= {pool.submit(function, x)
                        for x in islice(waiting, len(done))}
