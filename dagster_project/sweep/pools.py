"""Where cells run: on processes of this machine, or on the workers of a Dask scheduler."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

from dagster_project.sweep.worker import Order, compute_cell
from models.errors import InputError
from models.frames import Frames

SECONDS_TO_CONNECT = 30


@dataclass(frozen=True)
class Pool:
    submit: Callable[[Order], Future[Frames]]
    size: Callable[[], int]

    def carry_out(self, orders: Iterable[Order]) -> Iterator[tuple[Order, Future[Frames]]]:
        """Each order as it ends. Few are out at a time, since each carries its data."""
        waiting = iter(orders)
        running: dict[Future[Frames], Order] = {}
        while True:
            for order in islice(waiting, max(self.size() + 1 - len(running), 0)):
                running[self.submit(order)] = order
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future


@contextmanager
def local_pool(workers: int | None) -> Iterator[Pool]:
    size = (
        workers or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1
    )

    def start() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _end_with_the_writer)

    executor = start()

    def submit(order: Order) -> Future[Frames]:
        nonlocal executor
        try:
            return executor.submit(compute_cell, order)
        except BrokenExecutor:  # a worker was killed, and the cells that were out have failed
            executor = start()
            return executor.submit(compute_cell, order)

    try:
        yield Pool(submit, lambda: size)
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    """The scheduler gives a dead worker's cell to another."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install the extra: counterplay[dask]") from error
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler: cannot reach a Dask scheduler at {address}: {error}") from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Sending large graph"
        )  # data that was scattered dies with its worker
        try:
            client.wait_for_workers(1, SECONDS_TO_CONNECT)
        except TimeoutError as error:
            raise InputError(
                f"--scheduler: {address} has no worker. Start one with `dask worker`."
            ) from error
        executor = client.get_executor(pure=False)
        yield Pool(
            lambda order: executor.submit(compute_cell, order), lambda: sum(client.nthreads().values())
        )


def _end_with_the_writer() -> None:
    def watch() -> None:
        if writer := multiprocessing.parent_process():
            writer.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
