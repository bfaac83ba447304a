"""`counterplay.run`, `counterplay.sweep` and `counterplay.open`."""

import os
import shutil
import signal
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any, Literal, TypedDict, Unpack, overload

from counterplay.api.child import ask
from counterplay.api.exceptions import InputError
from counterplay.api.handover import HANDED_OVER, Handover
from counterplay.api.results import Estimate, IncompleteAdviceError, Results, SweepResults
from counterplay.api.what_if import Sandboxes

Location = str | os.PathLike[str]
Study = Location | Mapping[str, Any] | None


class _Options(TypedDict, total=False):
    data: Location | None
    home: Location | None
    setting: str | Sequence[str] | None
    agents: int | None
    model: str | Sequence[str] | None
    base_url: str | None
    concurrency: int | None
    no_llm: bool
    offline: bool
    real_data: bool
    budget: float | None
    batch: bool
    trust_code: bool
    remedies: bool
    replay: bool


class _RunOptions(_Options, total=False):
    seed: int | None


class _SweepOptions(_Options, total=False):
    seeds: int | None
    ask: bool
    workers: int | None
    scheduler: str | None


@overload
def run(
    study: Study = None, *, dry_run: Literal[False] = False, **options: Unpack[_RunOptions]
) -> Results: ...
@overload
def run(study: Study = None, *, dry_run: Literal[True], **options: Unpack[_RunOptions]) -> Estimate: ...
def run(study: Study = None, *, dry_run: bool = False, **options: Unpack[_RunOptions]) -> Results | Estimate:
    """Run a study as `counterplay run` does, and give its results, or for a dry run its estimate.

    The study is a file, or a dict with the same keys that may hold frames and fitted models. The options
    are the command's, by their names: data, home, setting, agents, seed, model, base_url, concurrency,
    no_llm, offline, real_data, budget, batch, replay, trust_code and remedies.
    """
    home, answer, files = _carry_out("run", _RunOptions, study, dry_run, options)
    if dry_run:
        return Estimate(**answer)
    results = Results(home, answer["summary"], Sandboxes(home, options.get("trust_code", False), files))
    if answer["incomplete"]:
        error = IncompleteAdviceError(answer["incomplete"])
        error.results = results
        raise error
    return results


@overload
def sweep(
    study: Study = None, *, dry_run: Literal[False] = False, **options: Unpack[_SweepOptions]
) -> SweepResults: ...
@overload
def sweep(study: Study = None, *, dry_run: Literal[True], **options: Unpack[_SweepOptions]) -> Estimate: ...
def sweep(
    study: Study = None, *, dry_run: bool = False, **options: Unpack[_SweepOptions]
) -> SweepResults | Estimate:
    """Repeat a study as `counterplay sweep` does, and give its results, or for a dry run its estimate.

    It takes the options of `run` but for `seed`, and also seeds, ask, workers and scheduler.
    """
    home, answer, _ = _carry_out("sweep", _SweepOptions, study, dry_run, options)
    return Estimate(**answer) if dry_run else SweepResults(home)


def open(home: Location | None = None, *, trust_code: bool = False) -> Results:
    """Give the results that are published in a home, without running anything.

    `trust_code` lets a what-if load the study's pickles and functions.
    """
    folder = _home(home)
    return Results(folder, ask("summarise", home=folder), Sandboxes(folder, trust_code, {}))


def _carry_out(
    action: str, known: type, study: Study, dry_run: bool, options: Mapping[str, Any]
) -> tuple[Path, Any, dict[Path, bytes]]:
    """Give the home, the child's answer, and the files that were made of the study's frames and models."""
    for name in options.keys() - known.__annotations__.keys():
        raise TypeError(f"{action}() has no option {name!r}. It has {', '.join(known.__annotations__)}.")
    home = _home(options.get("home"))
    with _handed_over(study, home) as parts:
        answer = ask(action, options={**options, "home": home, "dry_run": dry_run} | parts)
        files = folder.glob("*/*") if (folder := parts.get("handed_over")) else ()
        return home, answer, {it.relative_to(folder): it.read_bytes() for it in files}


def _home(home: Location | None) -> Path:
    return Path(home or os.environ.get("COUNTERPLAY_HOME") or "results").expanduser().absolute()


@contextmanager
def _handed_over(study: Study, home: Path) -> Iterator[dict[str, Any]]:
    """Give the options that say what the study is. A dict's frames and models are files for that long."""
    if not isinstance(study, Mapping):
        if not isinstance(study, str | os.PathLike | None):
            raise InputError(f"The study should be a file's path or a dict, and is a {type(study).__name__}.")
        yield {"study": study}
        return
    from filelock import FileLock

    folder = home / HANDED_OVER
    try:
        for each in (home, folder.parent):
            each.mkdir(mode=stat.S_IRWXU, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{home}: cannot be used as the home: {error.strerror}.") from error
    with FileLock(folder.with_suffix(".lock")), _temporary(folder):
        handover = Handover(folder)
        written = handover.study(study)
        handover.write(
            ask("choose_columns", written=written, headers=handover.headers) if handover.headers else {}
        )
        yield {"written": written, "trusted_files": handover.models, "handed_over": folder}


@contextmanager
def _temporary(folder: Path) -> Iterator[None]:
    """Make an empty private folder, and remove it afterwards, also if SIGTERM ends this process."""

    def terminate(number: int, _: object) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    with ExitStack() as stack:
        if current_thread() is main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, terminate))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=stat.S_IRWXU)
        yield
