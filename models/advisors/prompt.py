"""The messages that an advisor gets. No label, id or fitted figure enters them."""

import math
from collections.abc import Sequence

import numpy as np

from models.advisors.reply_format import ReplyFormat, advised_levers, format_of
from models.advisors.template import Template, TemplateReader, as_json
from models.errors import InputError
from models.people.grain import ROUNDING
from models.people.moves import Levers
from models.people.people import People
from models.spelling import plain
from models.study.advisor import AIMS, BUILTIN_PROMPTS
from models.study.input_tables import STATED
from models.study.inputs import Input, Misreport
from models.study.setting import Setting


def system_prompt(setting: Setting, prompt: str = "standard", read: TemplateReader = Template.read) -> str:
    """Fill in a prompt, which is the name of a built-in template or the path of a user's."""
    form = format_of(prompt)
    levers, hidden = setting.levers, setting.hidden_from_advisors
    features = [(name, levers[name]) for name in advised_levers(setting, form)]
    fixed = [it for it in setting.inputs.items() if it[0] not in {*dict(features), *setting.derived, *hidden}]
    entries = [f"{as_json(name)}: {form.placeholder}" for name, _ in features]
    if not features:
        raise InputError(f'Every feature is categorical, so an advisor needs prompt = "{AIMS}".')
    text = read(prompt, BUILTIN_PROMPTS).fill(
        goal=setting.goal,
        units=setting.units,
        features=[
            describe(name, spec)
            | {"conversion": "all of its reach" if spec.reach else plain(spec.conversion or 1)}
            for name, spec in features
        ],
        fixed=[describe(name, spec) for name, spec in fixed],
        form="{" + ", ".join(entries) + "}",
    )
    return text + _on_real_moves(setting, form)


def profiles(setting: Setting, agents: People, is_whole: bool = False) -> list[dict[str, object]]:
    """Describe each agent, with uncapped values, levels by name, and null for a gap.

    Unless it `is_whole`, a profile lacks what the setting keeps from advisors.
    """
    features = agents.features.select("feature", "levels").rows()
    described: list[dict[str, object]] = []
    shown_inputs = setting.inputs.keys() - (set() if is_whole else setting.hidden_from_advisors)
    has_group = setting.has_group if is_whole else setting.group.in_prompt
    for values, group in zip(agents.columns.matrix(), agents.records["group_value"], strict=True):
        profile: dict[str, object] = {
            name: None if math.isnan(value) else _level(levels, value) if levels else plain(value)
            for (name, levels), value in zip(features, values, strict=True)
            if name in shown_inputs
        }
        shown = group if setting.group.above is None else plain(float(group))
        described.append({setting.group.column: shown} | profile if has_group else profile)
    return described


def _level(levels: Sequence[str], value: float) -> str:
    """Name the last level that was reached. Where moves are free, one may end between two, or beyond all."""
    return levels[min(max(math.floor(value + ROUNDING), 0), len(levels) - 1)]


def reach_lines(setting: Setting, levers: Levers, agents: People) -> list[str]:
    """Say how far each agent can take the levers that have a reach. The data's own range is not told."""
    movers, keys, lines = levers.movers(agents.columns, are_capped=False), setting.levers, []
    bounds = np.array([it.bounds for it in map(keys.__getitem__, levers.names)], dtype=float).T
    lowest = np.fmax(movers.values - movers.strides(-1), np.minimum(bounds[0], movers.values))
    highest = np.fmin(movers.values + movers.strides(1), np.maximum(bounds[1], movers.values))
    for lever, starts, *ends in zip(levers, movers.values.T, lowest.T, highest.T, strict=True):
        for end in ends:
            end[:] = lever.grain.reached(starts, end)
    levels = dict(agents.features["feature", "levels"].rows())
    for lows, highs in zip(lowest, highest, strict=True) if levers.has_reach.any() else ():
        spans = {
            lever.name: [names[math.ceil(low)], names[math.floor(high)]]
            if (names := levels[lever.column])
            else [plain(float(f"{it:.6g}")) for it in (low, high)]
            for lever, low, high in zip(levers, lows, highs, strict=True)
            if lever.has_reach and not math.isnan(low)
        }
        lines.append(f"Within reach: {as_json(spans)}")
    return lines


def _on_real_moves(setting: Setting, form: ReplyFormat) -> str:
    """Add to any prompt what it must say of reach and derived inputs. Without them it stays as it is."""
    added = ""
    if any(keys.reach for keys in setting.levers.values()):
        added += (
            "\nA line after the profile gives the lowest and the highest value that this person can reach "
        )
        added += f"in some features. {form.on_reach}"
    if setting.derived:
        names = (
            f"{name} ({it.description})" if it.description else name for name, it in setting.derived.items()
        )
        added += f"\nThese follow from the features, and cannot be set: {', '.join(names)}."
    return added


def describe(name: str, spec: Input) -> dict[str, object]:
    scale = "; ".join(filter(None, [spec.scale, _range(spec)]))
    description = spec.description
    if isinstance(spec, Misreport) and name.startswith(STATED):
        description = (
            f"the {description or name.removeprefix(STATED)} that they state, which need not be true"
        )
    return {"name": name, "description": description, "scale": scale}


def _range(spec: Input) -> str:
    if spec.levels:
        return f"from lowest to highest, {', '.join(spec.levels)}"
    if spec.min is not None and spec.max is not None:
        return f"from {plain(spec.min)} to {plain(spec.max)}"
    if spec.min is not None:
        return f"at least {plain(spec.min)}"
    return "" if spec.max is None else f"at most {plain(spec.max)}"
