"""Experiments that others can repeat: kills, bundles, and sweeps that ask."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import counterplay as api
from tests.support.chats import chat, write_chats
from tests.support.runs import PROGRAM, counterplay, query
from tests.support.servers import RESET

pytestmark = pytest.mark.system

KEY = "sk-secret-0123456789"
RESULTS = ("advice_rounds", "advice_findings", "score_increase", "impact", "verdicts")


def test_a_three_round_run_that_is_killed_again_and_again_gets_no_answer_twice(endpoint):
    answered, kills = [], [7, 30, 47]

    def behave(body):
        if len(endpoint.bodies) in kills:
            run.send_signal(signal.SIGKILL)
            return RESET
        answered.append(json.dumps(body))
        return chat(body)

    endpoint.behave = behave
    write_chats(endpoint.url, "rounds = 3\nconcurrency = 1", top="agents = 12")
    for expected in [*(-signal.SIGKILL for _ in kills), 0]:
        with subprocess.Popen([PROGRAM, "run", "--offline"], stdout=subprocess.DEVNULL) as run:
            assert run.wait(300) == expected
    calls = query("results/counterplay.duckdb", "from advice_calls where status = 'valid'")
    assert len(answered) == len(set(answered)) == calls.height
    assert calls["round"].max() == 3


def test_a_bundle_replays_to_the_same_numbers_with_no_server_and_holds_no_key(endpoint, tmp_path):
    def edit_during_the_run(body):
        Path("ask.jinja").write_text("Another question")
        Path("counterplay.toml").write_text("agents = 1")
        return chat(body)

    endpoint.behave = edit_during_the_run
    Path("ask.jinja").write_text("I earn {{ values.income }} and my home: {{ values.home }}. Help?")
    keys = f'rounds = 3\nquestion = "{tmp_path}/ask.jinja"\nextra.api_key = "{KEY}"\napi_key_env = "MY_KEY"'
    write_chats(endpoint.url, keys)
    done = counterplay(
        "run", "--offline", "--seed", 3, "--agents", 50, "--bundle", "made", env={"MY_KEY": KEY}
    )
    assert done.returncode == 0, done.stderr
    assert "journal holds the agents' profiles" in done.stdout
    held = b"".join(it.read_bytes() for it in Path("made").rglob("*") if it.is_file())
    assert KEY.encode() not in held
    assert str(tmp_path).encode() not in held

    endpoint.behave, asked = None, len(endpoint.bodies)
    elsewhere = Path(shutil.move("made", "elsewhere"))
    Path("ask.jinja").unlink()
    (elsewhere / "people.csv").write_text(Path("people.csv").read_text().replace("rent", "own", 1))
    assert "here are other contents, in 'people.csv'" in counterplay("run", "--replay", cwd=elsewhere).stderr
    shutil.copy("people.csv", elsewhere)
    done = counterplay("run", "--offline", "--replay", cwd=elsewhere)
    assert done.returncode == 0, done.stderr
    assert len(endpoint.bodies) == asked
    for view in RESULTS:
        ours, theirs = (
            query(Path(it, "results/counterplay.duckdb"), f"from {view} order by all")
            for it in (".", elsewhere)
        )
        assert ours.height
        assert ours.equals(theirs), view
    assert "learned:chat" in done.stdout
    assert "Earn 4 more" not in (elsewhere / "results" / "report.html").read_text()


def test_a_sweep_asks_each_seeds_agents_under_one_budget_and_dry_run(endpoint):
    endpoint.behave = chat
    keys = "rounds = 2\nprice = { input = 0, output = 100 }\nmax_completion_tokens = 20\nconcurrency = 1"
    write_chats(endpoint.url, keys, top="agents = 10")
    assert "without --ask" in counterplay("sweep", "--offline", "--seeds", 2, "--dry-run").stderr
    options = {"seeds": 2, "ask": True, "offline": True}
    estimate = api.sweep(dry_run=True, **options)
    assert estimate.calls == 2 * 10 * 2 * 2
    assert endpoint.bodies == []

    with pytest.raises(api.RunError, match="chat is incomplete: the budget is reached"):
        api.sweep(budget=0.1, **options)
    assert 0 < len(endpoint.bodies) * 0.002 <= 0.1
    results = api.sweep(**options)
    asked = [json.dumps(it) for it in endpoint.bodies]
    assert len(asked) == len(set(asked)) <= estimate.calls
    gains = results.sql("select estimate from score_increase where responder = 'chat'")["estimate"]
    assert gains.n_unique() == 2
    assert "chat" in results.spread["responder"]

    assert counterplay("run", "--offline", "--seed", 1, "--replay").returncode == 0
    gain = query("results/counterplay.duckdb", "from score_increase where responder = 'chat'")[
        "estimate"
    ].item()
    assert gain == pytest.approx(gains[1])
