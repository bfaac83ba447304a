"""A what-if, and the process that keeps the people and models in memory between them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from counterplay.api.child import Child
from counterplay.api.handover import HANDED_OVER

if TYPE_CHECKING:
    import polars


class Sandboxes:
    """Starts the process when it is first needed, and again after an interrupt."""

    def __init__(self, home: Path, trust_code: bool, files: Mapping[Path, bytes]) -> None:
        """`files` are the frames and models that the run was handed, by their place in its folder."""
        self._home, self._trust_code, self._files = home, trust_code, files
        self._child: Child | None = None
        self._lock = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Sandboxes, (self._home, self._trust_code, self._files)

    def ask(self, setting: str, changes: Mapping[str, Any], sql: str | None = None) -> bytes:
        """Give a query's answer as Parquet. Without a query, only try the changes."""
        with self._lock:
            if not (self._child and self._child.is_alive):
                self._child = self._start()
            file = self._child.ask(
                "what_if",
                home=self._home,
                setting=setting,
                trust_code=self._trust_code,
                files=[self._home / HANDED_OVER, self._child.folder / HANDED_OVER],
                changes=changes,
                sql=sql,
            )
            return Path(file).read_bytes() if file else b""

    def _start(self) -> Child:
        (folder := (child := Child()).folder / HANDED_OVER).mkdir(parents=True)
        for place, content in self._files.items():
            (folder / place).parent.mkdir(exist_ok=True)
            (folder / place).write_bytes(content)
        return child


@dataclass(frozen=True)
class WhatIf:
    """One setting under other assumptions. It has the warehouse's views, each computed when it is read."""

    setting: str
    changes: Mapping[str, Any]
    _sandboxes: Sandboxes = field(repr=False)

    @property
    def verdicts(self) -> "polars.DataFrame":
        return self.sql("from verdicts")

    def sql(self, query: str) -> "polars.DataFrame":
        """Run one query that reads."""
        import polars

        return polars.read_parquet(self._sandboxes.ask(self.setting, self.changes, query))
