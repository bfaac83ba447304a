"""Turns raw tables into a setting's dataset: filters rows, reads values, and drops rows with gaps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from ingestion import census
from ingestion.cells import Column, columns_of, require_one_unit
from ingestion.column_kinds import ColumnKind, find_kind, known_kind
from ingestion.file_cells import file_columns
from ingestion.indicators import read_indicators
from ingestion.labels import check_outcomes, is_flag, read_groups, read_holdout, read_labels, read_other_group
from ingestion.readers.table import RawTable
from ingestion.sampling import check_sides, read_persons, read_weights
from models.errors import InputError, listing
from models.frames import Row
from models.spelling import canonical
from models.study.inputs import BOOLEAN_LEVELS, MOST_CATEGORIES, Feature
from models.study.setting import GROUP, Setting

FileColumns = dict[str, Column]


@dataclass(frozen=True)
class Dataset:
    rows: pl.DataFrame
    """Kept rows: `file`, `data_row`, `is_favourable`, `group_name`, `group_value`, and perhaps `id`,
    `person`, `sample_weight`, `is_held_out`, `file_score` and an `other_group_N` for each of `other_groups`.
    """

    inputs: dict[str, pl.Series]
    """For the same rows, each input by name: numbers, or text for a category. A gap to impute is null."""

    levels: dict[str, list[str]]
    """For each input that is text, and for the group: the names of its values, in order."""

    spellings: dict[str, list[str]]
    """The same as the file writes them, which is what a model that was trained on the file knows."""

    dropped: pl.DataFrame
    """`file`, `data_row`, `reason`, and `is_filtered`, which is false for a gap."""

    reference_group: str

    written: dict[str, pl.Series]
    """For a user's policy alone: the kept rows' cells as the file has them, for each input and the group."""

    file_columns: pl.DataFrame | None
    decimals: dict[str, int] = field(default_factory=dict)
    """For each derived input that the file has coarsely rounded, the digits that are left."""


def wanted_columns(setting: Setting) -> set[str]:
    others = [other.column for others in setting.substitutes.values() for other in others]
    others += map(setting.column_of, setting.derived)
    return {*setting.required_columns, *setting.keep, *others, *census.wanted_columns(setting.census)}


def offered_columns(table: RawTable, setting: Setting) -> set[str]:
    """Find the setting's columns that a table has, itself or through a substitute."""
    substituted = {
        name for name, others in setting.substitutes.items() if any(o.column in table.columns for o in others)
    }
    return {*table.columns, *substituted}


def prepare(
    tables: Sequence[RawTable],
    setting: Setting,
    is_preselected: bool = False,
    known: Mapping[str, Row] | None = None,
) -> Dataset:
    """Turn raw tables into a dataset. Census files that are `is_preselected` need no filter by state.

    With the `known` rows of `data_columns`, each column is of the kind that it was there.
    """
    files = _side_by_side([_columns(table, setting) for table in tables], known or {})
    if setting.census:
        census.check_states(setting.census, files)
        census.adjust_incomes(setting.census, files)
    specs = {  # a derived input that the files lack is computed afterwards
        name: spec
        for name, spec in setting.columns.items()
        if all(setting.column_of(name) in columns for columns in files)
    }
    sources = {
        name: [columns[setting.column_of(name)].with_gap_codes(spec.missing) for columns in files]
        for name, spec in specs.items()
    }
    kinds = {
        name: known_kind(spec, known[name]) if known else find_kind(spec, sources[name])
        for name, spec in specs.items()
    }
    levels = {name: specs[name].levels or BOOLEAN_LEVELS for name in kinds if kinds[name] == "ordered"}
    check_outcomes(setting.label, [columns[setting.label.column] for columns in files])
    rows = pl.concat(
        _read_rows(
            columns,
            {name: it[number] for name, it in sources.items()},
            setting,
            kinds,
            levels,
            is_preselected,
        )
        for number, columns in enumerate(files)
    )
    for name in (name for name in kinds if kinds[name] == "number" and len(files) > 1):
        require_one_unit(sources[name])

    kept, place = rows.filter(pl.col("reason").is_null()), tables[0].place
    inputs = {name: kept[f"input_{number}"] for number, name in enumerate(specs)}
    for name in (name for name in kinds if kinds[name] in ("category", "indicators")):
        is_unlimited = setting.takes_any_text and name in setting.fixed and name not in setting.misreports
        inputs[name] = _unify(inputs[name], name, place, is_unlimited)
        own = sorted(inputs[name].drop_nulls().unique())
        # A formula may name a known category that these rows happen to lack.
        levels[name] = list(dict.fromkeys([*own, *(known[name]["levels"] if known else ())]))
    reference = setting.group.reference or setting.group.declared[0]
    if not setting.group.declared:
        names = _unify(kept["group_name"], setting.group.column, place)
        kept = kept.with_columns(group_name=names, group_value=names)
    for number, name in enumerate(setting.other_groups):
        kept = kept.with_columns(_unify(kept[f"other_group_{number}"], name, place))
    levels[GROUP] = sorted(kept["group_name"].unique(), key=lambda name: (name != reference, name))
    if setting.has_group:
        sources[GROUP] = [columns[setting.group.column] for columns in files]
    aliases = {name: written for written, name in setting.group.names.items()}
    if setting.id:
        _check_ids(kept, setting.id)
    if setting.holdout and kept.height and kept["is_held_out"].n_unique() < 2:
        raise InputError(
            f"{place}: holdout.value should match some rows and not all. {setting.holdout.column!r} holds "
            f"{listing(files[0][setting.holdout.column].values)}."
        )
    if setting.person and setting.holdout:
        check_sides(kept, setting.person)
    is_kept, seen = rows["reason"].is_null(), {GROUP, *setting.model_inputs}
    return Dataset(
        rows=kept.drop("reason", "is_filtered", pl.selectors.starts_with("input_")),
        inputs=inputs,
        levels=levels,
        spellings={
            name: _as_written(
                [aliases.get(n, n) for n in names] if name == GROUP else names, sources[name][0]
            )
            for name, names in levels.items()
            if name in sources
        },
        dropped=rows.drop_nulls("reason").select("file", "data_row", "reason", "is_filtered"),
        reference_group=reference,
        written={
            name: pl.concat(column.written for column in columns).filter(is_kept)
            for name, columns in (sources.items() if setting.user_policies else ())
        },
        file_columns=file_columns({name: it[0] for name, it in sources.items() if name in seen})
        if setting.user_policies
        else None,
    )


