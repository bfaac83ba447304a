"""Opens the journal, and stores replies, charges and batches in it."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from models.advisors.calls import SERVER_FAILURES, Batch, Failures, Reply, Request, ServerHabits
from models.advisors.reply_store import Questions
from models.errors import InputError
from models.redaction import without_secrets
from warehouse.journal.migrations import migrate

REPLY_COLUMNS = ", ".join(field.name for field in fields(Reply))
KEY_IS_LISTED = "key in (select value from json_each(?))"
IS_ANSWER = f"coalesce(finish_reason, '') not in {SERVER_FAILURES!r}"
"""A server's failure is no answer, and its request is asked again."""


class Journal:
    """One run's handle on the journal. Every write is committed before it returns."""

    def __init__(self, path: Path, run_id: str | None = None) -> None:
        self.run_id = run_id or str(uuid4())
        try:
            self.connection = sqlite3.connect(path, timeout=30, isolation_level=None)
            [(health,)] = self.connection.execute("pragma quick_check(1)")
            if health != "ok":
                raise damaged(path, health.splitlines()[-1])
            migrate(self.connection, path)
        except sqlite3.OperationalError:
            raise  # the disk is full or read-only, and the file may well be sound
        except sqlite3.DatabaseError as error:
            raise damaged(path, str(error)) from error

    def close(self) -> None:
        self.connection.close()

    def replies(self, keys: Collection[str]) -> dict[str, Reply]:
        query = f"select key, {REPLY_COLUMNS} from replies where {KEY_IS_LISTED} and {IS_ANSWER}"
        return {key: Reply(*row) for key, *row in self.connection.execute(query, [_json(keys)])}

    def keep(self, request: Request, reply: Reply) -> None:
        asked = {
            "key": request.key,
            "received_at": now(),
            "endpoint": request.endpoint,
            "model": request.model,
            "messages": json.dumps(request.messages),
            "parameters": json.dumps(without_secrets(request.parameters)),
            "repeat": request.repeat,
            "epoch": request.epoch,
        }
        renewed = ", ".join(f"{name} = :{name}" for name in ("run_id", "received_at", *vars(reply)))
        self.insert(
            "replies", asked | vars(reply), f"on conflict do update set {renewed} where not {IS_ANSWER}"
        )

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
            "select file_id, requests, adjustments, price, charge, submitted_at, batch_id from batches "
            "where endpoint = ? and model = ? and outcome is null order by submitted_at",
            [endpoint, model],
        )
        return [Batch(file_id, list(map(_request, json.loads(text))), *rest) for file_id, text, *rest in rows]

    def models_with_open_batches(self) -> set[tuple[str, str]]:
        """Give each one's endpoint and model."""
        return set(self.connection.execute("select endpoint, model from batches where outcome is null"))

    def keep_batch(self, batch: Batch) -> None:
        first = batch.requests[0]
        requests = [vars(each) | {"parameters": without_secrets(each.parameters)} for each in batch.requests]
        row = vars(batch) | {
            "endpoint": first.endpoint,
            "model": first.model,
            "requests": json.dumps(requests),
        }
        with self._transaction():
            self.insert("batches", row, "on conflict (endpoint, file_id) do update set batch_id = :batch_id")
            keys = _json([request.key for request in batch.requests])
            self.connection.execute(f"delete from batch_queue where {KEY_IS_LISTED}", [keys])

    def close_batch(self, batch: Batch, outcome: str) -> None:
        self.connection.execute(
            "update batches set outcome = ?, batch_id = ?, requests = '[]' "
            "where endpoint = ? and file_id = ?",
            [outcome, batch.batch_id, batch.requests[0].endpoint, batch.file_id],
        )

    def queued(self, keys: Collection[str]) -> dict[str, int]:
        query = f"select key, most_tokens from batch_queue where {KEY_IS_LISTED}"
        return dict(self.connection.execute(query, [_json(keys)]).fetchall())

    def queue(self, keys: Collection[str], most_tokens: int) -> None:
        self.connection.execute(
            "replace into batch_queue select value, ?, ? from json_each(?)",
            [self.run_id, most_tokens, _json(keys)],
        )

    def habits(self, subject: str) -> ServerHabits | None:
        rows = self.connection.execute("select habits from servers where subject = ?", [subject]).fetchall()
        return ServerHabits(**json.loads(rows[0][0])) if rows else None

    def keep_habits(self, subject: str, habits: ServerHabits) -> None:
        row = {"subject": subject, "habits": json.dumps(vars(habits))}
        self.insert("servers", row, "on conflict do update set habits = :habits")

    def failures(self, responder: str) -> Failures:
        rows = self.connection.execute("select failures from failures where responder = ?", [responder])
        return next((Failures(**json.loads(stored)) for (stored,) in rows.fetchall()), Failures())

    def keep_failures(self, responder: str, failures: Failures) -> None:
        row = {"responder": responder, "failures": json.dumps(vars(failures))}
        self.insert("failures", row, "on conflict do update set run_id = :run_id, failures = :failures")

    def last_questions(self, responder: str, setting: str) -> Questions | None:
        query = "select keys, study from questions left join runs using (run_id) "
        query += "where responder = ? and setting = ?"
        for keys, study in self.connection.execute(query, [responder, setting]).fetchall():
            columns = "key, endpoint, model, messages, parameters, repeat, epoch"
            rows = self.connection.execute(f"select {columns} from replies where {KEY_IS_LISTED}", [keys])
            return Questions([_answered_request(*row) for row in rows], json.loads(study or "{}"))
        return None

    def keep_questions(self, responder: str, setting: str, keys: Collection[str]) -> None:
        row = {"responder": responder, "setting": setting, "keys": _json(keys)}
        self.insert("questions", row, "on conflict do update set run_id = :run_id, keys = :keys")

    def insert(self, table: str, row: dict[str, Any], on_conflict: str = "") -> int:
        """Add a row, which is this run's unless it names another, and give its number."""
        row = {"run_id": self.run_id} | row
        places = ", ".join(f":{name}" for name in row)
        statement = f"insert into {table} ({', '.join(row)}) values ({places}) {on_conflict}"
        return self.connection.execute(statement, row).lastrowid or 0

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self.connection:
            self.connection.execute("begin")
            yield


def damaged(path: Path, symptom: str) -> InputError:
    return InputError(
        f"{path}: is damaged ({symptom}). It holds the replies that were paid for, so copy it back from a "
        "backup. To begin a new one, and pay for those replies again, move it away."
    )


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def _json(keys: Collection[str]) -> str:
    return json.dumps(list(keys))


def _request(stored: dict[str, Any]) -> Request:
    return Request(
        **stored | {name: tuple(stored.get(name, ())) for name in ("features", "history", "switches")}
    )


def _answered_request(
    key: str, endpoint: str, model: str, messages: str, parameters: str, repeat: int, epoch: int
) -> Request:
    sent = json.loads(messages)
    system, user = sent[0]["content"] if sent[0]["role"] == "system" else None, sent[-1]["content"]
    return Request(endpoint, model, system, user, json.loads(parameters), repeat, (), epoch, key)
