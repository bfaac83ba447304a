"""The pipeline's steps: the tables that each reads and writes, and the function in between."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

import ingestion
import models
from models.agents import choose_agents
from models.digests import digest, file_digest, folder_digest
from models.frames import Frames
from models.scoring import score_responses
from models.study.loading import Study
from models.study.policy import Policy
from models.theory.published import published_figures
from models.theory.responders import least_efforts, theoretical_responses
from warehouse import tables as t
from warehouse.schema import Table
from warehouse.store import Step

NUMERIC_LIBRARIES = ("numpy", "polars", "scikit-learn", "scipy")


@dataclass(frozen=True)
class Computed(Step):
    """A step that needs nothing but its tables, so that a run or a sweep's worker can carry it out."""

    doing: str
    function: Callable[..., Frames]
    """Takes the tables, the setting's own policy if it has one, and the study's `keys`."""

    keys: tuple[str, ...] = ()
    checks: Table | None = None
    is_by_agent: bool = False
    """Whether it can take the agents some at a time."""

    def values_of(self, study: Study) -> list[int]:
        return [getattr(study, key) for key in self.keys]


def _fit_policies(tables: Frames, own: Policy | None, seed: int) -> Frames:
    from models.training import fit_policies  # scikit-learn is slow to import

    return fit_policies(tables, own, seed)


_RECORDS = (t.SETTINGS, t.FEATURES, t.RECORDS, t.RECORD_VALUES)
_AGENTS = (t.SETTINGS, t.FEATURES, t.AGENTS, t.AGENT_VALUES)
_POLICIES = (t.POLICY_PARAMETERS, t.POLICY_SCALING, t.DECISION_RULES)

DATASET = Step("dataset", (), (*_RECORDS, t.SOURCES, t.OMISSIONS, t.DATASET_CHECKS))
PAPER = Computed(
    "paper",
    (t.SETTINGS,),
    (t.PUBLISHED_EFFORTS, t.PUBLISHED_RESULTS),
    "Copying the paper's figures",
    lambda tables, _: published_figures(tables),
)
POLICIES = Computed(
    "policies",
    _RECORDS,
    (*_POLICIES, t.POLICY_QUALITY, t.POLICY_CHECKS),
    "Fitting policies",
    _fit_policies,
    ("seed",),
    t.POLICY_CHECKS,
)
AGENTS = Computed(
    "agents",
    (*_RECORDS, *_POLICIES, t.POLICY_QUALITY),
    (t.AGENTS, t.AGENT_VALUES, t.AGENT_CHECKS),
    "Drawing agents",
    choose_agents,
    ("agents",),
    t.AGENT_CHECKS,
)
THEORY = Computed(
    "theory",
    (*_AGENTS, *_POLICIES, t.PUBLISHED_EFFORTS),
    (t.THEORETICAL_RESPONSES,),
    "Computing theory's responses",
    theoretical_responses,
    is_by_agent=True,
)
REACH = Computed(
    "reach",
    (*_RECORDS, *_POLICIES, t.POLICY_QUALITY, t.AGENTS),
    (t.LEAST_EFFORTS,),
    "Finding the least efforts",
    least_efforts,
)
ADVICE = Step(
    "advice", _AGENTS, (t.LLM_RESPONSES, t.AUDIT_RESPONSES, t.LLM_CALLS, t.ADVISORS, t.ADVISOR_CHECKS)
)
SCORES = Computed(
    "scores",
    (*_AGENTS, *_POLICIES, t.THEORETICAL_RESPONSES, t.LLM_RESPONSES, t.AUDIT_RESPONSES),
    (t.SCORED_RESPONSES, t.USED_EFFORTS, t.AUDIT_SCORES),
    "Scoring responses",
    score_responses,
    is_by_agent=True,
)
STEPS = (DATASET, PAPER, POLICIES, AGENTS, THEORY, REACH, ADVICE, SCORES)


def fingerprint(*parameters: object) -> str:
    """A digest of these and of the code, whose upgrade must redo the work too."""
    return digest(_code_digest(), parameters)


def policy_version(own: Policy | None) -> object:
    """Only calling a function shows a change in it, so its version is new every time."""
    if own and own.function:
        return uuid4().hex
    return own and [own.model_dump(), list(map(file_digest, own.files))]


@cache
def _code_digest() -> str:
    folders = [Path(package.__path__[0]) for package in (models, ingestion)]
    return digest([folder_digest(folder) for folder in folders], list(map(version, NUMERIC_LIBRARIES)))
