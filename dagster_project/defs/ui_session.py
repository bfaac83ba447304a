"""What `counterplay ui` hands to the processes that Dagster starts."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from pydantic import TypeAdapter

from dagster_project.pipeline.options import Options

VARIABLE = "COUNTERPLAY_UI_SESSION"


@dataclass(frozen=True)
class UiSession:
    options: Options
    folder: Path = field(default_factory=Path.cwd)
    """Where the command was given. Dagster starts elsewhere, or it would load `.env` in its own way."""

    id: str = field(default_factory=lambda: uuid4().hex)

    def as_environment(self) -> dict[str, str]:
        return {VARIABLE: TypeAdapter(UiSession).dump_json(self).decode()}

    @staticmethod
    def from_environment() -> "UiSession":
        return TypeAdapter(UiSession).validate_json(os.environ[VARIABLE])
