"""Trains a run's models: large ones side by side in helper processes, and none that the home has already."""

import json
import multiprocessing
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np

from dagster_project.pipeline.processes import cores, start_processes
from models.digests import digest
from models.policy.network import Network
from models.policy.training import Trained, TrainingSet, train

WORTH_A_PROCESS = range(100_000, 10_000_000)
"""In cells of the inputs. Fewer train before a process has started, and more would fill memory if copied."""

MOST_PROCESSES = 4


class Trainer:
    fingerprint = "the same models, wherever they are trained"

    def __init__(self, folder: Path | None = None, code: str = "", settings: int = 1) -> None:
        """Set up a trainer that keeps its models in `folder`, for as long as the `code`'s digest holds."""
        self._folder, self._code = folder, code
        self._size = min(cores(), settings, MOST_PROCESSES)
        self._pool: ProcessPoolExecutor | None = None
        self._started: dict[str, Future[Trained]] = {}
        self._strangers: set[multiprocessing.process.BaseProcess] = set()

    @property
    def has_helpers(self) -> bool:
        return self._size > 1

    def start(self, rows: TrainingSet) -> None:
        """Begin training in the background, if that is worth it."""
        if rows.inputs.size not in WORTH_A_PROCESS:
            return
        if (key := self._key(rows)) not in self._started and not self._stored(key):
            if not self._pool:
                self._strangers, self._pool = (
                    set(multiprocessing.active_children()),
                    start_processes(self._size),
                )
            with suppress(BrokenExecutor):
                self._started[key] = self._pool.submit(train, rows)

    def train(self, rows: TrainingSet) -> Trained:
        if trained := self._stored(key := self._key(rows)):
            return trained
        if key in self._started:
            with suppress(BrokenExecutor):  # the helper was killed, so it is done here
                trained = self._started.pop(key).result()
            if not self._started:
                self.close()
        trained = trained or train(rows)
        self._store(key, trained)
        return trained

    def close(self) -> None:
        """End the helpers, without waiting for their work."""
        if self._pool:
            for helper in set(multiprocessing.active_children()) - self._strangers:
                helper.terminate()
            self._pool.shutdown()
        self._pool, self._started = None, {}

    def _key(self, rows: TrainingSet) -> str:
        return digest(self._code, rows.fingerprint)

    def _stored(self, key: str) -> Trained | None:
        with suppress(OSError, ValueError, TypeError):
            if self._folder:
                seal, networks = json.loads((self._folder / f"{key}.json").read_bytes())
                if seal == digest(networks):
                    return Trained(*(Network(list(map(np.array, layers))) for layers in networks))
        return None

    def _store(self, key: str, trained: Trained) -> None:
        if self._folder:
            networks = [[layer.tolist() for layer in it.layers] for it in (trained.regression, trained.truth)]
            self._folder.mkdir(exist_ok=True)
            (self._folder / f"{key}.json").write_text(json.dumps([digest(networks), networks]))
