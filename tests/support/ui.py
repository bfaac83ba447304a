"""Runs `counterplay ui` for the length of a `with` block, and sees that Ctrl-C leaves nothing behind."""

import signal
import subprocess
import time
from contextlib import contextmanager

import psutil
import requests

from tests.support.runs import PROGRAM
from tests.support.servers import dead_address


def wait_for(condition, seconds=180, pause=1):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return found


def graphql(address, query):
    return requests.post(f"{address}/graphql", json={"query": query}, timeout=60).json()["data"]


def statuses(address):
    runs = graphql(address, "{ runsOrError { ... on Runs { results { status } } } }")
    return [run["status"] for run in reversed(runs["runsOrError"]["results"])]


@contextmanager
def serving(folder, program=PROGRAM, port=None):
    address = f"http://127.0.0.1:{port}" if port else dead_address()
    command = [program, "ui", "--offline", "--no-llm", "--port", address.split(":")[-1]]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as ui:
        try:
            assert address in ui.stdout.readline()
            yield address
        finally:
            children = psutil.Process(ui.pid).children(recursive=True)
            ui.send_signal(signal.SIGINT)
            code = ui.wait(60)
    alive = psutil.wait_procs(children, timeout=5)[1]
    assert code == 0
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
