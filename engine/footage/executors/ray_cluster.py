"""Tasks on a Ray cluster. Every node needs Watchbook installed, and the footage at the same path."""

import socket
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from engine.base.extras import install_command
from engine.footage.executors.base import ATTEMPTS, R, T, give_up
from events.errors import WatchbookError


class RayExecutor:
    remote = True

    def __init__(self, address: str, workers: int | None) -> None:
        try:
            import ray
        except ImportError:
            raise WatchbookError(
                f"A cluster needs the ray extra. Add it with `{install_command('ray')}`."
            ) from None
        self._ray, self._workers = ray, workers
        try:
            # Ray itself would try a wrong address for many minutes, and say nothing.
            if (parts := urlsplit(address if "//" in address else f"//{address}")).port:
                socket.create_connection((parts.hostname, parts.port), timeout=10).close()
            ray.init(address=address, log_to_driver=False, logging_level="ERROR")
        except (ImportError, OSError, RuntimeError, ValueError) as error:
            raise WatchbookError(
                f"Cannot join the Ray cluster at {address} ({error}). Check it with `ray status`."
            ) from None

    def cores_each(self, count: int) -> int:
        return 1

    def map(
        self,
        function: Callable[[T], R],
        items: Iterable[T],
        *,
        cpus: int = 1,
        on_crash: Callable[[T], R] | None = None,
    ) -> Iterator[R]:
        ray = self._ray
        # A task that asks for more cores than any node has would wait for ever.
        cpus = int(min(cpus, max(node["Resources"].get("CPU", 0) for node in ray.nodes()))) or 1
        task = ray.remote(num_cpus=cpus, max_retries=ATTEMPTS - 1)(_call)
        limit = self._workers or 2 * max(1, int(ray.cluster_resources().get("CPU", 1)) // cpus)
        waiting = iter(items)
        flying: deque[tuple[T, Any]] = deque()
        while True:
            flying.extend(
                (item, task.remote(function, item)) for item in islice(waiting, limit - len(flying))
            )
            if not flying:
                return
            item, reference = flying.popleft()
            try:
                result = ray.get(reference)
            except ray.exceptions.RayTaskError as error:
                raise error.cause from None
            except (ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError):
                result = give_up(item, on_crash)
            except ray.exceptions.RayError as error:
                raise WatchbookError(
                    f"The Ray cluster failed ({error}). Run this again to carry on."
                ) from None
            yield result

    def close(self) -> None:
        self._ray.shutdown()


def _call(function: Callable[[T], R], item: T) -> R:
    return function(item)