def _ignored(table: RawTable, setting: Setting) -> dict[str, pl.Series]:
    """Find the rows that are no person's, by reason."""
    rows = {
        "it is listed in format.ignore_rows": setting.format.ignored_in(table.place),
        "it holds totals": table.total_rows,
    }
    return {reason: table.is_among(numbers) for reason, numbers in rows.items() if numbers}


def is_ignored(table: RawTable, setting: Setting) -> pl.Series:
    return table.is_among([*setting.format.ignored_in(table.place), *table.total_rows])


def _columns(table: RawTable, setting: Setting) -> FileColumns:
    ignored = is_ignored(table, setting)
    columns = columns_of(table, setting.format, ignored if ignored.any() else None)
    for name, others in setting.substitutes.items():
        for other in others:
            if name not in columns and (column := columns.get(other.column)):
                columns[name] = (
                    column.with_cells(column.lookup(other.values, pl.String)) if other.values else column
                )
    for name, spec in setting.inputs.items():
        if isinstance(spec, Feature) and spec.indicators:
            columns[setting.column_of(name)] = read_indicators(name, spec.indicators, columns)
    if setting.census:
        census.check_codes(columns)
    return columns


def _side_by_side(files: Sequence[FileColumns], known: Mapping[str, Row]) -> list[FileColumns]:
    """Show each column its namesakes in the other files, and the categories that it is known to have."""
    categories = {it["source_column"]: it["spellings"] for it in known.values() if it["is_categorical"]}

    def shown(name: str, column: Column) -> Column:
        seen = column.with_cells(pl.Series(categories.get(name) or [], dtype=pl.String))
        return replace(column, elsewhere=[seen, *(it[name] for it in files if name in it)])

    return [{name: shown(name, it) for name, it in columns.items()} for columns in files]


