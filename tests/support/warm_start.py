"""Runs the command in a fork of a process that has imported the heavy libraries, and none of the product.

Those imports are two fifths of a small run.
"""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

LIBRARIES = [
    "alembic",
    "dagster",
    "dagster_dbt",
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


def _main(command, cwd, env, streams):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, file in enumerate(streams, start=1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = command
    from counterplay.cli.app import main

    main()
