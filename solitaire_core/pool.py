"""Spreading chunks of deals over threads or a Dask cluster, in order and in bounded memory."""

import math
import os
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from solitaire_core.deals import Deals
from solitaire_core.errors import InputError, whole_number

LOCAL_CHUNK_SECONDS = 0.05  # short, so that Ctrl-C is answered at once
CLUSTER_CHUNK_SECONDS = 0.5  # long beside a task's cost in the scheduler
CONNECT_SECONDS = 4


def progress_bar(total: int, unit: str, title: str = "", shown: bool = True, initial: int = 0) -> Any:
    """A bar on standard error, or a widget in Jupyter. It appears only once work has taken a second."""
    with warnings.catch_warnings(action="ignore"):  # without ipywidgets, the text bar serves
        from tqdm.auto import tqdm

    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    return tqdm(
        total=total,
        initial=initial,
        unit=f" {unit}",
        desc=title,
        unit_scale=total > 100_000,
        delay=1 if watched else 5,
        mininterval=0.1 if watched else 10,
        leave=False,
        disable=not shown or bool(os.environ.get("SOLITAIRE_NO_PROGRESS")),
    )


@dataclass(frozen=True)
class Pool:
    executor: Executor
    size: int
    chunk_seconds: float

    def over(
        self, task: Callable[[Deals], Any], deals: Deals, seconds_a_deal: float, progress: str | None = None
    ) -> Iterator[tuple[Deals, Any]]:
        """Each part of the deals with the task's result for it. `progress` titles a bar."""
        size = min(math.ceil(self.chunk_seconds / seconds_a_deal), math.ceil(deals.count / self.size))
        parts = (deals.part(start, start + size) for start in range(0, deals.count, size))
        pending: deque[tuple[Deals, Future[Any]]] = deque()
        with ExitStack() as stack:
            stack.callback(lambda: [future.cancel() for _, future in pending])
            bar = None if progress is None else stack.enter_context(progress_bar(deals.count, "deals", progress))
            while True:
                while len(pending) < 8 * self.size and (part := next(parts, None)):
                    pending.append((part, self.executor.submit(task, part)))
                if not pending:
                    return
                part, future = pending.popleft()
                yield part, future.result()
                if bar is not None:
                    bar.update(part.count)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask. Install the extra, in the checkout: pip install '.[dask]'") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r} ({error}). Check the address, and that it is running."
        ) from None


def _cluster(client: Any) -> Pool:
    if not hasattr(client, "get_executor"):
        raise InputError(f"The scheduler must be an address or a dask.distributed.Client, not {client!r}.")
    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except OSError:
        raise InputError("The Dask scheduler has no workers. Start one with `dask worker ADDRESS`.") from None
    return Pool(client.get_executor(pure=False), sum(client.nthreads().values()), CLUSTER_CHUNK_SECONDS)


@contextmanager
def open_pool(workers: int | Pool | None = None, scheduler: Any = None) -> Iterator[Pool]:
    """Threads (one a core by default), or the cluster behind an address or a Dask client."""
    if isinstance(workers, Pool):
        yield workers
    elif isinstance(scheduler, str):
        with _connect(scheduler) as client:
            yield _cluster(client)
    elif scheduler is not None:
        yield _cluster(scheduler)
    else:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        size = cores if workers is None else whole_number("The number of workers", workers, 1, 999)
        executor = ThreadPoolExecutor(size)
        try:
            yield Pool(executor, size, LOCAL_CHUNK_SECONDS)
        finally:
            executor.shutdown(wait=False, cancel_futures=True)
