"""Dagster's SQLite event log, with its connections kept open."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Self

import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage  # the name that `dagster.yaml` documents

SECONDS_TO_WAIT = 30

Connecting = AbstractContextManager[sqlalchemy.Connection]


class OpenEventLog(SqliteEventLogStorage):
    """The original opens its files anew for each of a thousand writes, which takes a tenth of a run."""

    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls(inst_data=inst_data, **config_value)

    def run_connection(self, run_id: str | None = None) -> Connecting:
        original = super().run_connection
        return self._kept_open(str(run_id), lambda: original(run_id))

    def index_connection(self) -> Connecting:
        return self._kept_open("index", super().index_connection)

    def dispose(self) -> None:
        for engine in self._engines.values():
            engine.dispose()
        super().dispose()

    @contextmanager
    def _kept_open(self, shard: str, original: Callable[[], Connecting]) -> Iterator[sqlalchemy.Connection]:
        if shard not in self._engines:
            with original() as first:  # this makes the file's tables
                engine = sqlalchemy.create_engine(first.engine.url, connect_args={"timeout": SECONDS_TO_WAIT})
            sqlalchemy.event.listen(
                engine, "connect", lambda it, _: it.execute("pragma synchronous = normal")
            )
            self._engines[shard] = engine
        with self._engines[shard].begin() as connection:
            yield connection
