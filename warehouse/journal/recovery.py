"""Sets the journal against what the published warehouse remembers, so that a lost one costs no surprise."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from models.advisors.prices import dollars
from warehouse.home import Home
from warehouse.journal.database import Journal, damaged
from warehouse.reader import reading

SQLITE_HEADER_BYTES = 100
"""SQLite takes a file that is cut to nothing for a new database."""

SERVED_CALLS = "llm_calls join advisors using (setting, responder) where endpoint not in ('embedded', 'file')"
PAYMENTS = f"""
with paid as (
    select distinct request_key, cost_usd from {SERVED_CALLS}
    and status not in ('failed', 'not_sent') and cost_usd is distinct from 0
)
select
    (select arg_max(run_id, run_number) from published_runs),
    count(*),
    greatest(sum(cost_usd), (select max(value::double) from internal.state where name = 'booked_usd'), 0)
from paid
"""


@dataclass(frozen=True)
class Payments:
    """What the published warehouse knows was paid for."""

    run_id: str | None = None
    replies: int = 0
    usd: float = 0.0

    def __bool__(self) -> bool:
        return bool(self.replies or self.usd)

    def __str__(self) -> str:
        return f"the warehouse knows of {self.replies:,} paid replies and {dollars(self.usd)} of spending"


def published_payments(home: Home) -> Payments:
    if not home.published.exists():
        return Payments()
    with reading(home) as reader:
        return Payments(*reader.query(PAYMENTS).rows[0])


def open_journal(home: Home, run_id: str | None = None) -> Journal:
    """Open the home's journal. One that was cut to nothing is refused if it held paid replies."""
    is_cut = home.journal.exists() and home.journal.stat().st_size < SQLITE_HEADER_BYTES
    if is_cut and (payments := published_payments(home)):
        raise damaged(home.journal, f"it is empty, and {payments}")
    return Journal(home.journal, run_id)


@contextmanager
def reading_journal(home: Home) -> Iterator[Journal]:
    """Open the journal, or in a read-only home a copy, since SQLite writes beside a file that it reads."""
    if not home.is_read_only and os.access(home.journal, os.W_OK):
        with closing(open_journal(home)) as journal:
            yield journal
        return
    with TemporaryDirectory() as folder:
        for file in home.folder.iterdir():
            if file.name in (home.journal.name, f"{home.journal.name}-wal"):
                shutil.copyfile(file, Path(folder, file.name))
        with closing(Journal(Path(folder, home.journal.name))) as journal:
            yield journal


def book_lost_payments(journal: Journal, payments: Payments) -> bool:
    """Say whether the journal was deleted, or is an older copy. If so, book the spending that it lacks."""

    def knows_the_run(table: str) -> bool:
        query = f"select 1 from {table} where run_id = ? limit 1"
        return bool(journal.connection.execute(query, [payments.run_id]).fetchall())

    if not payments or knows_the_run("runs"):
        return False
    if not knows_the_run("charges"):
        lacking = max(payments.usd - journal.total_charged(), 0)
        journal.insert("charges", {"run_id": payments.run_id, "usd": lacking, "is_settled": True})
    return True
