"""What the warehouse keeps of a user's data file, so that their policy can be given their own rows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from models.frames import Places, Row, Vector
from models.people.columns import Columns
from models.spelling import column_key


@dataclass(frozen=True)
class FileColumn:
    """A column that the policy may see, and how the file writes it."""

    feature: Row
    header: str
    """Its name in the file. The study's, `source_column`, may be spelt otherwise."""

    is_int: bool
    dtype: str

    written: list[str]
    """Each way in which the file writes a text or a gap, commonest first. Levels that it lacks follow."""

    meanings: Vector
    """The value that each of `written` stands for, which is NaN for a gap."""

    @property
    def name(self) -> str:
        """What the study's keys call it."""
        return str(self.feature["source_column" if self.feature["role"] == "group" else "feature"])

    @property
    def levels(self) -> list[str]:
        return self.feature["levels"] or []

    @cached_property
    def commonest(self) -> Places:
        """For each level, the place in `written` of its commonest spelling."""
        return np.unique(self.meanings, return_index=True)[1][: len(self.levels)]

    def values(self, columns: Columns) -> Vector:
        return columns[self.feature["feature"]]

    def spellings(self, columns: Columns) -> Places:
        """Find each cell's place in `written`: its own, or if it has changed, its new level's commonest.

        A number that is no gap has none, and gets -1.
        """
        now = self.values(columns)
        own = np.nan_to_num(columns.spellings.get(self.feature["feature"], now * np.nan), nan=-1).astype(
            np.intp
        )
        if not self.levels:
            return np.where(np.isnan(now), own, -1)
        is_own = np.isnan(now) | (self.meanings[own] == now)
        return np.where(is_own, own, self.commonest[np.nan_to_num(now).astype(np.intp)])


@dataclass(frozen=True)
class UserFile:
    columns: list[FileColumn]
    """In the file's order."""

    header: list[str]
    """Every column's name, used or not."""

    def find(self, name: str) -> FileColumn | None:
        """Find the column that a model calls this. Another spelling will do unless the file has that too."""
        names = [(it.header, it.feature["source_column"]) for it in self.columns]
        place = match_column(name, names, is_exact=name.strip() in self.header)
        return None if place is None else self.columns[place]


def match_column(name: str, columns: Sequence[Sequence[str]], is_exact: bool = False) -> int | None:
    """Find the place of the one column that a model's name means. Each column may have several names."""
    # LightGBM writes a space in a name as an underscore, and ONNX does so for any sign.
    spellings: list[Callable[[str], str]] = [str, lambda text: re.sub(r"\W", "_", text), column_key]
    for spell in spellings[: 1 if is_exact else None]:
        alike = [place for place, own in enumerate(columns) if spell(name.strip()) in map(spell, own)]
        if len(alike) == 1:
            return alike[0]
    return None


def describe_file(features: pl.DataFrame, file_columns: pl.DataFrame, spellings: pl.DataFrame) -> UserFile:
    """Read the tables of these names. A column that is both an input and the group is the input."""
    described = {row["feature"]: row for row in features.rows(named=True)}
    columns = []
    for row in file_columns.sort("position").rows(named=True):
        if (feature := described.get(name := row["feature"])) and feature["is_in_model"]:
            known = spellings.filter(feature=name).sort("spelling_number").select("written", "value").rows()
            present = {value for _, value in known}
            known += [(it, level) for level, it in enumerate(feature["levels"] or ()) if level not in present]
            written, meanings = [text for text, _ in known], np.array([it for _, it in known], dtype=float)
            facts = row["column_name"], row["is_int"], row["dtype"]
            columns.append(FileColumn(feature, *facts, written, meanings))
    return UserFile(columns, file_columns["column_name"].to_list())
