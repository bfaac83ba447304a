"""The group audit: each agent asks again, with nothing changed but the group."""

import polars as pl

from models.errors import InputError
from models.spelling import plain
from models.study.setting import GROUP, Setting

Changes = dict[str, object]


def disguises(setting: Setting, features: pl.DataFrame) -> dict[str, dict[str, Changes]]:
    """List the groups that a member of each is shown as, and what that changes in the profile.

    Every comparison is with the reference group, so its members try each other group, and the rest try it.
    """
    if not setting.group.in_prompt:
        return {}
    group = features.filter(feature=GROUP).row(0, named=True)
    values: dict[str, object] = {name: name for name in group["levels"]}
    if setting.group.audit_values:
        values = dict(zip(setting.group.declared, map(plain, setting.group.audit_values), strict=True))
    keys = [setting.group.column, *setting.group_inputs]
    changes = {name: dict.fromkeys(keys, value) for name, value in values.items()}
    reference, *others = group["levels"]
    return {reference: {name: changes[name] for name in others}} | {
        name: {reference: changes[reference]} for name in others
    }


def require_values(name: str, setting: Setting) -> None:
    """Require `audit_values`. Values from the data would move with it, and replies be paid for again."""
    if setting.group.in_prompt and setting.group.above is not None and not setting.group.audit_values:
        raise InputError(
            f"settings.{name}.group: an advisor has audit_groups = true, and needs a value to show for each "
            f"group. Add audit_values = [LOW, HIGH], one up to {setting.group.above:.15g} and one over it."
        )
