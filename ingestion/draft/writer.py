"""Reads a data file, gives each column its role, and writes the draft."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ingestion.cells import columns_of
from ingestion.draft import roles
from ingestion.draft.outline import Outline
from ingestion.draft.policy_trials import Trier, with_policy
from ingestion.draft.profiles import ID_WORDS, MOST_GROUPS, Profile, is_identifier, profile
from ingestion.points_card import read_card
from ingestion.readers.delimited import RAGGED, RAGGED_ADVICE
from ingestion.readers.files import read_tables
from ingestion.readers.table import ONE_COLUMN, Query, RawTable
from ingestion.sources.data_source import named_files
from models.errors import InputError, listing, suggestion
from models.spelling import column_key, is_summary
from models.study.policy import FILE_KINDS
from models.study.section import FUNCTION
from models.study.source import Format
from models.study.study_file import builtin_settings

ROWS_TO_PROFILE = 50_000
LONGEST_FOOTER = 20
MOSTLY_GAPS = 0.5


@dataclass(frozen=True)
class Choices:
    """What the user has said, so that it need not be guessed."""

    label: str | None = None
    group: str | None = None
    policy: str | None = None
    trust_code: bool = False


def write_draft(data: Path, study: Path, choices: Choices, try_out: Trier) -> int:
    """Write a draft study, and give the number of places that the user must confirm."""
    if study.exists() or study.is_symlink():
        raise InputError(f"{study}: exists already, and is never overwritten. Name another with --study.")
    folder = study.absolute().parent
    outline = _outline(data, folder, choices)
    if choices.policy:
        outline = with_policy(outline, _source(choices.policy, folder), folder, choices.trust_code, try_out)
    text = outline.text()
    try:
        with study.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"{study}: cannot be written: {error.strerror}.") from error
    return text.count("# CONFIRM")


def _outline(data: Path, folder: Path, choices: Choices) -> Outline:
    """Draft all that the file shows by itself."""
    if not (files := named_files(data)):
        raise InputError(f"{data}: there is no such file, or folder with files.")
    table, *others = read_tables(files[0], Query(None, rows=ROWS_TO_PROFILE, ragged_rows=LONGEST_FOOTER))
    _require_header(table)
    footer = _footer(table)
    is_person = ~table.is_among([*footer, *table.total_rows])
    people = table.only(is_person & (is_person.cum_sum() <= ROWS_TO_PROFILE))
    profiles = list(map(profile, columns_of(people, Format()).values()))

    ids, holdout = list(filter(is_identifier, profiles)), roles.guess_holdout(profiles)
    weight, person = roles.guess_weight(profiles), roles.guess_person(profiles)
    apart = [*ids, weight, person, holdout and holdout[0]]
    usable = [it for it in profiles if it not in apart and it.kind != "other" and len(it.values) > 1]
    label = _named(choices.label, "--label", profiles) or _guessed_label(usable, table)
    usable = [it for it in usable if it is not label and it.gap_share <= MOSTLY_GAPS]
    group = _named(choices.group, "--group", profiles) or roles.guess_group(usable)
    is_cut = bool(group and len(group.values) > MOST_GROUPS)
    unsure = {"label": not roles.is_plain_outcome(label), "group": is_cut or not choices.group}
    name = re.sub(r"\W+", "_", data.absolute().name.split(".")[0]).strip("_").lower() or "applicants"
    notes = footer if {*footer} - {*table.total_rows} else []
    outline = Outline(
        name=f"my_{name}" if name in builtin_settings() else name,
        data=_relative(data, folder),
        table=people,
        profiles=profiles,
        footer={str(Path(table.place).relative_to(data)): notes}
        if notes and (files[1:] or others)
        else notes,
        label=label,
        group=group,
        id=next((it for it in ids if it.words & ID_WORDS and len(files) == 1), None),
        weight=weight,
        person=person,
        holdout=holdout,
        unsure=frozenset(key for key, is_unsure in unsure.items() if is_unsure),
    )
    inputs = [it for it in usable if it is not group and not roles.is_prediction(it)]
    return outline.taking(inputs)


def _require_header(table: RawTable) -> None:
    if len(table.header) == 1:
        raise InputError(f"{table.place}: {ONE_COLUMN}")
    numbers = [name for name in table.header if re.fullmatch(r"\s*-?\d+([.,]\d+)?\s*", name)]
    repeats_below = any(name in cells for name, cells in table.columns.items())
    if len(numbers) * 2 > len(table.header) or (numbers and repeats_below):
        raise InputError(
            f"{table.place}: the first row, {listing(table.header, limit=6)}, looks like data. "
            "Add a header row that names each column."
        )


def _footer(table: RawTable) -> list[int]:
    """Number the last rows that are totals or notes, and refuse a ragged row before them."""
    cells = pl.DataFrame({str(number): it for number, it in enumerate(table.columns.values())})
    is_ragged = cells.to_series() == RAGGED
    filled = cells.select(pl.sum_horizontal(pl.all().ne("").fill_null(False))).to_series()
    is_note = is_ragged | ((filled <= 1) & (cells.width > 2))
    last = table.height
    while last > 1 and (
        is_note[last - 1] or last in table.total_rows or is_summary(cells[last - 1, 0] or "")
    ):
        last -= 1
    if len(stray := is_ragged[:last].arg_true()):
        raise InputError(
            f"{table.place}: data row {stray[0] + 1} has the wrong number of fields. {RAGGED_ADVICE}"
        )
    return list(range(last + 1, table.height + 1)) if is_note[last:].any() else []


def _guessed_label(usable: list[Profile], table: RawTable) -> Profile:
    if label := roles.guess_label(usable):
        return label
    candidates = [found.name for found in roles.label_candidates(usable)]
    offered = f"The candidates are {listing(candidates)}" if candidates else f"It has {listing(table.header)}"
    raise InputError(f"{table.place}: no column is clearly the outcome. Name it with --label. {offered}.")


def _named(name: str | None, flag: str, profiles: list[Profile]) -> Profile | None:
    if name is None:
        return None
    alike = [it for it in profiles if it.name == name] or [
        it for it in profiles if column_key(it.name) == column_key(name)
    ]
    if not alike:
        raise InputError(
            f"{flag}: there is no column {name!r}. {suggestion(name, [it.name for it in profiles])}"
        )
    if not 1 < len(alike[0].values) <= MOST_GROUPS and not (
        alike[0].kind == "number" and len(alike[0].known)
    ):
        raise InputError(f"{flag}: {name!r} should hold numbers, or 2 to {MOST_GROUPS} different values.")
    return alike[0]


def _source(policy: str, folder: Path) -> dict[str, str]:
    """Choose the key that names a policy: `function`, a model's `file`, or a card of `points`."""
    if re.fullmatch(FUNCTION, policy):
        return {"function": policy}
    if not (path := Path(policy)).exists():
        raise InputError(f"--policy: {policy} is neither a file nor written module:function.")
    try:
        read_card(path)
    except InputError:
        if not (path.is_dir() or path.suffix.casefold() in FILE_KINDS):
            raise
        return {"file": _relative(path, folder)}
    return {"points": _relative(path, folder)}


def _relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path.absolute(), folder)).as_posix()
