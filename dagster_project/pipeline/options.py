"""What a run is asked to do, beside what its study says."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from models.study.policy import PolicyKeys
from models.study.study_file import Overrides, Study, Toml, load_study, read_toml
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
    replay: bool = False
    bundle: Path | None = None
    ask: bool = False
    """Whether a sweep asks the advisors. A run always does."""

    trust_code: bool = False
    written: Toml | None = None
    """A study that was given as a dict in place of a file, or the file's contents once they are frozen."""

    trusted_files: list[str] = field(default_factory=list)
    """The models that such a dict held, as pickles."""

    def trusts(self, policy: PolicyKeys) -> bool:
        return self.trust_code or policy.file in self.trusted_files

    @property
    def study_file(self) -> Path | None:
        if self.written is not None and not self.study:
            return Path("study")  # for messages, and so that paths are relative to the current folder
        return self.study or (DEFAULT_STUDY if DEFAULT_STUDY.exists() else None)

    @property
    def data_folder(self) -> Path:
        return (self.data or DEFAULT_DATA).absolute()

    def frozen(self) -> Self:
        """Read the study file now, and never again."""
        path = self.study_file
        written = read_toml(path) if path and self.written is None else self.written
        return replace(self, study=path, written=written)

    def load_study(self) -> Study:
        return load_study(self.study_file, self.overrides, self.written)
