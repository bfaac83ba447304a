"""Hands requests to a child process, shows its progress, and stops it on an interrupt."""

import json
import os
import shutil
import signal
import subprocess
import sys
import weakref
from contextlib import closing, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from counterplay.api.exceptions import InputError, RunError

ERRORS = {"input": InputError, "run": RunError}
NOT_ON_WINDOWS = (
    "Counterplay does not run on Windows itself, as it needs symbolic links and signals. "
    "Run it in WSL, which `wsl --install` sets up."
)
START = "import sys; sys.path.insert(0, sys.argv[1]); from counterplay.worker import main; main(sys.argv[2])"
"""Our packages come first there, whatever the user's folder or PYTHONPATH holds."""

SECONDS_TO_EXIT = 5


class Child:
    """A process that answers requests until it is closed, or until this one dies and its input ends.

    A request is a line on its standard input. It writes the reply to its folder, and then a line in return.
    """

    def __init__(self) -> None:
        if sys.platform == "win32":
            raise InputError(NOT_ON_WINDOWS)
        self.folder = Path(mkdtemp(prefix="counterplay-"))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", START, str(Path(__file__).parents[2]), str(self.folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None
            if sys.stderr.isatty()
            else subprocess.STDOUT,  # a notebook shows only what Python writes
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # or Ctrl-C would reach it twice, and the second ends it at once
        )
        self.close = weakref.finalize(self, _end, self._process, self.folder)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, action: str, **arguments: Any) -> Any:
        assert self._process.stdin
        request = json.dumps({"action": action, "arguments": arguments, "path": sys.path}, default=_plain)
        (file := self.folder / "reply.json").unlink(missing_ok=True)
        try:
            with suppress(BrokenPipeError):  # it has ended, which is told below
                print(request, file=self._process.stdin, flush=True)
            self._relay()
        except KeyboardInterrupt:
            try:
                self._process.send_signal(signal.SIGINT)
                self._relay()
            finally:
                self._process.kill()
                self.close()
            raise
        if not file.exists():
            code = self._process.wait()
            raise RunError(f"Counterplay's process ended with the code {code}, before it had an answer.")
        if "error" in (reply := json.loads(file.read_text(encoding="utf-8"))):
            raise ERRORS[reply["error"]](reply["message"])
        return reply["answer"]

    def _relay(self) -> None:
        """Show what the child says, until it names its folder to say that it is done."""
        for line in self._process.stdout or ():
            said, is_done, _ = line.partition(f"\0{self.folder.name}")
            print(said, end="", file=sys.stderr, flush=True)
            if is_done:
                return


def ask(action: str, **arguments: Any) -> Any:
    with closing(Child()) as child:
        return child.ask(action, **arguments)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)


def _end(process: "subprocess.Popen[str]", folder: Path) -> None:
    """Have it tidy up and exit. Its input stays open meanwhile, or it would take this process for dead."""
    with suppress(BrokenPipeError), process:
        with suppress(BrokenPipeError, subprocess.TimeoutExpired):
            print("null", file=process.stdin, flush=True)
            process.wait(SECONDS_TO_EXIT)
        process.kill()
    shutil.rmtree(folder, ignore_errors=True)
