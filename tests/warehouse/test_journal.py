import sqlite3
from contextlib import closing

import pytest

from models.advisors.calls import Reply, Request
from models.errors import InputError
from warehouse.journal import Journal


def test_a_reply_is_committed_as_it_is_kept(tmp_path):
    request, reply = (
        Request("e", "m", "s", "u", {}, 1, ()),
        Reply("'); drop table replies; --\0", cost_usd=0.5),
    )
    with closing(Journal(tmp_path / "journal")) as writer, closing(Journal(tmp_path / "journal")) as reader:
        writer.keep(request, reply)
        assert reader.replies([request.key, "another"]) == {request.key: reply}


def test_a_newer_journal_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "journal")) as connection:
        connection.execute("pragma user_version = 99")
    before = path.read_bytes()
    with pytest.raises(InputError, match="written by a newer Counterplay"):
        Journal(path)
    assert path.read_bytes() == before


def test_a_damaged_journal_is_refused_untouched(tmp_path):
    (path := tmp_path / "journal").write_text("not a database" * 99)
    with pytest.raises(InputError, match="restore it from a backup"):
        Journal(path)
    assert path.read_text() == "not a database" * 99
