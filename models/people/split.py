"""Splits the records into those that train the policies and those held out.

A record's side depends on the seed and its own identity alone, so adding or reordering rows barely
changes who is asked. Changing a hash here changes who is asked, and so what users must pay for again.
"""

import hashlib
from collections.abc import Mapping

import numpy as np
import numpy.typing as npt
import polars as pl

Hashes = npt.NDArray[np.uint64]

HELD_OUT_ONE_IN = 5


def identities(columns: Mapping[str, pl.Series]) -> Hashes:
    """Hash each row's values and its occurrence number among equal rows."""
    hashes = np.zeros(len(next(iter(columns.values()))), dtype=np.uint64)
    for name in sorted(columns):
        hashes = _mix(hashes ^ hashes_of(columns[name]))
    occurrence = pl.DataFrame({"hash": hashes}).select(pl.int_range(pl.len()).over("hash")).to_series()
    return _mix(hashes ^ occurrence.to_numpy().astype(np.uint64))


def split(records: pl.DataFrame, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Split the records into those for training and those held out, each in hash order.

    A user's own `holdout` decides the sides, and then the seed decides only the order. The rows of one
    person share a side, and follow one another.
    """
    persons = records.get_column("person_identity", default=records["identity"]).fill_null(
        records["identity"]
    )
    key = _mix(persons.to_numpy() ^ _mix(np.array([seed], dtype=np.uint64)))
    order = np.argsort(key, kind="stable")
    is_held_out = key[order] % HELD_OUT_ONE_IN == 0
    if (stated := records.get_column("is_held_out", default=None)) is not None and not stated.has_nulls():
        is_held_out = stated.to_numpy()[order].astype(bool)
    return records[order[~is_held_out]], records[order[is_held_out]]


def draws(record_numbers: pl.Series, seed: int) -> npt.NDArray[np.int64]:
    """Give each record a random number, which does not depend on the records beside it."""
    return (
        _mix(record_numbers.to_numpy().astype(np.uint64) ^ _mix(np.array([seed], np.uint64))) >> 1
    ).astype(np.int64)


def hashes_of(column: pl.Series) -> Hashes:
    if column.dtype == pl.String:
        column = column.fill_null("")
        hashes = {
            text: int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())
            for text in column.unique()
        }
        return column.replace_strict(hashes, return_dtype=pl.UInt64).to_numpy().astype(np.uint64)
    numbers = column.cast(pl.Float64).fill_null(np.inf).to_numpy()  # the bits of a NaN vary by machine
    return (numbers + 0.0).view(np.uint64)  # adding 0.0 turns -0.0 into 0.0


def _mix(bits: Hashes) -> Hashes:
    """Take one step of SplitMix64. Polars' and DuckDB's own hashes may change between versions."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
