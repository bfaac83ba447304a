"""The installed command against a loopback server that misbehaves, and runs that are killed."""

import itertools
import json
import random
import signal
import subprocess
import threading
import time

import pytest

from tests.support.applicants import applicants, write_study
from tests.support.endpoint import completion, error
from tests.support.runs import PROGRAM, counterplay, query
from tests.support.servers import RESET

pytestmark = pytest.mark.system

WAREHOUSE = "results/counterplay.duckdb"
KEY = "sk-secret-0123456789"


def study(folder, endpoint, agents, keys=""):
    rows = [row | {"age": 20 + number / 1000} for number, row in enumerate(applicants(agents * 6))]
    advisor = f'[advisors.a]\nmodel = "m"\nbase_url = "{endpoint.url}"\nconcurrency = 32\n{keys}'
    write_study(folder, advisor, rows=rows, agents=agents)


def quality():
    return query(WAREHOUSE, "from advice_quality").row(0, named=True)


def run_until(moment, signal_number, *arguments):
    with subprocess.Popen(
        [PROGRAM, "run", "--offline", *arguments], stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            assert moment.wait(180)
        finally:
            run.send_signal(signal_number)
        return run.communicate()[1], run.returncode


def slow_with_a_moment(endpoint, at):
    moment = threading.Event()

    def behave(body):
        if len(endpoint.bodies) >= at:
            moment.set()
        return time.sleep(0.2) or endpoint.helpful(body)

    endpoint.behave = behave
    return moment


def test_five_thousand_agents_all_get_advice_when_a_fifth_of_requests_fail(tmp_path, endpoint):
    chance, faults = random.Random(0), [error(429, "slow down"), error(500, "oops"), RESET]
    endpoint.behave = lambda body: chance.choice(faults) if chance.random() < 0.2 else endpoint.helpful(body)
    study(tmp_path, endpoint, 5000)
    done = counterplay("run", "--offline")
    assert done.returncode == 0
    assert quality()["valid"] == 5000
    assert len(endpoint.bodies) == pytest.approx(5000 / 0.8, rel=0.05)


def test_after_a_kill_only_the_calls_in_flight_are_repeated_and_they_stay_booked(tmp_path, endpoint):
    study(tmp_path, endpoint, 400, "price = { input = 0, output = 1000 }\nmax_completion_tokens = 20")
    run_until(slow_with_a_moment(endpoint, 200), signal.SIGKILL)
    done = counterplay("run", "--offline")
    assert done.returncode == 0
    assert quality()["valid"] == 400
    assert 400 < len(endpoint.bodies) <= 400 + 32
    booked = float(done.stdout.split("has booked $")[1].split()[0].rstrip("."))
    assert round(len(endpoint.bodies) * 0.02, 2) <= booked <= 432 * 0.02


def test_ctrl_c_waits_for_the_calls_in_flight_so_none_is_repeated(tmp_path, endpoint):
    study(tmp_path, endpoint, 400)
    said, code = run_until(slow_with_a_moment(endpoint, 100), signal.SIGINT)
    assert code == 130
    assert "Traceback" not in said
    assert len(endpoint.bodies) < 400
    assert counterplay("run", "--offline").returncode == 0
    assert len(endpoint.bodies) == 400


def test_a_batch_is_not_repeated_after_a_kill_at_the_worst_moment(tmp_path, endpoint):
    api, created = endpoint.batch_api, threading.Event()
    api.on_create = lambda answer: created.set() or time.sleep(3) or answer
    study(tmp_path, endpoint, 100)
    run_until(created, signal.SIGKILL, "--batch")
    assert counterplay("run", "--offline", "--batch").returncode == 0
    assert quality()["pending"] == 99
    api.end(endpoint.helpful)
    assert counterplay("run", "--offline", "--batch").returncode == 0
    assert quality()["valid"] == 100
    assert len(api.submitted) == 99
    assert len(endpoint.bodies) == 1


def test_a_dry_run_sends_and_publishes_nothing(tmp_path, endpoint):
    study(tmp_path, endpoint, 100)
    done = counterplay("run", "--offline", "--dry-run")
    assert done.returncode == 0
    assert endpoint.bodies == []
    assert not (tmp_path / WAREHOUSE).exists()
    assert "100 needed, 0 already stored" in done.stdout


def test_the_budget_holds_and_the_key_appears_nowhere(tmp_path, endpoint):
    echoes = itertools.cycle(
        [completion(f"Is {KEY} yours?"), error(400, f"bad {KEY}"), error(500, KEY), None]
    )
    endpoint.behave = lambda body: next(echoes) or endpoint.helpful(body)
    keys = 'api_key_env = "MY_KEY"\nprice = { input = 10, output = 1000 }\nmax_completion_tokens = 50'
    study(tmp_path, endpoint, 400, keys)
    done = counterplay("run", "--offline", "--budget", "1", env={"MY_KEY": KEY})

    assert done.returncode == 1
    assert quality()["advisor_status"] == "incomplete"
    assert "calls are left: the budget is reached" in " ".join(done.stdout.split())
    assert 0.9 < quality()["cost_usd"] == pytest.approx(0.021 * (quality()["valid"] + quality()["invalid"]))
    assert quality()["cost_usd"] <= 1
    assert endpoint.headers[0]["authorization"] == f"Bearer {KEY}"
    audit = json.dumps(query(WAREHOUSE, "from advice_calls").rows())  # the file itself is compressed
    assert "Is [key] yours?" in audit
    assert KEY not in done.stdout + done.stderr + audit
    assert [
        path for path in tmp_path.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
    ] == []
