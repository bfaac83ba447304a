"""The one runner. The command line, the UI, sweeps and tests all have it carry out the steps."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress

from dagster_project.pipeline.step import AnyStep, Parameters
from dagster_project.pipeline.steps import AGENTS, STEPS, upstream
from dagster_project.pipeline.typed_tables import SettingTables
from models.checks import CheckResult, as_results
from models.errors import InputError, RunError
from models.progress import Progress
from warehouse import tables as t
from warehouse.store import Store

RUN_IT_ALL = "Use Materialize all on the job `refresh`, or `counterplay run`."


class Runner:
    def __init__(
        self,
        store: Store,
        settings: Mapping[str, Parameters],
        progress: Progress,
        record: Callable[[Iterable[CheckResult]], None] = lambda _: None,
    ) -> None:
        """Set up a runner. `record` hears every check."""
        self._store, self._settings, self._progress = store, settings, progress
        self._record = record

    def run_all(self, steps: Iterable[AnyStep] = STEPS) -> None:
        """Run these steps in order. A failed error-level check is raised as bad input."""
        for step in steps:
            if failed := [result for result in self.run(step) if result.check.blocks]:
                raise InputError("; ".join(map(str, failed)))

    def run(self, step: AnyStep, settings: Collection[str] | None = None) -> list[CheckResult]:
        """Redo a step wherever it is not current, and give its checks for all these settings."""
        self.require_current(upstream(step))
        names = self._settings if settings is None else settings
        if stale := [name for name in names if self._obstacle(step, name)]:
            is_shown = any(step.is_asked_for(self._settings[name]) for name in stale)
            with (self._progress if is_shown else Progress()).task(step.doing, len(stale)) as task:
                for name in stale:
                    self._start_early(step, name)
                for name in stale:
                    self._compute(step, name)
                    for later in STEPS:
                        if later.start and step in upstream(later):
                            self._start_early(later, name)
                    task.advance(note=name)
        if step is AGENTS:
            self._note_shortages()
        return self.checks(step, names)

    def checks(self, step: AnyStep, settings: Iterable[str] | None = None) -> list[CheckResult]:
        """Give a step's stored checks, and record them as this run's."""
        names = self._settings if settings is None else settings
        results = [result for name in names for result in self._stored_checks(step, name)]
        self._record(results)
        return results

    def require_current(self, steps: Iterable[AnyStep] = STEPS) -> None:
        """Refuse to go on unless these steps are current, and have passed their error-level checks."""
        if obstacle := self.obstacle(steps):
            raise RunError(obstacle)

    def obstacle(self, steps: Iterable[AnyStep] = STEPS) -> str | None:
        """Say which of these steps is the first that cannot be relied on, and what to do."""
        obstacles = (self._obstacle(step, name) for step in steps for name in self._settings)
        return next(filter(None, obstacles), None)

    def _obstacle(self, step: AnyStep, name: str) -> str | None:
        if not self._store.is_current(step, name, step.fingerprint(self._settings[name])):
            return (
                f"{name}: the step `{step.name}` has not been run on the study and its files as they are "
                f"now. {RUN_IT_ALL}"
            )
        return next((str(result) for result in self._stored_checks(step, name) if result.check.blocks), None)

    def _compute(self, step: AnyStep, name: str) -> None:
        parameters, store = self._settings[name], self._store
        parts = store.read_by_agents(step.reads, name) if step.is_by_agent else [store.read(step.reads, name)]
        computed = (step.compute(SettingTables(part), *step.given(parameters)) for part in parts)
        try:
            store.write(step, name, step.fingerprint(parameters), computed)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error

    def _start_early(self, step: AnyStep, name: str) -> None:
        """Have a step's slow part begin in the background, if it is due and its tables are ready."""
        if not step.start or not self._obstacle(step, name):
            return
        if not any(self._obstacle(earlier, name) for earlier in upstream(step)):
            with suppress(InputError):  # the step itself will raise it
                step.start(lambda: SettingTables(self._store.read(step.reads, name)), self._settings[name])

    def _stored_checks(self, step: AnyStep, name: str) -> list[CheckResult]:
        if not step.checks:
            return []
        return as_results(self._store.read([step.checks], name)[step.checks.name].to_dicts(), name)

    def _note_shortages(self) -> None:
        counts = self._store.count(t.AGENTS)
        for name, each in self._settings.items():
            if counts[name] < each.agents:
                self._progress.notice(
                    f"{name}: {each.agents:,} agents were asked for, "
                    f"and there are {counts[name]:,} to draw from."
                )
