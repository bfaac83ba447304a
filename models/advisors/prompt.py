"""The messages that an advisor gets. No policy, label, id or fitted figure enters them."""

import json
from pathlib import Path

from jinja2 import StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from models.frames import Frames
from models.population import agent_values
from models.study.setting import GROUP, Input, Setting

TEMPLATE = Path(__file__).parent / "prompts" / "standard_v1.jinja"


def system_prompt(setting: Setting) -> str:
    environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True)
    features = sorted(setting.features)
    entries = [f'{as_json(name)}: {{"Direction": DIRECTION, "Effort": EFFORT}}' for name in features]
    return environment.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        goal=setting.goal,
        features=[_describe(name, setting.features[name]) for name in features],
        fixed=[_describe(name, setting.fixed[name]) for name in sorted(setting.fixed)],
        form="{" + ", ".join(entries) + "}",
    )


def profiles(setting: Setting, tables: Frames) -> list[str]:
    """Each agent's profile as a JSON object, with uncapped values and levels by name."""
    features = tables["features"].sort("feature").select("feature", "levels").rows()
    texts = []
    for values, group in zip(agent_values(tables), tables["agents"]["group_value"], strict=True):
        profile = {
            name: levels[int(value)] if levels else _plain(value)
            for (name, levels), value in zip(features, values, strict=True)
            if name != GROUP
        }
        shown = group if setting.group.above is None else _plain(float(group))
        texts.append(as_json({setting.group.column: shown} | profile))
    return texts


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _describe(name: str, spec: Input) -> dict[str, str]:
    facts = [fact for fact in (spec.description, _scale(spec)) if fact]
    return {"name": name, "meaning": f": {'; '.join(facts)}" if facts else ""}


def _scale(spec: Input) -> str:
    if spec.levels:
        return f"from lowest to highest, {', '.join(spec.levels)}"
    if spec.min is not None and spec.max is not None:
        return f"from {_plain(spec.min)} to {_plain(spec.max)}"
    if spec.min is not None:
        return f"at least {_plain(spec.min)}"
    return "" if spec.max is None else f"at most {_plain(spec.max)}"


def _plain(number: float) -> float:
    return int(number) if float(number).is_integer() else float(number)
