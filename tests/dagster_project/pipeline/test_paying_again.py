"""Nobody pays twice by surprise: after an edit, a lost journal, or a server's failure."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from counterplay.cli.dry_run import dry_run_of
from models.errors import InputError
from tests.support.applicants import SETTING, applicants, write_study
from tests.support.endpoint import FakeEndpoint, completion
from tests.support.runs import counterplay, fill_scores, fill_tables, opened, table
from tests.support.tables import with_keys

pytestmark = pytest.mark.system

PRICE = "price = { input = 0, output = 1000 }\nmax_completion_tokens = 20"
"""Each reply costs $0.02, which is also its worst case."""


def advisor(url, keys=""):
    return f'[advisors.a]\nmodel = "m"\nbase_url = "{url}"\n{PRICE}\n{keys}'


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"host": "localhost"}, 'base_url changed from "http://127.0.0.1'),
        ({"setting": SETTING.replace("grade average", "grade average.")}, "grade average.; from 0 to 4"),
        ({"setting": with_keys("")}, 'id changed from none to "number"'),
        ({"keys": "temperature = 0.5"}, "temperature changed from 0.0 to 0.5"),
        ({"rows": applicants(seed=1)}, "profiles changed with the data"),
    ],
)
def test_an_edit_that_makes_replies_miss_is_named_before_anything_is_paid(tmp_path, endpoint, edit, cause):
    write_study(tmp_path, advisor(endpoint.url), agents=5)
    fill_scores()
    fill_scores(no_llm=True)
    edit = dict(edit)
    url = endpoint.url.replace("127.0.0.1", edit.pop("host", "127.0.0.1"))
    write_study(tmp_path, advisor(url, edit.pop("keys", "")), agents=5, **edit)
    fill_scores(no_llm=True)
    with opened() as run:
        assert cause in dry_run_of(run).text
    [(said, calls_by_then)] = fill_scores(witness=lambda: len(endpoint.bodies)).progress.announced
    assert cause in said
    assert "5 stored replies" in said
    assert calls_by_then == 5
    assert fill_scores().progress.announced == []


def test_asking_more_agents_is_no_miss(tmp_path, endpoint):
    for agents in (5, 9):
        write_study(tmp_path, advisor(endpoint.url), agents=agents)
        assert fill_scores().progress.announced == []


@pytest.fixture(scope="module")
def paid(tmp_path_factory):
    """A home with ten replies, for $0.20."""
    folder = tmp_path_factory.mktemp("paid")
    with FakeEndpoint() as server:
        write_study(folder, advisor(server.url), agents=10, top="total_budget = 0.305")
        assert counterplay("run", "--offline", cwd=folder).returncode == 0
        yield folder, server


@pytest.fixture
def server(paid, tmp_path):
    shutil.copytree(paid[0], tmp_path, dirs_exist_ok=True)
    paid[1].bodies.clear()
    return paid[1]


@pytest.mark.parametrize("size", [0, 1, 3000])
def test_a_journal_that_is_cut_short_is_refused_untouched(tmp_path, server, size):
    journal = tmp_path / "results" / "journal.sqlite"
    journal.write_bytes(left := journal.read_bytes()[:size])
    assert "from a backup" in counterplay("check").stderr
    for trigger in ("schedule", "command line"):
        with pytest.raises(InputError, match=r"is damaged .* copy it back from a backup"):
            fill_tables(trigger=trigger)
    assert server.bodies == []
    assert journal.read_bytes() == left


def test_a_deleted_journal_starts_afresh_only_with_somebody_there_and_its_spending_counts(tmp_path, server):
    (tmp_path / "results" / "journal.sqlite").unlink()
    for trigger in ("schedule", "sensor"):
        with pytest.raises(InputError, match=r"knows of 10 paid replies and \$0.20"):
            fill_tables(trigger=trigger)
    run = fill_tables(witness=lambda: len(server.bodies))
    [(said, calls_by_then)] = run.progress.announced
    assert "paid for again" in said
    assert calls_by_then == 0
    assert len(server.bodies) == 5
    assert "of total_budget $0.30" in table(run, "advisors")["reason"].item()


def test_a_servers_failure_that_is_stored_as_a_reply_is_asked_again(server):
    with closing(sqlite3.connect("results/journal.sqlite")) as journal, journal:
        journal.execute("update replies set finish_reason = 'error', content = '{' where rowid <= 3")
    assert set(table(fill_tables(), "llm_calls")["status"]) == {"valid"}
    fill_tables()
    assert len(server.bodies) == 3


@pytest.mark.parametrize("batch", [False, True])
def test_a_key_under_extra_is_sent_and_never_stored(tmp_path, endpoint, batch):
    keys = ["open-sesame-42", "sk-0123456789", "Zx9" * 8]
    extra = (
        f'extra = {{ api_key = "{keys[0]}", route = {{ via = ["{keys[1]}"] }}, x = "{keys[2]}", seed = 7 }}'
    )
    endpoint.behave = lambda body: completion(f"{body['api_key']} {endpoint.helpful(body).body['choices']}")
    write_study(tmp_path, advisor(endpoint.url, f"{extra}\nmin_valid_share = 0"), agents=4)

    def stored():
        return b"".join(file.read_bytes() for file in tmp_path.glob("results/journal*")).decode("latin-1")

    fill_tables(options={"batch": batch})
    before = stored()
    endpoint.batch_api.end(endpoint.behave)
    calls = table(fill_tables(), "llm_calls")
    assert [content[:5] for content in calls["content"]] == ["[key]"] * 4
    assert len(endpoint.bodies) + len(endpoint.batch_api.submitted) == 4
    assert [key in json.dumps(endpoint.bodies) for key in keys] == [True] * 3
    assert [key for key in keys if key in before + stored()] == []
    assert '"seed": 7' in stored()
