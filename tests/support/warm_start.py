"""Runs the command in a fork of a process that has imported the heavy libraries, and none of the product.

Those imports are two fifths of a small run. Run as a program, this has `taking_commands` do it for a shell.
"""

import multiprocessing
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from multiprocessing.connection import Client, Listener
from pathlib import Path
from tempfile import TemporaryDirectory

LIBRARIES = [
    "alembic",
    "altair",
    "dagster",
    "dagster_dbt",
    "dbt.adapters.duckdb",
    "dbt.cli.main",
    "great_expectations",
    "sklearn.linear_model",
    "sklearn.neural_network",
]
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(LIBRARIES)


def run_warm(command, cwd, env):
    with TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdout", "stderr")]
        process = FORKS.Process(target=_main, args=(command, cwd, env, streams))
        process.start()
        process.join()
        return subprocess.CompletedProcess(command, process.exitcode, *map(Path.read_text, streams))


@contextmanager
def taking_commands():
    """Give what a shell has to put before a command, for it to be run warm."""

    def serve():
        while request := (connection := listener.accept()).recv():
            connection.send(run_warm(*request))

    with Listener() as listener:
        threading.Thread(target=serve, daemon=True).start()
        try:
            yield f'"{sys.executable}" -P "{__file__}" "{listener.address}"'
        finally:
            Client(listener.address).send(None)


def _main(command, cwd, env, streams):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, file in enumerate(streams, start=1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = command
    from counterplay.cli.app import main

    main()


if __name__ == "__main__":
    with Client(sys.argv[1]) as server:
        server.send((sys.argv[2:], Path.cwd(), dict(os.environ)))
        done = server.recv()
    print(done.stderr, end="", file=sys.stderr)
    print(done.stdout, end="")
    sys.exit(done.returncode)