def _read_rows(
    columns: FileColumns,
    inputs: FileColumns,
    setting: Setting,
    kinds: dict[str, ColumnKind],
    levels: dict[str, list[str]],
    is_preselected: bool,
) -> pl.DataFrame:
    """Read every row of one file, with the reason for dropping it, if there is one."""
    label = columns[setting.label.column]
    # Users' names stay out of the frame, where polars would take some of them for patterns.
    values, spared = _describe_people(columns, setting), setting.money_only
    needed = {"is_favourable": label.name} if setting.unlabelled == "drop" else {}
    needed |= {"group_name": columns[setting.group.column].name} if setting.has_group else {}
    for number, (name, kind) in enumerate(kinds.items()):
        column = inputs[name]
        if kind == "ordered":
            read = column.lookup({level: rank for rank, level in enumerate(levels[name])}, pl.Float64)
        else:
            read = {"category": column.categories, "indicators": column.text, "number": column.numbers}[
                kind
            ]()
        values[f"input_{number}"] = read
        needed |= {f"input_{number}": column.name} if setting.gaps == "drop" and name not in spared else {}
    if setting.id:
        values["id"], needed["id"] = columns[setting.id].text(), setting.id

    passing = _filters(columns, setting, is_preselected)
    is_wanted = pl.select(
        pl.all_horizontal(pl.repeat(True, label.table.height), *passing.values())
    ).to_series()
    if setting.person:
        values["person"] = read_persons(columns[setting.person], is_wanted)
    if setting.weight:
        values["sample_weight"] = read_weights(columns[setting.weight], is_wanted)
        passing[f"{setting.weight} is 0"] = values["sample_weight"] > 0
    reasons = [*passing, *(f"{name} is missing" for name in needed.values())]
    fails = [
        *(~passes.fill_null(False) for passes in passing.values()),
        *(values[k].is_null() for k in needed),
    ]
    none = pl.repeat(None, label.table.height, dtype=pl.Int32)
    first = pl.select(
        pl.coalesce(*(pl.when(rows).then(number) for number, rows in enumerate(fails)), none)
    ).to_series()
    return pl.DataFrame(values).with_columns(
        data_row=label.table.data_rows,
        file=pl.lit(label.table.place),
        reason=pl.Series(reasons, dtype=pl.String).gather(first),
        is_filtered=first < len(passing),
    )


def _describe_people(columns: FileColumns, setting: Setting) -> dict[str, pl.Series]:
    """Read all that is known of each row beside its inputs and its id."""
    label = columns[setting.label.column]
    values = {"is_favourable": read_labels(label, setting.label)}
    if setting.has_group:
        values |= read_groups(columns[setting.group.column], setting.group)
    else:
        everyone = pl.repeat(setting.group.reference, label.table.height, eager=True)
        values |= {"group_name": everyone, "group_value": everyone}
    for number, (name, other) in enumerate(setting.other_groups.items()):
        values[f"other_group_{number}"] = read_other_group(columns[other.column or name], other)
    if setting.holdout:
        values["is_held_out"] = read_holdout(columns[setting.holdout.column], setting.holdout)
    if setting.policy and setting.policy.score_column:
        values["file_score"] = columns[setting.policy.score_column].numbers()
    return values


def _filters(columns: FileColumns, setting: Setting, is_preselected: bool) -> dict[str, pl.Series]:
    """Say which rows pass, by the reason for leaving out the others."""
    label = columns[setting.label.column]
    passing = {reason: ~rows for reason, rows in _ignored(label.table, setting).items()}
    if setting.census and not is_preselected:
        passing |= census.filters(setting.census, columns, label.table.place)
    for name, rule in sorted(setting.keep.items()):
        if name in columns and not (name == setting.label.column and is_flag(label, setting.label)):
            is_above = columns[name].numbers() > rule.above
            passing[f"{name} is not above {rule.above:.15g}"] = is_above.fill_null(rule.or_missing)
    return passing


def _commonest_first(cells: pl.Series) -> list[str]:
    return [
        text for _, text in sorted((-count, text) for text, count in cells.drop_nulls().value_counts().rows())
    ]


def _unify(categories: pl.Series, name: str, place: str, is_unlimited: bool = False) -> pl.Series:
    """Spell each category one way, as most rows do."""
    chosen: dict[str, str] = {}
    mapping = {
        text: chosen.setdefault(canonical(text), text) for text in _commonest_first(categories.alias("c"))
    }
    if len(chosen) > MOST_CATEGORIES and not is_unlimited:
        raise InputError(
            f"{place}: {name!r} has {len(chosen):,} different values, and the most is {MOST_CATEGORIES}. "
            "Merge some, or leave the column out."
        )
    return categories.replace(mapping) if mapping else categories


def _as_written(levels: Sequence[str], column: Column) -> list[str]:
    key = column.key_among(levels)
    written = {key(text): text for text in reversed(_commonest_first(column.cells.alias("c")))}
    return [written.get(key(level), level) for level in levels]


def _check_ids(kept: pl.DataFrame, column: str) -> None:
    repeated = kept.filter(~pl.col("id").is_first_distinct())
    if repeated.height:
        file, row, value = repeated.select("file", "data_row", "id").row(0)
        raise InputError(
            f"{file}: data row {row}: the id {column!r} is {value!r}, as in an earlier row. "
            "If one person has several rows, name that column in `person`, and not in `id`."
        )
