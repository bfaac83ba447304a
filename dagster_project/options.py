"""What a run is asked to do, and the mistakes in that which can be found before it starts."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from models.advisors.audit import require_values
from models.advisors.prices import price_of
from models.advisors.prompt import system_prompt
from models.errors import InputError
from models.own.loading import require_trust
from models.study.loading import Flags, Study, load_study
from warehouse.home import DEFAULT_STUDY, Home

DEFAULT_DATA = Path("data")

VARIABLE = "COUNTERPLAY_UI_OPTIONS"
"""Carries the options of `counterplay ui` to the processes that Dagster starts."""


@dataclass(frozen=True)
class Options:
    home: Home
    study: Path | None = None
    data: Path | None = None
    flags: Flags = field(default_factory=Flags)
    offline: bool = False
    real_data: bool = False
    budget: float | None = None
    batch: bool = False
    dry_run: bool = False
    trust_code: bool = False

    @property
    def study_file(self) -> Path | None:
        return self.study or (DEFAULT_STUDY if DEFAULT_STUDY.exists() else None)

    @property
    def data_folder(self) -> Path:
        return (self.data or DEFAULT_DATA).absolute()

    def load_study(self) -> Study:
        return load_study(self.study_file, self.flags)

    def checked_study(self) -> Study:
        """Finds now the mistakes that would otherwise show only after minutes of work, or after spending."""
        study = self.load_study()
        if self.data and not self.data.is_dir():
            raise InputError(f"{self.data}: --data should be a folder, with a folder in it for each setting.")
        if self.budget is not None and not 0 <= self.budget < math.inf:
            raise InputError("--budget should be a number of US dollars, 0 or more.")
        if self.batch and not any(advisor.is_served for advisor in study.advisors.values()):
            raise InputError("--batch needs an advisor with an endpoint. Name one with --model.")
        for setting in study.settings.values():
            if setting.policy:
                require_trust(setting.policy, self.trust_code)
        is_capped = self.budget is not None or study.total_budget is not None
        for name, advisor in study.advisors.items():
            for setting_name, setting in study.settings.items():
                system_prompt(setting, advisor.prompt)
                if advisor.audit_groups:
                    require_values(setting_name, setting)
            if is_capped and price_of(advisor) is None:
                raise InputError(
                    f"A budget needs prices, and that of {name} is unknown. In the study file, under "
                    f"[advisors.{json.dumps(name)}], set model and price = {{ input = …, output = … }} "
                    "in USD per million tokens, or price = 0."
                )
        return study

    def to_json(self) -> str:
        return TypeAdapter(Options).dump_json(self).decode()

    @staticmethod
    def from_json(text: str) -> "Options":
        return TypeAdapter(Options).validate_json(text)
