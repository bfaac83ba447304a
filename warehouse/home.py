"""Where a study's results are, and where things that all studies share are cached."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from models.digests import digest
from models.errors import InputError

DEFAULT_HOME = Path("results")
DEFAULT_STUDY = Path("counterplay.toml")


@dataclass(frozen=True)
class Home:
    folder: Path

    @property
    def published(self) -> Path:
        return self.folder / "counterplay.duckdb"

    @property
    def previous(self) -> Path:
        """The published file as it was, kept only if one of its settings could not be carried over."""
        return self.published.with_suffix(".previous.duckdb")

    @property
    def journal(self) -> Path:
        return self.folder / "journal.sqlite"

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def private(self) -> Path:
        """Everything here can be deleted between runs."""
        return self.folder.absolute() / ".counterplay"

    @property
    def working(self) -> Path:
        """DuckDB cannot write to a path with a question mark, so such a home's is in the cache."""
        place = str(self.private.resolve())
        folder = cache_folder() / "working" / digest(place)[:16] if "?" in place else self.private
        return folder / "working.duckdb"

    @property
    def trained_models(self) -> Path:
        return self.private / "trained"

    @property
    def drawn_charts(self) -> Path:
        return self.private / "charts.json"

    @property
    def log(self) -> Path:
        return self.private / "run.log"

    @property
    def ui_log(self) -> Path:
        return self.private / "ui.log"

    @property
    def dagster(self) -> Path:
        return self.private / "dagster"

    @property
    def made_by(self) -> str:
        return "counterplay run"

    @property
    def unbuilt_models(self) -> tuple[str, ...]:
        """The folders of `dbt/models` that this kind of warehouse does not have."""
        return ("sweep",)

    @property
    def is_read_only(self) -> bool:
        return self.folder.exists() and not os.access(self.folder, os.W_OK)

    def periods(self, setting: str) -> Path:
        """Where a monitored setting's rows and figures are kept, by period."""
        return self.private / "periods" / setting

    def data_docs(self, setting: str) -> Path:
        return self.private / "data_docs" / setting / "index.html"

    def create(self) -> None:
        """Make the folders, and keep all that is Counterplay's in them from the machine's other users."""
        if self.is_read_only:
            raise InputError(f"{self.folder}: is read-only. It can be queried, checked and exported.")
        try:
            self.folder.mkdir(mode=stat.S_IRWXU, parents=True, exist_ok=True)
            for folder in (self.dagster, self.working.parent):
                folder.mkdir(parents=True, exist_ok=True)
            self._keep_from_others()
        except OSError as error:
            raise InputError(f"{self.folder}: cannot be used as --home: {error.strerror}.") from error

    def _keep_from_others(self) -> None:
        home, sweep = Home(self.folder), SweepHome(self.folder)
        files = (
            home.published,
            home.previous,
            sweep.published,
            home.report,
            *self.folder.glob("journal.sqlite*"),
        )
        for path in (home.private, self.working.parent, *files):
            with suppress(FileNotFoundError, PermissionError):  # it is not there, or is another user's
                path.chmod(path.stat().st_mode & stat.S_IRWXU)


class SweepHome(Home):
    """A sweep has a warehouse and a working file of its own, so it never holds up a run."""

    @property
    def published(self) -> Path:
        return self.folder / "sweep.duckdb"

    @property
    def private(self) -> Path:
        return super().private / "sweep"

    @property
    def made_by(self) -> str:
        return "counterplay sweep"

    @property
    def unbuilt_models(self) -> tuple[str, ...]:
        return ()


def cache_folder() -> Path:
    return Path(os.environ.get("COUNTERPLAY_CACHE") or user_cache_path("counterplay")).absolute()
