"""Lays out what a study assumes of a setting as tables, and makes the levers from those."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from models.errors import InputError
from models.frames import Frames, Row
from models.people.formulas import BoundFormula, DerivedInputs
from models.people.grain import Grain
from models.people.levers import Terms, destinations, make_lever
from models.people.moves import Levers
from models.study.input_tables import STATED, Role
from models.study.inputs import MOST_CATEGORIES, Feature, Input, Misreport
from models.study.setting import GROUP, Setting


def describe_assumptions(setting: Setting, data: Row, columns: pl.DataFrame) -> Frames:
    """Give the rows of `settings`, `features` and `rules`, from `data_summaries` and `data_columns`."""
    assumed = {
        "goal": setting.goal,
        "units": setting.units,
        "is_balanced": setting.balanced,
        "is_capped": setting.capped,
        "is_feasible": setting.feasible,
        "effort_limit": setting.effort_limit,
        "equivalence_margin": setting.equivalence_margin,
        "agents_from": setting.agents_from,
        "gaps": setting.gaps,
        "paper_setting": setting.like,
        "weight_column": setting.weight,
        "person_column": setting.person,
        "money_unit": setting.money and setting.money.unit,
        "applicants_per_year": setting.money and setting.money.applicants_per_year,
    }
    by_name, levers = {row["feature"]: row for row in columns.rows(named=True)}, setting.levers
    for place, text in setting.formulas():
        BoundFormula(place, text, by_name)  # so that a mistake in one shows now
    features = [row | _describe_column(row, setting) for row in by_name.values()]
    stated = {"role": Role.MISREPORT.value, "is_in_model": False}
    features += [
        it | stated | {"feature": STATED + it["feature"]}
        for it in features
        if it["feature"] in setting.misreports
    ]
    features = [
        it | _describe_lever(it, levers[it["feature"]]) if it["feature"] in levers else it for it in features
    ]
    return {
        "settings": pl.DataFrame([data | assumed]),
        "rules": pl.DataFrame({"rule": list(setting.rules), "condition": list(setting.rules.values())}),
        "features": pl.DataFrame(features, schema_overrides={"title": pl.String}, infer_schema_length=None),
    }


def unlisted_misreports(setting: Setting, features: pl.DataFrame, scaling: Mapping[str, Row]) -> pl.DataFrame:
    """Give rows like those of `features` for each further misreport that an advisor could think of.

    It goes as far as the real lever does, or else one deviation for a unit of effort.
    """
    barred = {*setting.misreports, *setting.derived, *setting.group_inputs}
    rows = []
    for row in features.filter(pl.col("feature").is_in([*setting.inputs.keys() - barred])).rows(named=True):
        name, real = row["feature"], setting.features.get(row["feature"])
        if len(row["levels"] or ()) > MOST_CATEGORIES:
            continue
        if row["is_categorical"]:
            keys = Misreport(categorical=True, switch_effort=real.switch_effort if real else 1)
        elif real:
            keys = Misreport(reach=real.reach, conversion=real.conversion)
        else:
            keys = Misreport(conversion=scaling[name]["deviation"] if setting.units == "raw" else None)
        row |= {"feature": STATED + name, "role": Role.UNLISTED.value, "is_in_model": False}
        rows.append(row | _describe_lever(row, keys.of(setting.inputs[name])))
    return pl.DataFrame(rows, features.schema)


def _describe_column(column: Row, setting: Setting) -> Row:
    name, levels = column["feature"], column["levels"]
    keys = setting.inputs.get(name, Input())
    formula = setting.derived[name].formula if name in setting.derived else None
    low, high = (0, len(levels) - 1) if levels and not column["is_categorical"] else keys.bounds
    return {
        "description": f"the group, by {setting.group.column or 'nothing'}"
        if name == GROUP
        else keys.description,
        "title": keys.title,
        "is_in_prompt": name in {GROUP, *setting.inputs} - setting.hidden_from_advisors,
        "min_value": None if low is None else float(low),
        "max_value": None if high is None else float(high),
        "formula": formula if column["decimals"] is None else f"round({formula}, {column['decimals']})",
    }


def _describe_lever(column: Row, keys: Feature) -> Row:
    name = column["feature"]
    if column["is_categorical"] != keys.categorical:
        raise InputError(
            f"{name}: set categorical = true on both the misreport and its input, or on neither."
        )
    return {
        "description": keys.description,
        "title": keys.title,
        "conversion": None if keys.reach else keys.conversion or 1.0,
        "is_conversion_stated": keys.conversion is not None,
        "reach": keys.reach and str(keys.reach),
        "is_causal": keys.causal,
        "direction": keys.direction,
        "switch_effort": keys.switch_effort if keys.categorical else None,
        "switch_to": destinations(name, keys, column["levels"]) if keys.categorical else None,
        "lever_keys": keys.model_dump_json(exclude_defaults=True),
    }


def make_levers(features: pl.DataFrame, grains: Mapping[str, Grain], terms: Terms) -> Levers:
    """Make a setting's levers and formulas from its rows of `features`."""
    texts = dict(features.drop_nulls("formula")["feature", "formula"].rows())
    derived = DerivedInputs.in_order(
        {it: BoundFormula(f"derived.{it}", text, terms.columns) for it, text in texts.items()}
    )
    rows = features.drop_nulls("lever_keys").sort(
        *(pl.col("role") == it for it in (Role.UNLISTED, Role.MISREPORT)), maintain_order=True
    )
    named = [
        (name, name if role == Role.MODIFIABLE else name.removeprefix(STATED), role, keys)
        for name, role, keys in rows["feature", "role", "lever_keys"].rows()
    ]
    real = {column for _, column, role, _ in named if role == Role.MODIFIABLE}
    # An unlisted misreport starts where the real lever does, which must stay as it is without one.
    linked = [
        column
        for _, column, role, _ in named
        if role == Role.MISREPORT or column not in real or len(derived.fed_by([column])) > 1
    ]
    terms, levers = replace(terms, linked=[*linked, *terms.linked]), []
    for name, column, role, text in named:
        keys = (Feature if role == Role.MODIFIABLE else Misreport).model_validate_json(text)
        lever = make_lever(name, column, keys, grains.get(column), terms)
        levers.append(replace(lever, is_listed=role != Role.UNLISTED))
    return Levers(levers, terms.effort_limit, derived)
