"""The messages that an advisor gets. No policy, label, id or fitted figure enters them."""

import json
import math
from pathlib import Path

from jinja2 import FileSystemLoader, StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from models.errors import InputError, listing
from models.population import Population
from models.study.advisor import BUILTIN_PROMPTS
from models.study.inputs import Input
from models.study.setting import GROUP, Setting

FOLDER = Path(__file__).parent / "prompts"


def system_prompt(setting: Setting, prompt: str = "standard") -> str:
    """Fill in a prompt, which is the name of a built-in template or the path of a user's."""
    path = FOLDER / BUILTIN_PROMPTS[prompt] if prompt in BUILTIN_PROMPTS else Path(prompt)
    environment = ImmutableSandboxedEnvironment(
        loader=FileSystemLoader(FOLDER), undefined=StrictUndefined, trim_blocks=True
    )
    features = sorted(setting.features.items())
    entries = [f'{as_json(name)}: {{"Direction": DIRECTION, "Effort": EFFORT}}' for name, _ in features]
    try:
        text = environment.from_string(path.read_text(encoding="utf-8-sig")).render(
            goal=setting.goal,
            units=setting.units,
            features=[
                _describe(name, spec) | {"conversion": plain(spec.conversion)} for name, spec in features
            ],
            fixed=[
                _describe(name, spec)
                for name, spec in sorted(setting.fixed.items())
                if name not in setting.hidden_from_advisors
            ],
            form="{" + ", ".join(entries) + "}",
        )
    except OSError as error:
        reason = error.strerror or f"it names an unknown template, {error}"
        raise InputError(
            f"{path}: cannot read the prompt: {reason}. Built in: {listing(BUILTIN_PROMPTS)}."
        ) from error
    except Exception as error:  # a template's expressions can raise anything
        line = f"line {error.lineno}: " if isinstance(error, TemplateSyntaxError) else ""
        raise InputError(f"{path}: {line}the prompt cannot be filled in: {error}") from error
    if not text.strip():
        raise InputError(f"{path}: the prompt is empty.")
    return text


def profiles(setting: Setting, agents: Population) -> list[dict[str, object]]:
    """Describe each agent, with uncapped values, levels by name, and null for a gap."""
    features = agents.features.select("feature", "levels").rows()
    described: list[dict[str, object]] = []
    hidden = {GROUP, *setting.hidden_from_advisors}
    for values, group in zip(agents.values, agents.people["group_value"], strict=True):
        profile: dict[str, object] = {
            name: None if math.isnan(value) else levels[int(value)] if levels else plain(value)
            for (name, levels), value in zip(features, values, strict=True)
            if name not in hidden
        }
        shown = group if setting.group.above is None else plain(float(group))
        described.append({setting.group.column: shown} | profile if setting.group.in_prompt else profile)
    return described


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _describe(name: str, spec: Input) -> dict[str, object]:
    scale = "; ".join(filter(None, [spec.scale, _range(spec)]))
    return {"name": name, "description": spec.description, "scale": scale}


def _range(spec: Input) -> str:
    if spec.levels:
        return f"from lowest to highest, {', '.join(spec.levels)}"
    if spec.min is not None and spec.max is not None:
        return f"from {plain(spec.min)} to {plain(spec.max)}"
    if spec.min is not None:
        return f"at least {plain(spec.min)}"
    return "" if spec.max is None else f"at most {plain(spec.max)}"


def plain(number: float) -> float:
    return int(number) if float(number).is_integer() else float(number)
