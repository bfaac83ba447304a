"""Lets the calls in flight finish after Ctrl-C, since they are paid for."""

import asyncio
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def draining_on_interrupt(stop: Callable[[], None]) -> Iterator[None]:
    """Call `stop` in the running loop at the first Ctrl-C. A second one interrupts at once."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    loop = asyncio.get_running_loop()

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        print("\nWaiting for the calls in flight. Press Ctrl-C again to drop them.", file=sys.stderr)
        loop.call_soon_threadsafe(stop)

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
