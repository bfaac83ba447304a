"""`counterplay init`: writes a commented study file from what a data file holds."""

import json
import os
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from ingestion import column_profiles
from ingestion.cells import columns_of
from ingestion.column_profiles import Profile
from ingestion.readers.files import read_tables
from ingestion.readers.table import Query
from ingestion.sources.data_source import named_files
from models.errors import InputError, listing
from models.study.setting import GROUP
from models.study.source import Format
from models.study.study_file import builtin_settings

TEMPLATE = Path(__file__).with_name("draft.toml.jinja")
ROWS_TO_PROFILE = 50_000
MOSTLY_GAPS = 0.5
MANY_GAPS = 0.2


def write_draft(data: Path, study: Path) -> int:
    """Write a draft study, and give the number of places that the user must confirm."""
    if study.exists() or study.is_symlink():
        raise InputError(f"{study}: exists already, and is never overwritten. Name another with --study.")
    text = draft(data, study.absolute().parent)
    try:
        with study.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"{study}: cannot be written: {error.strerror}.") from error
    return text.count("# CONFIRM")


def draft(data: Path, folder: Path) -> str:
    if not (files := named_files(data)):
        raise InputError(f"{data}: there is no such file, or folder with files.")
    table = read_tables(files[0], Query(None, rows=ROWS_TO_PROFILE))[0]
    height = min(table.height - table.ends_in_totals, ROWS_TO_PROFILE)
    profiles = list(map(column_profiles.profile, columns_of(table.head(height), Format()).values()))

    ids = [found for found in profiles if column_profiles.is_identifier(found)]
    usable = [
        found for found in profiles if found not in ids and found.kind != "other" and len(found.values) > 1
    ]
    if not (label := column_profiles.guess_label(usable)):
        label = next((found for found in reversed(usable) if found.numbers is not None), None)
    usable = [found for found in usable if found is not label and found.gap_share <= MOSTLY_GAPS]
    group = column_profiles.guess_group(usable)
    inputs = [found for found in usable if found is not group]
    features = [
        it for it in inputs if it.kind != "category" and not it.words & {*column_profiles.GROUP_WORDS}
    ]
    if not (label and group and features):
        raise InputError(
            f"{table.place}: a study needs an outcome, a group and a number that people can change, "
            f"and not all three are among {listing(table.header)}."
        )

    name = re.sub(r"\W+", "_", data.absolute().name.split(".")[0]).strip("_").lower() or "applicants"
    return _render(
        name=f"my_{name}" if name in builtin_settings() else name,
        data=Path(os.path.relpath(data.absolute(), folder)).as_posix(),
        id=next((found for found in ids if found.words & column_profiles.ID_WORDS and len(files) == 1), None),
        label=label,
        favourable=column_profiles.guess_favourable(label)
        if len(label.values) <= column_profiles.MOST_GROUPS
        else None,
        group=group,
        has_named_groups=len(group.values) <= column_profiles.MOST_GROUPS,
        features=features,
        fixed=[found for found in inputs if found not in features],
        left_out=[found for found in profiles if found not in (label, group, *inputs)],
        faults=[found for found in inputs if found.fault],
        has_many_gaps=sum(found.gap_share for found in inputs) > MANY_GAPS,
    )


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
