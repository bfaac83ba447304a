"""Works out what each person would cost or earn if they were accepted."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from models.errors import InputError, listing
from models.frames import Vector
from models.people.columns import Columns
from models.people.formulas import BoundFormula
from models.people.people import People
from models.study.money import MoneyKeys

ROWS_TO_NAME = 3
COLUMNS = {"exposure": "exposure", "loss": "loss_if_bad", "gain": "gain_if_good"}


@dataclass(frozen=True)
class Money:
    keys: MoneyKeys | None
    places: pl.DataFrame
    """Each record's `file` and `data_row`."""

    def amounts(self, people: People, moved: Columns | None = None) -> dict[str, Vector]:
        """Give the amounts by column, for people as they are or after real moves. There may be none."""
        amounts, described = {}, {row["feature"]: row for row in people.features.rows(named=True)}
        for key, amount in self.keys.amounts.items() if self.keys else ():
            if isinstance(amount, str):
                formula = BoundFormula(f"money.{key}", amount, described)
                values = formula(people.columns if moved is None else moved, people.columns)
                self._require_numbers(key, formula, people.take(np.isnan(values)), moved is not None)
            else:
                values = np.full(len(people), float(amount))
            amounts[COLUMNS[key]] = values
        return amounts

    def _require_numbers(self, key: str, formula: BoundFormula, lacking: People, has_moved: bool) -> None:
        if not len(lacking):
            return
        places = self.places.join(lacking.records, "record_number", "semi").sort("file", "data_row")
        rows = places.filter(file=(file := places["file"][0]))["data_row"].head(ROWS_TO_NAME)
        read = sorted({it.name for it in formula.reads})
        gaps = [name for name in read if np.isnan(lacking.columns[name]).any()]
        cause = (
            f"{listing(gaps)} is a gap there. Fill it, or give the formula a default with coalesce"
            if gaps
            else f"Look for a division by zero in what it reads, {listing(read)}"
        )
        raise InputError(
            f"money.{key}: the formula gives no finite number for {len(lacking):,} rows"
            f"{' after a move' if has_moved else ''}, such as data row {', '.join(map(str, rows))} "
            f"of {file}. {cause}."
        )
