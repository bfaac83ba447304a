"""What each asset does, as plain functions that join `ingestion` and `models` to the warehouse."""

from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import ingestion
import models
from dagster_project.run import Run
from ingestion.loading import load_dataset, unreadable
from ingestion.sources import Source, find_source
from ingestion.validation import Validation
from models.agents import choose_agents
from models.checks import Check
from models.digests import digest, file_digest, folder_digest
from models.errors import InputError
from models.frames import Frames
from models.scoring import score_responses
from models.study.policy import Policy
from models.theory.responders import least_efforts, theoretical_responses
from warehouse import tables as t
from warehouse.querying import reading
from warehouse.schema import Table
from warehouse.store import Step

_RECORDS = (t.SETTINGS, t.FEATURES, t.RECORDS, t.RECORD_VALUES)
_AGENTS = (t.SETTINGS, t.FEATURES, t.AGENTS, t.AGENT_VALUES)
_POLICIES = (t.POLICY_PARAMETERS, t.POLICY_SCALING, t.DECISION_RULES)

DATASET = Step("dataset", (), (*_RECORDS, t.SOURCES, t.OMISSIONS, t.DATASET_CHECKS))
POLICIES = Step("policies", _RECORDS, (*_POLICIES, t.POLICY_QUALITY, t.POLICY_CHECKS))
AGENTS = Step("agents", (*_RECORDS, *_POLICIES, t.POLICY_QUALITY), (t.AGENTS, t.AGENT_VALUES, t.AGENT_CHECKS))
THEORY = Step(
    "theory", (*_AGENTS, *_POLICIES), (t.THEORETICAL_RESPONSES, t.PUBLISHED_EFFORTS, t.PUBLISHED_RESULTS)
)
REACH = Step("reach", (*_RECORDS, *_POLICIES, t.POLICY_QUALITY, t.AGENTS), (t.LEAST_EFFORTS,))
ADVICE = Step(
    "advice", _AGENTS, (t.LLM_RESPONSES, t.AUDIT_RESPONSES, t.LLM_CALLS, t.ADVISORS, t.ADVISOR_CHECKS)
)
SCORES = Step(
    "scores",
    (*_AGENTS, *_POLICIES, t.THEORETICAL_RESPONSES, t.LLM_RESPONSES, t.AUDIT_RESPONSES),
    (t.SCORED_RESPONSES, t.USED_EFFORTS, t.AUDIT_SCORES),
)
STEPS = (DATASET, POLICIES, AGENTS, THEORY, REACH, ADVICE, SCORES)

NUMERIC_LIBRARIES = ("numpy", "polars", "scikit-learn", "scipy")


def ingest(run: Run, name: str) -> list[Check]:
    """Load a setting's data unless it is unchanged. Nothing is written if a check fails."""
    setting = run.study.settings[name]
    try:
        source = _find_source(run, name)
        parameters = fingerprint(setting.model_dump(exclude={"policy"}), source.origin, source.describe())
    except InputError as error:
        checks = unreadable(error).checks
    else:
        docs = run.options.home.data_docs(name).parent
        if run.store.is_current(DATASET, name, parameters) and (docs / parameters).exists():
            checks = _stored_checks(run, t.DATASET_CHECKS, name)
        else:
            with run.progress.task(f"Loading and checking {name}"):
                loaded = load_dataset(source, setting, suite := Validation())
                suite.write_docs(docs)
                (docs / parameters).touch()  # says which data the pages are about
                if loaded.tables:
                    run.store.write(DATASET, name, parameters, loaded.tables)
            checks = loaded.checks
    if not any(feature.causal for feature in setting.features.values()):
        run.progress.notice(f"{name}: no feature has causal = true, so qualification cannot improve.")
    run.record(checks, name)
    return checks


def fit_policies(run: Run) -> None:
    def fit(tables: Frames, own: Policy | None, seed: int) -> Frames:
        from models import training  # scikit-learn is slow to import

        return training.fit_policies(tables, own, seed)

    _refresh(run, POLICIES, "Fitting policies", fit, seed=run.study.seed)
    _record(run, t.POLICY_CHECKS)


def draw_agents(run: Run) -> None:
    _refresh(run, AGENTS, "Drawing agents", choose_agents, count=run.study.agents)
    _record(run, t.AGENT_CHECKS)
    for name, count in sorted(run.store.count(t.AGENTS).items()):
        if name in run.study.settings and count < run.study.agents:
            run.progress.notice(
                f"{name}: {run.study.agents:,} agents were asked for, and there are {count:,} to draw from."
            )


def respond_in_theory(run: Run) -> None:
    _refresh(run, THEORY, "Computing theory's responses", theoretical_responses)


def measure_reach(run: Run) -> None:
    _refresh(run, REACH, "Finding the least efforts", least_efforts)


def score(run: Run) -> None:
    _refresh(run, SCORES, "Scoring responses", score_responses)


def _find_source(run: Run, name: str) -> Source:
    options = run.options
    source = find_source(name, run.study.settings[name], options.data_folder, run.downloader, options.offline)
    if source.origin != "synthetic":
        return source
    if options.real_data:
        raise InputError(
            f"--real-data refuses a stand-in, and there is no real data: {source.why_synthetic}."
        )
    if options.home.published.exists():
        with reading(options.home) as reader:
            if reader.origins().get(name, "synthetic") != "synthetic":
                raise InputError(
                    f"the warehouse holds real data, which a stand-in never replaces, and now there is none: "
                    f"{source.why_synthetic}. Give --data, or use another --home."
                )
    run.progress.notice(f"{name} uses a synthetic stand-in: {source.why_synthetic}.")
    return source


def _refresh(run: Run, step: Step, doing: str, compute: Callable[..., Frames], **keys: int) -> None:
    """Redo a step for each setting whose inputs, study keys or code have changed."""
    settings = run.study.settings
    wanted = {name: fingerprint(keys, _version_of(settings[name].policy, step, run)) for name in settings}
    if stale := [name for name in settings if not run.store.is_current(step, name, wanted[name])]:
        with run.progress.task(doing, len(stale)) as task:
            for name in stale:
                try:
                    frames = compute(run.store.read(step.reads, name), settings[name].policy, **keys)
                except InputError as error:
                    raise InputError(f"{name}: {error}") from error
                run.store.write(step, name, wanted[name], frames)
                task.advance()


def _version_of(own: Policy | None, step: Step, run: Run) -> object:
    """Later steps see a change of policy in `decision_rules`. Only calling a function shows one in it."""
    if own is None or step != POLICIES:
        return None
    return run.journal.run_id if own.function else [own.model_dump(), list(map(file_digest, own.files))]


def _record(run: Run, table: Table) -> None:
    """A check whose step was skipped still holds, and is still reported."""
    for name in run.study.settings:
        run.record(_stored_checks(run, table, name), name)


def _stored_checks(run: Run, table: Table, setting: str) -> list[Check]:
    return as_checks(run.store.read([table], setting)[table.name].to_dicts())


def fingerprint(*parameters: object) -> str:
    """A digest of these and of the code, whose upgrade must redo the work too."""
    return digest(_code_digest(), parameters)


@cache
def _code_digest() -> str:
    folders = [Path(package.__path__[0]) for package in (models, ingestion)]
    return digest([folder_digest(folder) for folder in folders], list(map(version, NUMERIC_LIBRARIES)))


def as_checks(rows: Iterable[dict[str, Any]]) -> list[Check]:
    return [Check(**{field.name: row[field.name] for field in fields(Check)}) for row in rows]
