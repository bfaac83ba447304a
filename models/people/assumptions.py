"""Lays out what a study assumes of a setting and its columns. No data is read or fitted on that."""

import polars as pl

from models.frames import Frames, Row
from models.people.levers import destinations
from models.study.setting import Setting


def describe_assumptions(setting: Setting, data: Row, columns: pl.DataFrame) -> Frames:
    """Give the rows of `settings` and `features`, from those of `data_summaries` and `data_columns`."""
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
    }
    features = [column | _describe(column, setting) for column in columns.rows(named=True)]
    return {
        "settings": pl.DataFrame([data | assumed]),
        "features": pl.DataFrame(features, infer_schema_length=None),
    }


def _describe(column: Row, setting: Setting) -> Row:
    name, levels = column["feature"], column["levels"]
    keys = setting.inputs.get(name)
    low, high = (
        (0, len(levels) - 1)
        if levels and not column["is_categorical"]
        else keys.bounds
        if keys
        else (None, None)
    )
    row = {
        "description": keys.description if keys else f"the group, by {setting.group.column or 'nothing'}",
        "is_in_prompt": name not in setting.hidden_from_advisors,
        "min_value": None if low is None else float(low),
        "max_value": None if high is None else float(high),
    }
    if not (lever := setting.features.get(name)):
        return row
    return row | {
        "conversion": lever.conversion or 1.0,
        "is_conversion_stated": lever.conversion is not None,
        "is_causal": lever.causal,
        "direction": lever.direction,
        "switch_effort": lever.switch_effort if lever.categorical else None,
        "switch_to": destinations(name, lever, levels) if lever.categorical else None,
        "lever_keys": lever.model_dump_json(exclude_defaults=True),
    }
