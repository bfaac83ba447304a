"""How long work reports to whoever is watching."""

from collections.abc import Iterator
from contextlib import contextmanager


class Task:
    def advance(self, amount: int = 1, note: str = "") -> None:
        """Count `amount` more of the task's total as done."""


class Progress:
    """Keeps notices and shows nothing. A front end overrides `task`."""

    def __init__(self) -> None:
        self.notices: list[str] = []

    def notice(self, message: str) -> None:
        """Keep something that the user should read when the run ends."""
        if message not in self.notices:
            self.notices.append(message)

    def announce(self, message: str) -> None:
        """Say something at once, while the user can still stop the run, and again when it ends."""
        self.notice(message)

    def tell(self, message: str) -> None:
        """Say something at once that is no warning."""

    @contextmanager
    def task(self, description: str, total: int | None = None, is_in_bytes: bool = False) -> Iterator[Task]:
        yield Task()
