"""Where a study's results are, and where things that all studies share are cached."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

DEFAULT_HOME = Path("results")


@dataclass(frozen=True)
class Home:
    folder: Path

    @property
    def published(self) -> Path:
        return self.folder / "counterplay.duckdb"

    @property
    def journal(self) -> Path:
        return self.folder / "journal.sqlite"

    @property
    def private(self) -> Path:
        """Everything here can be deleted between runs."""
        return self.folder.absolute() / ".counterplay"

    @property
    def working(self) -> Path:
        return self.private / "working.duckdb"

    @property
    def log(self) -> Path:
        return self.private / "run.log"


def cache_folder() -> Path:
    return Path(os.environ.get("COUNTERPLAY_CACHE") or user_cache_path("counterplay")).absolute()
