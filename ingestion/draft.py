"""`counterplay init`: writes a commented study file from what a data file holds."""

import json
import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from ingestion import column_profiles, column_roles
from ingestion.cells import columns_of
from ingestion.column_profiles import MOST_GROUPS, Profile
from ingestion.points_card import read_card
from ingestion.readers.files import read_tables
from ingestion.readers.table import ONE_COLUMN, Query, RawTable
from ingestion.sources.data_source import named_files
from models.errors import InputError, listing, suggestion
from models.spelling import column_key
from models.study.policy import FILE_KINDS
from models.study.section import FUNCTION
from models.study.setting import GROUP
from models.study.source import Format
from models.study.study_file import builtin_settings

TEMPLATE = Path(__file__).with_name("draft.toml.jinja")
ROWS_TO_PROFILE = 50_000
MOSTLY_GAPS = 0.5
MANY_GAPS = 0.2


@dataclass(frozen=True)
class Choices:
    """What the user has said, so that it need not be guessed."""

    label: str | None = None
    group: str | None = None
    policy: str | None = None


def write_draft(data: Path, study: Path, choices: Choices | None = None) -> int:
    """Write a draft study, and give the number of places that the user must confirm."""
    if study.exists() or study.is_symlink():
        raise InputError(f"{study}: exists already, and is never overwritten. Name another with --study.")
    text = draft(data, study.absolute().parent, choices or Choices())
    try:
        with study.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"{study}: cannot be written: {error.strerror}.") from error
    return text.count("# CONFIRM")


def draft(data: Path, folder: Path, choices: Choices) -> str:
    if not (files := named_files(data)):
        raise InputError(f"{data}: there is no such file, or folder with files.")
    table = read_tables(files[0], Query(None, rows=ROWS_TO_PROFILE))[0]
    _require_header(table)
    height = min(table.height - table.ends_in_totals, ROWS_TO_PROFILE)
    profiles = list(map(column_profiles.profile, columns_of(table.head(height), Format()).values()))

    ids = [found for found in profiles if column_profiles.is_identifier(found)]
    weight, person = column_roles.guess_weight(profiles), column_roles.guess_person(profiles)
    usable = [
        it
        for it in profiles
        if it not in (*ids, weight, person) and it.kind != "other" and len(it.values) > 1
    ]
    label = _named(choices.label, "--label", profiles) or column_roles.guess_label(usable)
    if not label:
        candidates = [found.name for found in column_roles.label_candidates(usable)]
        raise InputError(
            f"{table.place}: no column is clearly the outcome. Name it with --label. "
            + (
                f"The candidates are {listing(candidates)}."
                if candidates
                else f"It has {listing(table.header)}."
            )
        )
    usable = [found for found in usable if found is not label and found.gap_share <= MOSTLY_GAPS]
    group = _named(choices.group, "--group", profiles) or column_roles.guess_group(usable)
    for role, chosen in (("--label", label), ("--group", group)):
        if chosen and not 1 < len(chosen.values) <= MOST_GROUPS and chosen.numbers is None:
            raise InputError(
                f"{role}: {chosen.name!r} should hold numbers, or 2 to {MOST_GROUPS} different values."
            )
    inputs = [found for found in usable if found is not group]
    if not (features := [found for found in inputs if not column_roles.is_unchangeable(found)]):
        raise InputError(
            f"{table.place}: a study needs a number that people can change, and there is none among "
            f"{listing(table.header)}."
        )

    name = re.sub(r"\W+", "_", data.absolute().name.split(".")[0]).strip("_").lower() or "applicants"
    has_codes = any(found.gap_codes for found in inputs)
    return _render(
        name=f"my_{name}" if name in builtin_settings() else name,
        data=_relative(data, folder),
        id=next((found for found in ids if found.words & column_profiles.ID_WORDS and len(files) == 1), None),
        weight=weight,
        person=person,
        label=label,
        favourable=column_roles.guess_favourable(label) if len(label.values) <= MOST_GROUPS else None,
        group=group,
        has_named_groups=group and len(group.values) <= MOST_GROUPS,
        group_candidates=[found.name for found in column_roles.group_candidates(inputs)],
        policy=_policy(choices.policy, folder) if choices.policy else None,
        features=features,
        fixed=[found for found in inputs if found not in features],
        left_out=[found for found in profiles if found not in (label, group, weight, person, *inputs)],
        repeated=[it for it, count in Counter(table.header).items() if count > 1 and it not in table.columns],
        faults=[found for found in inputs if found.fault],
        has_codes=has_codes,
        has_gaps=any(found.gap_share for found in inputs),
        has_many_gaps=has_codes or sum(found.gap_share for found in inputs) > MANY_GAPS,
    )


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
    return alike[0]


def _policy(source: str, folder: Path) -> dict[str, str]:
    """Choose the key that names a policy: `function`, a model's `file`, or a card of `points`."""
    if re.fullmatch(FUNCTION, source):
        return {"key": "function", "source": source}
    if not (path := Path(source)).is_file():
        raise InputError(f"--policy: {source} is neither a file nor written module:function.")
    if not (is_model := path.suffix.casefold() in FILE_KINDS):
        read_card(path)
    return {"key": "file" if is_model else "points", "source": _relative(path, folder)}


def _relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path.absolute(), folder)).as_posix()


def _render(**facts: Any) -> str:
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters |= {"text": _text, "key": _key, "shown": _shown, "median": _median}
    return environment.from_string(TEMPLATE.read_text(encoding="utf-8")).render(facts, reserved=GROUP)


def _text(value: object) -> str:
    """Write a TOML string or list, all on one line. JSON's escapes are TOML's too."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _text(name)


def _shown(found: Profile) -> str:
    if found.numbers is not None and len(found.values) > 2:
        values = found.numbers.to_numpy()
        summary = f"{values.min():,.10g} to {values.max():,.10g}"
    else:
        summary = listing(found.values, limit=6) or "nothing"
    return summary + (f"; {found.gap_share:.1%} are gaps" if found.gap_share else "")


def _median(found: Profile) -> str:
    assert found.numbers is not None
    return f"{found.numbers.quantile(0.5, 'lower'):.15g}"
