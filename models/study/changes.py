"""What a what-if changes about a setting, and the setting as a run recorded it."""

from typing import Any

from models.errors import InputError
from models.study.impact import Adoptions, Names
from models.study.inputs import Reach
from models.study.section import Section, Text
from models.study.setting import Setting, require_among
from models.study.study_file import Study, Toml

SOURCE = "what_if"


class Changes(Section):
    threshold: float | None = None
    adoption: Adoptions | None = None
    causal: Names | None = None
    reach: dict[Text, Reach] = {}
    rules: dict[Text, str | None] = {}
    """Laid over the study's. None removes a rule."""

    money: dict[str, Any] = {}
    remedies: bool = True
    """Whether the study's remedies, if it has any, are tried again."""

    def applied_to(self, setting: Setting) -> Setting:
        try:
            require_among("causal", self.causal or (), setting.features, "a feature")
            require_among("reach", self.reach, setting.levers, "a lever")
            removed = [name for name, it in self.rules.items() if it is None]
            require_among("rules", removed, setting.rules, "a rule")
        except ValueError as error:
            raise InputError(f"{SOURCE}: {error}") from None
        table = _as_written(setting.varied({}, self.reach, self.causal).model_dump())
        if self.threshold is not None:
            (table["policy"] or table)["threshold"] = self.threshold
        if self.adoption is not None:
            table["adoption"] = self.adoption
        if self.money:
            table["money"] = (table["money"] or {}) | self.money
        table["rules"] = {name: it for name, it in (setting.rules | self.rules).items() if it is not None}
        return Setting.read(table, SOURCE)


def recorded_study(recorded: Toml, name: str) -> Study:
    """Make a study of one setting, from the keys that a run recorded."""
    kept = {key: recorded[key] for key in ("agents", "seed", "advisors", "responders") if key in recorded}
    return Study.read(kept | {"settings": {name: _as_written(recorded["settings"][name])}}, SOURCE)


def _as_written(setting: Toml) -> Toml:
    """Leave out the group of a setting that has none, which no study could write."""
    return {key: it for key, it in setting.items() if key != "group" or it["column"]}
