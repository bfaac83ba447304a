import sys
from pathlib import Path
from subprocess import PIPE, Popen
from types import SimpleNamespace

import duckdb
import polars as pl
import pytest

from models.errors import InputError, RunError
from tests.support.runs import publish_without_views, query
from warehouse import dbt_project, view_status
from warehouse.carry_over import carry_over
from warehouse.home import Home
from warehouse.publish import replace_published
from warehouse.reader import reading
from warehouse.store import Store
from warehouse.tables import AGENT_VALUES, SOURCES

FIRST = SimpleNamespace(name="first", reads=(), writes=(SOURCES,))
SECOND = SimpleNamespace(name="second", reads=(SOURCES,), writes=(AGENT_VALUES,))
VALUES = [{"agent_values": pl.DataFrame({"agent_id": "a", "feature": "x", "value": 1.0})}]


def sources(*names):
    return [{"sources": pl.DataFrame({"location": names, "sha256": "0"})}]


@pytest.fixture
def home():
    (home := Home(Path("it's results"))).create()
    return home


@pytest.fixture
def store(home):
    store = Store(home.working)
    for setting in ("s", "o'ther"):
        store.write(FIRST, setting, "p", sources("a", "b"))
    store.write(SECOND, "s", "p", VALUES)
    publish_without_views(home)
    yield store
    store.close()


def locations(store, setting):
    return store.read([SOURCES], setting)["sources"]["location"].to_list()


def spoil(path):
    """Overwrite the blocks of a table's rows, and leave the file's header and catalogue sound."""
    with duckdb.connect(path, read_only=True) as connection:
        blocks = connection.sql("select block_id from pragma_storage_info('sources') where block_id >= 0")
        [(block,), *_] = blocks.fetchall()
    with path.open("r+b") as file:
        file.seek(3 * 4096 + block * 262_144 + 100)
        file.write(b"rubbish")


def test_a_step_is_current_until_its_parameters_or_the_content_of_its_inputs_change(store):
    assert not store.is_current(SECOND, "s", "other parameters")
    store.write(FIRST, "s", "rewritten", sources("b", "a"))
    store.write(FIRST, "o'ther", "p", sources("c"))
    assert store.is_current(SECOND, "s", "p")
    store.write(FIRST, "s", "p", sources("a", "c"))
    assert not store.is_current(SECOND, "s", "p")


def test_a_failed_write_changes_nothing(store):
    with pytest.raises(duckdb.ConstraintException):
        store.write(FIRST, "s", "new", sources("c", None))
    assert locations(store, "s") == ["a", "b"]
    assert store.is_current(FIRST, "s", "p")


def test_only_tables_that_were_tested_as_they_are_may_be_published(home, store):
    store.write(FIRST, "s", "p", sources("c"))
    with pytest.raises(RunError, match="the views have not been built and tested since the tables"):
        replace_published(home, store)
    view_status.record(store, dbt_project.layout(), ["grain"])
    with pytest.raises(RunError, match="have not passed on the tables: 'grain'"):
        replace_published(home, store)


def test_a_setting_that_a_failed_run_left_half_done_goes_back_to_what_is_published(home, store):
    for setting in ("s", "o'ther", "never published"):
        store.write(FIRST, setting, "p", sources("c"))
    assert carry_over(home, store, selected=["s"]) == {}
    assert [locations(store, name) for name in ("s", "o'ther", "never published")] == [["c"], ["a", "b"], []]


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"rubbish" * 9999),
        lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
        spoil,
        lambda path: duckdb.connect(path).execute("update sources set location = 'forged'").close(),
        lambda path: duckdb.connect(path).execute("drop table agents").close(),
    ],
    ids=["replaced", "cut", "one block", "written to", "a table dropped"],
)
def test_a_damaged_working_file_is_rebuilt_from_what_is_published(home, store, damage):
    store.close()
    damage(home.working)
    store = Store(home.working)
    carry_over(home, store, selected=["s"])
    assert locations(store, "o'ther") == ["a", "b"]
    assert store.is_current(SECOND, "s", "p")


def test_a_sound_working_file_is_kept(home, store):
    store.write(FIRST, "unpublished", "p", sources("c"))
    store.close()
    assert Store(home.working).is_current(FIRST, "unpublished", "p")


def test_a_working_file_that_another_program_has_open_is_left_whole(home, store):
    store.write(FIRST, "unpublished", "p", sources("c"))
    store.close()
    hold = f"import duckdb; held = duckdb.connect({str(home.working)!r}, True); print(flush=True); input()"
    with Popen([sys.executable, "-c", hold], stdin=PIPE, stdout=PIPE) as other:
        other.stdout.readline()
        with pytest.raises(RunError, match="another program has it open"):
            Store(home.working)
        other.communicate(b"\n")
    assert Store(home.working).is_current(FIRST, "unpublished", "p")


def test_damage_inside_the_published_file_is_named_with_its_remedy(home, store):
    spoil(home.published)
    message = r"counterplay\.duckdb: is damaged.* move it away"
    with pytest.raises(InputError, match=message), reading(home) as reader:
        reader.query("from sources")
    store.remove(["s"])
    with pytest.raises(InputError, match=message):
        carry_over(home, store, selected=[])


def test_an_analysts_connection_neither_blocks_publishing_nor_leaks_into_it(home, store):
    with duckdb.connect(home.published) as analyst:
        analyst.execute("pragma disable_checkpoint_on_shutdown; delete from sources")
        carry_over(home, store, selected=[])
        replace_published(home, store)
    assert query(home.published, "from sources").height == 4


def test_a_newer_warehouse_is_refused(home, store):
    with duckdb.connect(home.published) as connection:
        connection.execute("update internal.state set value = '99' where name = 'format_version'")
    with pytest.raises(InputError, match=r"written by a newer Counterplay \(format 99"):
        carry_over(home, store, selected=[])


def test_another_programs_file_is_refused(home, store):
    home.published.unlink()
    duckdb.connect(home.published).close()
    with pytest.raises(InputError, match="is no Counterplay warehouse"):
        carry_over(home, store, selected=[])


def test_a_write_to_the_replaced_file_does_not_reach_the_new_ones_readers(home, store):
    with duckdb.connect(home.published) as analyst:
        replace_published(home, store)
        analyst.execute("pragma disable_checkpoint_on_shutdown; delete from sources")
    with reading(home) as reader:
        assert len(reader.query("from sources").rows) == 4


def test_settings_are_carried_over_by_column_name(home, store):
    with duckdb.connect(home.published) as connection:
        connection.execute("""
            drop table audit_scores; alter table agent_values drop column value;
            create or replace table sources as select 1 as gone, sha256, location, setting from sources
        """)
    store.remove(["s", "o'ther"])
    assert carry_over(home, store, []) == {}
    assert locations(store, "o'ther") == ["a", "b"]
    assert store.read([AGENT_VALUES], "s")["agent_values"].rows() == [("a", "x", None, None)]


def test_a_setting_that_cannot_be_carried_over_is_named_and_the_old_file_is_kept(home, store):
    with duckdb.connect(home.published) as connection:
        connection.execute("alter table agent_values drop column feature")
    store.remove(["s", "o'ther"])
    [(name, reason)] = carry_over(home, store, []).items()
    assert name == "s"
    assert "agent_values.feature" in reason
    assert store.settings() == {"o'ther"}
    assert home.previous.read_bytes() == home.published.read_bytes()
