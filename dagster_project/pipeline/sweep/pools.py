"""Where cells run: on processes of this machine, or on the workers of a Dask scheduler."""

import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

from dagster_project.pipeline.processes import cores, start_processes
from dagster_project.pipeline.sweep.worker import Order, compute_cell
from models.errors import InputError, RunError
from models.frames import Frames

SECONDS_TO_CONNECT = 30

Ended = Iterator[tuple[Order, Future[Frames]]]


@dataclass(frozen=True)
class Pool:
    submit: Callable[[Order], Future[Frames]]
    size: Callable[[], int]
    addresses: Collection[str] = ()
    """Of the workers that are reached over a network."""

    def carry_out(self, orders: Iterable[Order]) -> Ended:
        """Yield each order as it ends. A process that dies fails all that are out, so those go again."""
        again = []
        for order, future in self._few_at_a_time(iter(orders)):
            if not future.cancelled() and isinstance(future.exception(), BrokenExecutor):
                again.append(order)
            else:
                yield order, future
        for order in again:
            yield from self._few_at_a_time(iter([order]))

    def _few_at_a_time(self, waiting: Iterator[Order]) -> Ended:
        """Hand out a few orders at a time, since each holds its data in memory."""
        running: dict[Future[Frames], Order] = {}
        while True:
            for order in islice(waiting, max(self.size() + 1 - len(running), 0)):
                running[self.submit(order)] = order
            if not running:
                return
            for future in wait(running, SECONDS_TO_CONNECT, FIRST_COMPLETED).done:
                yield running.pop(future), future


@contextmanager
def local_pool(workers: int | None) -> Iterator[Pool]:
    size = workers or cores()
    executor = start_processes(size)

    def submit(order: Order) -> Future[Frames]:
        nonlocal executor
        try:
            return executor.submit(compute_cell, order)
        except BrokenExecutor:  # a worker was killed, and the cells that were out have failed
            executor = start_processes(size)
            return executor.submit(compute_cell, order)

    try:
        yield Pool(submit, lambda: size)
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    """Connect to a Dask scheduler, which gives a dead worker's cell to another."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A scheduler needs Dask. Install the extra: counterplay[dask]") from error
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client, warnings.catch_warnings():
        # Dask advises scattering large data, but what is scattered dies with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")

        def size() -> int:
            try:
                client.wait_for_workers(1, SECONDS_TO_CONNECT)
                return sum(client.nthreads().values())
            except Exception as error:  # a scheduler that is gone shows in several ways
                raise RunError(
                    f"{address} has no worker, or is gone. Finished cells are kept, and the next sweep "
                    "does the rest."
                ) from error

        size()
        executor = client.get_executor(pure=False)
        yield Pool(lambda order: executor.submit(compute_cell, order), size, list(client.nthreads()))
