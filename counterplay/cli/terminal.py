"""Draws progress on standard error: live bars on a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress as bars
from rich.console import Console
from rich.filesize import decimal

from models.progress import Progress, Task
from warehouse.formats import printable

SECONDS_BETWEEN_LINES = 20


class TerminalProgress(Progress):
    def __init__(self) -> None:
        super().__init__()
        self.console = Console(file=sys.stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)
        self.bars = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(bar_width=20),
            bars.TaskProgressColumn(),
            bars.TextColumn("{task.fields[note]}", markup=False),
            bars.TimeRemainingColumn(compact=True),
            console=self.console,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not self.console.is_terminal,
        )

    def announce(self, message: str) -> None:
        if message not in self.notices:
            self.console.print(f"Warning: {printable(message)}")
        super().announce(message)

    def tell(self, message: str) -> None:
        self.console.print(printable(message))

    @contextmanager
    def task(self, description: str, total: int | None = None, is_in_bytes: bool = False) -> Iterator[Task]:
        task = _Bar(self, printable(description), total, decimal if is_in_bytes else "{:,}".format)
        if not self.console.is_terminal:
            self.console.print(f"{task.description} ...")
        self.bars.start()
        try:
            yield task
        finally:
            self.bars.remove_task(task.id)
            if self.console.is_terminal:
                self.console.print(
                    f"  {task.description} ({time.monotonic() - task.started:.1f} s)", style="dim"
                )
                if not self.bars.tasks:
                    self.bars.stop()


class _Bar(Task):
    def __init__(
        self, screen: TerminalProgress, description: str, total: int | None, in_words: Callable[[int], str]
    ) -> None:
        self.description = description
        self.id = screen.bars.add_task(description, total=total, note="")
        self.started = self._last_time = time.monotonic()
        self._screen, self._total, self._in_words = screen, total, in_words
        self._done, self._last_line = 0, ""

    def advance(self, amount: int = 1, note: str = "") -> None:
        self._done += amount
        screen = self._screen
        screen.bars.update(self.id, completed=self._done, note=note)
        if screen.console.is_terminal or time.monotonic() - self._last_time <= SECONDS_BETWEEN_LINES:
            return
        done = " of ".join(self._in_words(it) for it in (self._done, self._total) if it is not None)
        if (line := ", ".join(filter(None, [done, note]))) != self._last_line:
            self._last_time, self._last_line = time.monotonic(), line
            seconds = screen.bars.tasks[screen.bars.task_ids.index(self.id)].time_remaining
            screen.console.print(f"  {line}" + (f", {timedelta(seconds=seconds)} left" if seconds else ""))
