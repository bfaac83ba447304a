"""Hands a request to a child process, shows its progress, and stops it on an interrupt."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from counterplay.api.exceptions import InputError, RunError

ERRORS = {"input": InputError, "run": RunError}
NOT_ON_WINDOWS = (
    "Counterplay does not run on Windows itself, as it needs symbolic links and signals. "
    "Run it in WSL, which `wsl --install` sets up."
)
START = "import sys; sys.path.insert(0, sys.argv[1]); from counterplay.worker import main; main(sys.argv[2])"
"""Our packages come first there, whatever the user's folder or PYTHONPATH holds."""


def ask(action: str, **arguments: Any) -> Any:
    with asking(action, **arguments) as (answer, _):
        return answer


@contextmanager
def asking(action: str, **arguments: Any) -> Iterator[tuple[Any, Path]]:
    """Give the child's answer, and the folder in which it may have left files."""
    if sys.platform == "win32":
        raise InputError(NOT_ON_WINDOWS)
    with TemporaryDirectory(prefix="counterplay-") as name:
        folder, request = Path(name), {"action": action, "arguments": arguments, "path": sys.path}
        (folder / "request.json").write_text(json.dumps(request, default=os.fspath), encoding="utf-8")
        code = _wait([sys.executable, "-P", "-c", START, str(Path(__file__).parents[2]), name])
        if not (file := folder / "reply.json").exists():
            raise RunError(f"Counterplay's process ended with the code {code}, before it had an answer.")
        reply = json.loads(file.read_text(encoding="utf-8"))
        if "error" in reply:
            raise ERRORS[reply["error"]](reply["message"])
        yield reply["answer"], folder


def _wait(command: list[str]) -> int:
    """Run the child. It stops by itself if this process dies, since its standard input then closes."""
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=None if sys.stderr.isatty() else subprocess.PIPE,  # a notebook shows only what Python writes
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        encoding="utf-8",
        errors="replace",
        start_new_session=True,  # or Ctrl-C would reach it twice, and the second ends it at once
    ) as child:
        try:
            return _relay(child)
        except KeyboardInterrupt:
            child.send_signal(signal.SIGINT)
            _relay(child)
            raise
        finally:
            child.kill()


def _relay(child: "subprocess.Popen[str]") -> int:
    for line in child.stderr or ():
        print(line, end="", file=sys.stderr, flush=True)
    return child.wait()
