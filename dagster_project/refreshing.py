"""Redoes a step where its inputs, study keys or code have changed, and knows when nothing has."""

from dagster_project.advising import has_all_advice
from dagster_project.ingesting import choose_source, data_fingerprint, is_loaded
from dagster_project.run import Run
from dagster_project.steps import AGENTS, POLICIES, STEPS, Computed, fingerprint, policy_version
from models.errors import InputError
from warehouse import tables as t


def refresh(run: Run, step: Computed) -> None:
    if stale := _stale(run, step):
        with run.progress.task(step.doing, len(stale)) as task:
            for name, parameters in stale.items():
                _compute(run, step, name, parameters)
                task.advance()
    if step.checks:  # a check whose step was skipped still holds, and is still reported
        for name in run.study.settings:
            run.record(run.stored_checks(step.checks, name), name)
    if step == AGENTS:
        _note_shortage(run)


def is_up_to_date(run: Run) -> bool:
    """Whether the published warehouse and its report are what this run would make again."""
    home = run.options.home
    if run.options.dry_run or not run.is_repeat or run.store.obstacles(STEPS):
        return False
    if not home.report.exists() or home.report.stat().st_mtime < home.published.stat().st_mtime:
        return False
    try:
        if any(_stale(run, step) for step in STEPS if isinstance(step, Computed)) or not has_all_advice(run):
            return False
        return all(
            is_loaded(
                run,
                name,
                data_fingerprint(setting, choose_source(name, setting, run.options, run.downloader)),
            )
            for name, setting in run.study.settings.items()
        )
    except InputError:  # the run will report it, as a failed check
        return False


def _stale(run: Run, step: Computed) -> dict[str, str]:
    """The settings to redo, each with the fingerprint that it is to have."""
    wanted = {
        # Later steps see a change of policy in `decision_rules`.
        name: fingerprint(step.values_of(run.study), step == POLICIES and policy_version(setting.policy))
        for name, setting in run.study.settings.items()
    }
    return {name: each for name, each in wanted.items() if not run.store.is_current(step, name, each)}


def _compute(run: Run, step: Computed, name: str, parameters: str) -> None:
    own, values = run.study.settings[name].policy, step.values_of(run.study)
    parts = (
        run.store.read_by_agents(step.reads, name) if step.is_by_agent else [run.store.read(step.reads, name)]
    )
    try:
        run.store.write_parts(step, name, parameters, (step.function(part, own, *values) for part in parts))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _note_shortage(run: Run) -> None:
    for name, count in sorted(run.store.count(t.AGENTS).items()):
        if name in run.study.settings and count < run.study.agents:
            run.progress.notice(
                f"{name}: {run.study.agents:,} agents were asked for, and there are {count:,} to draw from."
            )
