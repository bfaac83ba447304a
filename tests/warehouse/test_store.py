from pathlib import Path

import duckdb
import polars as pl
import pytest

from models.errors import InputError
from tests.support.running import query
from warehouse.home import Home
from warehouse.publishing import publish
from warehouse.querying import reading
from warehouse.store import Step, Store
from warehouse.tables import AGENT_VALUES, SOURCES

FIRST, SECOND = Step("first", (), (SOURCES,)), Step("second", (SOURCES,), (AGENT_VALUES,))
VALUES = {"agent_values": pl.DataFrame({"agent_id": "a", "feature": "x", "value": 1.0})}


def sources(*names):
    return {"sources": pl.DataFrame({"location": names, "sha256": "0"})}


@pytest.fixture
def home():
    home = Home(Path("it's results"))
    home.private.mkdir(parents=True)
    return home


@pytest.fixture
def store(home):
    store = Store(home.working, "layout")
    for setting in ("s", "o'ther"):
        store.write(FIRST, setting, "p", sources("a", "b"))
        store.write(SECOND, setting, "p", VALUES)
    store.record_view_checks(pl.DataFrame(), passed=True)
    yield store
    store.close()


def locations(store, setting):
    return store.read([SOURCES], setting)["sources"]["location"].to_list()


def test_a_step_is_current_until_its_parameters_or_the_content_of_its_inputs_change(store):
    assert not store.is_current(SECOND, "s", "other parameters")
    store.write(FIRST, "s", "rewritten", sources("b", "a"))
    assert store.is_current(SECOND, "s", "p")
    store.write(FIRST, "s", "p", sources("a", "c"))
    assert not store.is_current(SECOND, "s", "p")
    assert store.is_current(SECOND, "o'ther", "p")


def test_a_failed_write_changes_nothing(store):
    with pytest.raises(duckdb.ConstraintException):
        store.write(FIRST, "s", "new", sources("c", None))
    assert locations(store, "s") == ["a", "b"]
    assert store.is_current(FIRST, "s", "p")


def test_only_tables_that_line_up_and_were_tested_may_be_published(store):
    assert store.obstacles([FIRST, SECOND]) == []
    store.write(FIRST, "s", "p", sources("c"))
    untested = "the dbt tests have not passed on these tables"
    assert store.obstacles([FIRST, SECOND]) == ["s: second is missing or older than its inputs", untested]
    store.write(SECOND, "s", "p", VALUES)
    store.record_view_checks(pl.DataFrame(), passed=False)
    assert store.obstacles([FIRST, SECOND]) == [untested]


def test_a_setting_that_a_failed_run_left_half_done_goes_back_to_what_is_published(home, store):
    publish(home)
    for setting in ("s", "o'ther", "never published"):
        store.write(FIRST, setting, "p", sources("c"))
    store.restore(home.published, selected=["s"])
    assert [locations(store, name) for name in ("s", "o'ther", "never published")] == [["c"], ["a", "b"], []]


def test_a_damaged_cache_is_rebuilt_from_what_is_published(home, store):
    publish(home)
    store.close()
    home.working.write_bytes(b"rubbish" * 9999)
    store = Store(home.working, "layout")
    store.restore(home.published, selected=["s"])
    assert locations(store, "o'ther") == ["a", "b"]
    assert store.is_current(SECOND, "s", "p")


def test_an_analysts_connection_neither_blocks_publishing_nor_leaks_into_it(home, store):
    publish(home)
    with duckdb.connect(home.published) as analyst:
        analyst.execute("pragma disable_checkpoint_on_shutdown; delete from sources")
        store.restore(home.published, selected=[])
        publish(home)
    assert query(home.published, "from sources").height == 4


def test_a_newer_warehouse_is_refused(home, store):
    publish(home)
    with duckdb.connect(home.published) as connection:
        connection.execute("update internal.state set value = '99' where name = 'format_version'")
    with pytest.raises(InputError, match=r"written by a newer Counterplay \(format 99"):
        store.restore(home.published, selected=[])


def test_another_programs_file_is_refused(home, store):
    duckdb.connect(home.published).close()
    with pytest.raises(InputError, match="not a readable Counterplay warehouse"):
        store.restore(home.published, selected=[])


def test_a_write_to_the_replaced_file_does_not_reach_the_new_ones_readers(home, store):
    publish(home)
    with duckdb.connect(home.published) as analyst:
        publish(home)
        analyst.execute("pragma disable_checkpoint_on_shutdown; delete from sources")
    with reading(home) as reader:
        assert len(reader.query("from sources").rows) == 4


def test_a_file_with_other_tables_is_rebuilt_and_none_of_its_settings_is_lost(store, home):
    publish(home)
    with duckdb.connect(home.published) as connection:
        connection.execute("drop table audit_scores; delete from internal.state where name = 'tables'")
    fresh = Store(home.private / "fresh.duckdb", "layout")
    with pytest.raises(InputError, match=r"o'ther.* cannot be carried over"):
        fresh.restore(home.published, ["s"])
    fresh.restore(home.published, ["s", "o'ther"])
    assert not fresh.is_current(FIRST, "s", "p")
