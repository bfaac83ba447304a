"""What a run is asked to do, beside what its study says."""

from dataclasses import dataclass, field
from pathlib import Path

from models.study.study_file import Overrides, Study, load_study
from warehouse.home import DEFAULT_STUDY, Home

DEFAULT_DATA = Path("data")
COMMAND_LINE, UI, UNATTENDED = "command line", "ui", ("schedule", "sensor")
"""What may trigger a run."""


@dataclass(frozen=True)
class Options:
    home: Home
    study: Path | None = None
    data: Path | None = None
    overrides: Overrides = field(default_factory=Overrides)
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
        return load_study(self.study_file, self.overrides)
