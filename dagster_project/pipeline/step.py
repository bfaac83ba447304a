"""What a step is: the tables that it reads and writes, what else it is given, and how it computes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, TypeVarTuple

import ingestion
import models
from dagster_project import pipeline
from dagster_project.pipeline.trainer import Trainer
from dagster_project.pipeline.typed_tables import SettingTables
from ingestion.periods.index import DatedFiles
from models.digests import digest, folder_digest
from models.frames import Frames
from models.policy.training import Fitting
from models.policy.user.user_model import UserModel
from models.responders.user_rule import UserRule
from models.scenarios.adoption import Adoption
from models.scenarios.impact import Extra
from models.scenarios.remedies.plan import RemedyPlan
from models.study.money import MoneyKeys
from models.study.setting import Setting
from warehouse.store import DDL
from warehouse.tables.schema import Table

NUMERIC_LIBRARIES = ("numpy", "polars", "scikit-learn", "scipy")

Given = TypeVarTuple("Given")


class Feed(Protocol):
    """Rows that come from outside the warehouse: a setting's data, or its advisors' replies."""

    @property
    def fingerprint(self) -> str: ...

    def load(self, tables: SettingTables) -> Frames: ...


@dataclass(frozen=True)
class Loaded:
    """A feed whose rows are at hand."""

    tables: Frames
    fingerprint: str = "as ordered"

    def load(self, tables: SettingTables) -> Frames:
        return self.tables


class Scenario(NamedTuple):
    """All that the population's responses depend on, beside tables."""

    model: UserModel | None
    fitting: Fitting
    rules: Sequence[UserRule]
    adoption: Adoption
    money: MoneyKeys | None


@dataclass(frozen=True)
class MonitoredData:
    files: DatedFiles
    folder: Path | None
    """Where each period's rows and figures are kept."""

    @property
    def fingerprint(self) -> list[Any]:
        places = [file.places for span in self.files.spans.values() for file in span.files]
        return [self.files.setting.as_loaded, places]


@dataclass(frozen=True)
class Parameters:
    """All that one setting's results depend on, beside the code."""

    setting: Setting
    data: Feed
    advice: Feed
    seed: int
    agents: int
    model: UserModel | None = None
    agent_ids: tuple[str, ...] = ()
    rules: Sequence[UserRule] = ()
    remedies: RemedyPlan | None = None
    trainer: Trainer = field(default_factory=Trainer)
    monitored: MonitoredData | None = None
    extras: Sequence[Extra] = tuple(Extra)
    """A what-if leaves out those that no query has asked for."""

    @property
    def fitting(self) -> Fitting:
        setting = self.setting
        return Fitting(self.seed, self.agent_ids, setting.balanced, setting.capped, setting.gaps == "keep")

    @property
    def scenario(self) -> Scenario:
        return Scenario(self.model, self.fitting, self.rules, Adoption.of(self.setting), self.setting.money)


@dataclass(frozen=True)
class Step(Generic[*Given]):
    """Computes some of a setting's tables from others.

    `compute` gets nothing but `reads` and what is `given`, so the fingerprint cannot miss an input.
    """

    name: str
    doing: str
    reads: tuple[Table, ...]
    writes: tuple[Table, ...]
    given: Callable[[Parameters], tuple[*Given]]
    compute: Callable[[SettingTables, *Given], Frames]
    checks: Table | None = None
    is_by_agent: bool = False
    """Whether it can take the agents some at a time."""

    is_asked_for: Callable[[Parameters], bool] = lambda _: True
    """If not, it only empties its tables, and shows no progress."""

    start: Callable[[Callable[[], SettingTables], Parameters], None] | None = None
    """Begins its slow part in the background, given a way to read its tables. It changes no result."""

    def fingerprint(self, parameters: Parameters) -> str:
        return digest(code_digest(), fingerprint(self.given(parameters)))


AnyStep = Step[*tuple[Any, ...]]


def fingerprint(given: object) -> object:
    """Give JSON that changes whenever these things do."""
    if isinstance(given, tuple | list):
        return list(map(fingerprint, given))
    return getattr(given, "fingerprint", given)


@cache
def code_digest() -> str:
    """Digest the code that the steps run, whose upgrade must redo the work too."""
    folders = [Path(package.__path__[0]) for package in (models, ingestion, pipeline)]
    return digest(list(map(folder_digest, folders)), DDL, list(map(version, NUMERIC_LIBRARIES)))
