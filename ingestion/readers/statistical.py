"""Reads the files of Stata, SAS and SPSS."""

import io
from dataclasses import replace
from typing import IO, Any

import numpy as np

from ingestion.readers import limits
from ingestion.readers.table import Query, RawTable
from ingestion.readers.typed import from_values
from models.errors import InputError

FORMATS = {".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport", ".sav": "sav"}
"""By suffix, as pyreadstat names them."""


def read_statistical(kind: str, file: IO[bytes], place: str, query: Query) -> RawTable:
    import pyreadstat

    content = file.read(limits.MOST_WORKBOOK_BYTES + 1)
    limits.require(len(content), limits.MOST_WORKBOOK_BYTES, "bytes")

    def read(**options: Any) -> Any:
        try:
            reader = getattr(pyreadstat, f"read_{kind}")
            return reader(
                io.BytesIO(content), output_format="dict", encoding=query.format.encoding, **options
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise InputError(
                f"cannot be read: {error}. If it is not damaged, see format.encoding."
            ) from error

    about = read(metadataonly=True)[1]
    limits.require(about.number_rows or 0, limits.MOST_ROWS, "rows")
    found = query.match(header := about.column_names)
    names = {number: header[number] for number in {0, *found.values()}}
    columns = read(usecols=list(names.values()), row_limit=query.rows or 0)[0]
    singles = [it for it, number in found.items() if about.readstat_variable_types[header[number]] == "float"]
    values = {number: _cells(columns[name], about, name) for number, name in names.items()}
    return replace(from_values(place, header, found, values), single_precision=singles)


def _cells(column: Any, about: Any, name: str) -> list[Any]:
    """Give a column's values, or their labels if each has one. Among amounts, a label marks a code."""
    values = [None if it != it else it for it in list(column)]
    labels = about.variable_value_labels.get(name, {})
    if labels and labels.keys() >= set(values) - {None}:
        return [labels.get(it) for it in values]
    if about.readstat_variable_types[name] == "float":  # with the digits that were typed
        return [it and float(str(np.float32(it))) for it in values]
    return values
