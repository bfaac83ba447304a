"""`counterplay ui`: runs Dagster's web server and daemon on loopback, and takes them down together."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import yaml

from dagster_project.defs.automation import scheduled_refresh
from dagster_project.defs.instance import open_instance
from dagster_project.defs.ui_session import UiSession
from dagster_project.pipeline.options import Options
from dagster_project.pipeline.plan import read_plan
from dagster_project.pipeline.run import NO_TELEMETRY
from models.errors import InputError
from warehouse import dbt_project

HOST = "127.0.0.1"
SECONDS_TO_STOP = 20


def serve(options: Options, port: int) -> int:
    read_plan(options)  # a mistake is refused before Dagster starts
    options = replace(options, study=options.study_file)  # named, so that losing the file is an error
    _check_port(port)
    options.home.create()
    print("Starting Dagster ...", file=sys.stderr)
    dbt_project.prepare()
    scheduled_refresh(options)
    with open_instance(options.home) as instance:  # created once, rather than by several processes at a time
        return _serve(options, Path(instance.root_directory), port)


def _serve(options: Options, dagster_home: Path, port: int) -> int:
    # A shell starts background jobs with Ctrl-C ignored, and children would inherit that.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    # Modules are looked for in a folder of ours, so that none of the user's hides one of the project's.
    module = {"module_name": "dagster_project.defs.location", "working_directory": str(dagster_home)}
    workspace = dagster_home / "workspace.yaml"
    workspace.write_text(
        yaml.safe_dump({"load_from": [{"python_module": module | {"location_name": "counterplay"}}]})
    )
    log = options.home.ui_log
    variables = NO_TELEMETRY | UiSession(options).as_environment()
    variables |= {"DAGSTER_HOME": str(dagster_home), "PYTHONSAFEPATH": "1"}
    with log.open("w") as output:
        dagster = subprocess.Popen(
            [sys.executable, "-m", "dagster", "dev", "-w", workspace, "--host", HOST, "--port", str(port)],
            cwd=dagster_home,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        while dagster.poll() is None and not _answers(port):
            time.sleep(0.5)
        if dagster.poll() is None:
            print(f"Counterplay is at http://{HOST}:{port} until you press Ctrl-C.", flush=True)
        dagster.wait()
        print(f"Error: Dagster stopped by itself. The details are in {log}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopping ...", file=sys.stderr)
        return 0
    finally:
        _stop(dagster)


def _check_port(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Give another --port."
        ) from error


def _answers(port: int) -> bool:
    connection = HTTPConnection(HOST, port, timeout=5)
    try:
        connection.request("GET", "/server_info")
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()


def _stop(dagster: subprocess.Popen[bytes]) -> None:
    """End the whole process group, gently first, since a run in progress would outlive Dagster."""
    with suppress(subprocess.TimeoutExpired, KeyboardInterrupt, ProcessLookupError):
        dagster.send_signal(signal.SIGINT)
        dagster.wait(SECONDS_TO_STOP)
        os.killpg(dagster.pid, signal.SIGINT)
        deadline = time.monotonic() + SECONDS_TO_STOP
        while time.monotonic() < deadline:
            time.sleep(0.2)
            os.killpg(dagster.pid, 0)
    with suppress(ProcessLookupError):
        os.killpg(dagster.pid, signal.SIGKILL)
