import json
import sqlite3
from contextlib import closing

import pytest

from models.advisors.calls import Reply, Request
from models.errors import InputError
from warehouse.journal.database import Journal
from warehouse.journal.migrations import MIGRATIONS


def test_a_reply_is_committed_as_it_is_kept(tmp_path):
    request, reply = (
        Request("e", "m", "s", "u", {}, 1, ()),
        Reply("'); drop table replies; --\0", cost_usd=0.5),
    )
    with closing(Journal(tmp_path / "journal")) as writer, closing(Journal(tmp_path / "journal")) as reader:
        writer.keep(request, reply)
        assert reader.replies([request.key, "another"]) == {request.key: reply}


def test_a_journal_of_format_1_keeps_its_replies_and_loses_the_key_that_it_stored(tmp_path):
    parameters = {"temperature": 0.0, "api_key": "a-secret-of-some-length"}
    request = Request("e", "m", "s", "u", parameters, 1, ())
    study = {"advisors": {"a": {"extra": {"api_key": parameters["api_key"]}}}}
    with closing(sqlite3.connect(path := tmp_path / "journal")) as old:
        old.executescript(f"{MIGRATIONS[0]} pragma user_version = 1;")
        old.execute(
            "insert into replies (key, run_id, received_at, endpoint, model, messages, parameters, repeat, "
            "epoch, content) values (?, 'r', 't', 'e', 'm', '[]', ?, 1, 0, 'advice')",
            [request.key, json.dumps(parameters)],
        )
        old.execute(
            "insert into runs values ('r', 't', 't', 'published', 'ui', ?, '{}')", [json.dumps(study)]
        )
        old.commit()
    assert b"a-secret" in path.read_bytes()
    with closing(Journal(path)) as journal:
        assert journal.replies([request.key]) == {request.key: Reply("advice")}
    assert not any(b"a-secret" in file.read_bytes() for file in tmp_path.glob("journal*"))


def test_a_newer_journal_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "journal")) as connection:
        connection.execute("pragma user_version = 99")
    before = path.read_bytes()
    with pytest.raises(InputError, match="written by a newer Counterplay"):
        Journal(path)
    assert path.read_bytes() == before


def test_a_damaged_journal_is_refused_untouched(tmp_path):
    (path := tmp_path / "journal").write_text("not a database" * 99)
    with pytest.raises(InputError, match="copy it back from a backup"):
        Journal(path)
    assert path.read_text() == "not a database" * 99
