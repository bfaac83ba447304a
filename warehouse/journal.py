"""The journal: a SQLite file of what cannot be rebuilt. Here are its format, replies, charges and batches."""

import json
import sqlite3
from collections.abc import Collection
from dataclasses import asdict, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from models.advisors.calls import Batch, Reply, Request
from models.errors import InputError
from warehouse.connections import refuse_newer

MIGRATIONS = (
    """
    create table runs (
        run_id text primary key, started_at text not null, ended_at text, outcome text,
        triggered_by text not null, study text not null, versions text not null
    );
    create table replies (
        key text primary key, run_id text not null, received_at text not null,
        endpoint text not null, model text not null, messages text not null, parameters text not null,
        repeat integer not null, epoch integer not null,
        content text, refusal text, finish_reason text, served_model text,
        input_tokens integer, cached_tokens integer, cache_write_tokens integer,
        output_tokens integer, reasoning_tokens integer, cost_usd real, adjustments text
    );
    create table charges (
        charge integer primary key, run_id text not null, usd real not null, is_settled integer not null
    );
    create table batches (
        file_id text not null, batch_id text, run_id text not null, submitted_at text not null, outcome text,
        endpoint text not null, model text not null, requests text not null,
        adjustments text, price text, charge integer,
        primary key (endpoint, file_id)
    );
    create table dialects (subject text primary key, run_id text not null, adjustments text);
    create table check_results (
        run_id text not null, setting text, responder text,
        check_name text not null, passed integer not null, severity text not null, observed text not null,
        failing_rows text
    );
    create table snapshots (
        run_id text not null, setting text not null, data_origin text not null,
        data_fingerprint text not null,
        metrics text not null, distributions text not null, drift_checks text not null,
        primary key (run_id, setting)
    );
    """,
)
"""The format version is the number of these that a file has had. A released one is never edited."""

REPLY_COLUMNS = ", ".join(field.name for field in fields(Reply))


class Journal:
    """One run's handle on the journal. Every write is committed before it returns."""

    def __init__(self, path: Path, run_id: str | None = None) -> None:
        self.run_id = run_id or str(uuid4())
        try:
            self.connection = sqlite3.connect(path, timeout=30, isolation_level=None)
            self._migrate(path)
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{path}: cannot be opened ({error}). It holds the replies that were paid for, "
                "so restore it from a backup, or move it away to begin a new one."
            ) from error

    def close(self) -> None:
        self.connection.close()

    def replies(self, keys: Collection[str]) -> dict[str, Reply]:
        query = f"select key, {REPLY_COLUMNS} from replies where key in (select value from json_each(?))"
        return {key: Reply(*row) for key, *row in self.connection.execute(query, [json.dumps(list(keys))])}

    def keep(self, request: Request, reply: Reply) -> None:
        asked = {
            "key": request.key,
            "received_at": now(),
            "endpoint": request.endpoint,
            "model": request.model,
            "messages": json.dumps(request.messages),
            "parameters": json.dumps(request.parameters),
            "repeat": request.repeat,
            "epoch": request.epoch,
        }
        self.insert("replies", asked | vars(reply), "on conflict do nothing")

    def book(self, usd: float) -> int:
        return self.insert("charges", {"usd": usd, "is_settled": False})

    def settle(self, charge: int, usd: float) -> float:
        [(before,)] = self.connection.execute("select usd from charges where charge = ?", [charge])
        self.connection.execute(
            "update charges set usd = ?, is_settled = true where charge = ?", [usd, charge]
        )
        return float(before)

    def total_charged(self) -> float:
        [(total,)] = self.connection.execute("select total(usd) from charges")
        return float(total)

    def open_batches(self, endpoint: str, model: str) -> list[Batch]:
        rows = self.connection.execute(
            "select file_id, requests, adjustments, price, charge, batch_id from batches "
            "where endpoint = ? and model = ? and outcome is null order by submitted_at",
            [endpoint, model],
        )
        return [Batch(file_id, list(map(_request, json.loads(text))), *rest) for file_id, text, *rest in rows]

    def models_with_open_batches(self) -> set[tuple[str, str]]:
        """Each one's endpoint and model."""
        return set(self.connection.execute("select endpoint, model from batches where outcome is null"))

    def keep_batch(self, batch: Batch) -> None:
        first = batch.requests[0]
        row = vars(batch) | {"endpoint": first.endpoint, "model": first.model, "submitted_at": now()}
        row["requests"] = json.dumps(list(map(asdict, batch.requests)))
        self.insert("batches", row, "on conflict (endpoint, file_id) do update set batch_id = :batch_id")

    def close_batch(self, batch: Batch, outcome: str) -> None:
        self.connection.execute(
            "update batches set outcome = ?, batch_id = ?, requests = '[]' "
            "where endpoint = ? and file_id = ?",
            [outcome, batch.batch_id, batch.requests[0].endpoint, batch.file_id],
        )

    def adjustments(self, subject: str) -> str | None:
        rows = self.connection.execute("select adjustments from dialects where subject = ?", [subject])
        return next((adjustments for (adjustments,) in rows.fetchall()), None)

    def keep_adjustments(self, subject: str, adjustments: str | None) -> None:
        row = {"subject": subject, "adjustments": adjustments}
        self.insert("dialects", row, "on conflict (subject) do update set adjustments = :adjustments")

    def insert(self, table: str, row: dict[str, Any], on_conflict: str = "") -> int:
        row = row | {"run_id": self.run_id}
        places = ", ".join(f":{name}" for name in row)
        statement = f"insert into {table} ({', '.join(row)}) values ({places}) {on_conflict}"
        return self.connection.execute(statement, row).lastrowid or 0

    def _migrate(self, path: Path) -> None:
        (version,) = self.connection.execute("pragma user_version").fetchone()
        refuse_newer(path, version, len(MIGRATIONS))
        # With a write-ahead log, readers never hold up a reply, and a commit survives a kill without a sync.
        self.connection.executescript("pragma journal_mode = wal; pragma synchronous = normal;")
        for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
            self.connection.executescript(f"begin; {script} pragma user_version = {number}; commit;")


def _request(stored: dict[str, Any]) -> Request:
    return Request(**stored | {"features": tuple(stored["features"])})


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
