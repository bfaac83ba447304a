"""Reads a study file, lays it over the built-in settings, and applies the command line's flags."""

import codecs
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self
from zoneinfo import available_timezones

from croniter import croniter
from pydantic import Field, field_validator, model_validator

from models.errors import InputError, suggestion
from models.study.advisor import (
    AIMS,
    EMBEDDED_AGENTS,
    EMBEDDED_ANSWER_TOKENS,
    EMBEDDED_FURTHER_AGENTS,
    EMBEDDED_MODEL,
    EMBEDDED_NAME,
    NO_FILES,
    QUESTION,
    Advisor,
    openai_url,
)
from models.study.impact import Adoptions, Remedies, RemediesOrNone
from models.study.input_tables import InputTables
from models.study.inputs import REPLACED_BY_REACH, fixed_as_table
from models.study.responder import Rule
from models.study.section import Section, Text
from models.study.setting import Setting
from models.study.sweep import Sweep

BUILTIN_FOLDER = Path(__file__).parents[1] / "builtin"

SHARED_KEYS = ("feasible", "effort_limit", "equivalence_margin", "adoption", "population", "remedies")
"""Keys of a setting that may stand at the top of the study, for every setting that does not give its own."""

Toml = dict[str, Any]


class Schedule(Section):
    cron: Text = "0 6 * * *"
    timezone: Text = "UTC"

    @field_validator("cron")
    @classmethod
    def _check_cron(cls, cron: str) -> str:
        if not croniter.is_valid(cron) or not (cron.startswith("@") or len(cron.split()) == 5):
            raise ValueError('should have five fields, such as "0 6 * * *" for every day at six')
        return cron

    @field_validator("timezone")
    @classmethod
    def _check_timezone(cls, name: str) -> str:
        if name not in (known := available_timezones()):
            raise ValueError(f"no time zone is called {name!r}. {suggestion(name, sorted(known))}")
        return name


class Study(Section):
    agents: int = Field(default=1000, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**32)
    total_budget: float | None = Field(default=None, ge=0)
    schedule: Schedule = Schedule()
    sweep: Sweep | None = None
    feasible: bool | None = None
    effort_limit: float | None = Field(default=None, gt=0)
    equivalence_margin: float | None = Field(default=None, gt=0)
    adoption: Adoptions | None = None
    population: int | None = Field(default=None, ge=1)
    remedies: RemediesOrNone = None
    settings: dict[Text, Setting]
    advisors: dict[Text, Advisor] = {}
    responders: dict[Text, Rule] = {}

    @field_validator("settings")
    @classmethod
    def _check_setting_names(cls, settings: dict[str, Setting]) -> dict[str, Setting]:
        for name in settings:
            if re.search(r"[/\\]|^\.", name):
                raise ValueError(f"{name!r} also names a folder, so it takes no slash or leading dot")
        return settings

    @field_validator("advisors", "responders")
    @classmethod
    def _check_responder_names(cls, responders: dict[str, Any]) -> dict[str, Any]:
        for name in responders:
            if re.match(r"theory($|:)|published:", name, re.IGNORECASE):
                raise ValueError(f"{name!r} is kept for theory and the paper's means")
        return responders

    @model_validator(mode="after")
    def _check_across_tables(self) -> Self:
        if both := sorted(self.advisors.keys() & self.responders.keys()):
            raise ValueError(f"{both[0]!r} is both an advisor and a responder. Rename one")
        for name in {f"learned:{it}" for it in self.advisors} & {*self.advisors, *self.responders}:
            raise ValueError(f"{name!r} is kept for what is learned from that advisor")
        models = [name for name, it in self.advisors.items() if not it.file]
        for name, advisor in self.advisors.items():
            if advisor.reader and advisor.reader not in models:
                hint = suggestion(advisor.reader, dict.fromkeys([*models, EMBEDDED_NAME]))
                raise ValueError(f"advisors.{name}.reader: no model is called {advisor.reader!r}. {hint}")
        if self.sweep and self.settings:
            self.sweep.require_known(self.settings)
        return self

    @property
    def asked_advisors(self) -> dict[str, Advisor]:
        """Those that give advice, and do not only read it."""
        return {name: it for name, it in self.advisors.items() if it.agents != 0}


@dataclass(frozen=True)
class Overrides:
    """What the command line may change about a study."""

    settings: Sequence[str] = ()
    agents: int | None = None
    seed: int | None = None
    models: Sequence[str] = ()
    base_url: str | None = None
    concurrency: int | None = None
    no_llm: bool = False
    seeds: int | None = None
    remedies: bool = False


@cache
def builtin_settings() -> dict[str, Toml]:
    settings: dict[str, Toml] = {}
    for path in sorted(BUILTIN_FOLDER.glob("*.toml")):
        settings |= {name: table | {"like": name} for name, table in read_toml(path)["settings"].items()}
    return settings


def load_study(
    path: Path | None = None, overrides: Overrides | None = None, given: Toml | None = None
) -> Study:
    """Load the study that a run carries out: only the selected settings, and every advisor to ask.

    What is `given` stands for the file's contents.
    """
    overrides = overrides or Overrides()
    written = dict(given) if given is not None else read_toml(path) if path else {}
    if written.pop("draft", False) is not False:
        raise InputError(
            f"{path}: still a draft. Check each line marked CONFIRM, then delete `draft = true`."
        )
    shared = {key: written[key] for key in SHARED_KEYS if key in written}
    listed = _tables(written, "settings", path) or {name: {} for name in builtin_settings()}
    listed |= {name: {} for name in overrides.settings if name in builtin_settings().keys() - listed.keys()}
    settings = {name: _complete_setting(name, shared | table, path) for name, table in listed.items()}
    advisors = {
        name: _complete_advisor(name, t, path) for name, t in _tables(written, "advisors", path).items()
    }
    if EMBEDDED_NAME in (table.get("reader") for table in advisors.values()):
        advisors.setdefault(EMBEDDED_NAME, _complete_advisor(EMBEDDED_NAME, {"agents": 0}, path))
    written["responders"] = {
        name: _anchor({"folder": "."} | table, "folder", path)
        for name, table in _tables(written, "responders", path).items()
    }
    Study.read(written | {"settings": {}, "advisors": {}}, str(path))  # so that a shared key is faulted once
    study = Study.read(written | {"settings": settings, "advisors": advisors}, str(path))
    for name, rule in study.responders.items():
        for unknown in set(rule.settings or ()) - settings.keys():
            raise InputError(
                f"{path}: responders.{name}.settings: no {unknown!r}. {suggestion(unknown, settings)}"
            )
    if study.sweep and path:
        data = {name: [_beside(path, each) for each in paths] for name, paths in study.sweep.data.items()}
        study = study.model_copy(update={"sweep": study.sweep.model_copy(update={"data": data})})
    return _apply(overrides, study)


def read_toml(path: Path) -> Toml:
    try:
        is_wide = path.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = path.read_text(encoding="utf-16" if is_wide else "utf-8-sig")
        if not text.strip():
            raise InputError(f"{path}: the study file is empty. To run the built-in study, delete it.")
        return tomllib.loads(text)
    except OSError as error:
        raise InputError(f"{path}: cannot read the study file: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text. Save the study file as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        hints = {"```": "Remove the ``` lines.", "\xa0": "It holds a no-break space; type a plain one."}
        hint = "".join(f" {advice}" for mark, advice in hints.items() if mark in text)
        raise InputError(f"{path}: not valid TOML: {error}.{hint}") from error


def _tables(written: Toml, key: str, path: Path | None) -> dict[str, Toml]:
    tables = written.get(key, {})
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise InputError(f"{path}: {key}: write each as its own table, [{key}.NAME].")
    return tables


def _complete_setting(name: str, table: Toml, path: Path | None) -> Toml:
    table = _anchor(_anchor(table, "data", path), "agent_ids", path)
    if "fixed" in table:
        table["fixed"] = fixed_as_table(table["fixed"])
    if "policy" in table:
        table["policy"] = _anchor_policy(table["policy"], path)
    if isinstance(challengers := table.get("challengers"), dict):
        table["challengers"] = {name: _anchor_policy(it, path) for name, it in challengers.items()}
    builtin = builtin_settings().get(like := str(table.get("like", name)), {})
    if not builtin and "like" in table:
        raise InputError(
            f"{path}: settings.{name}.like: not built in. {suggestion(like, builtin_settings())}"
        )
    if not builtin and not table.keys() & {"goal", "label", "group"}:
        raise InputError(
            f"{path}: settings.{name}: not a built-in setting. {suggestion(name, builtin_settings())} "
            "A setting of your own needs goal, label and features."
        )
    return _overlay(_inherited(builtin, table, is_renamed=like != name), table)


def _inherited(builtin: Toml, table: Toml, is_renamed: bool) -> Toml:
    """Keep those of a built-in setting's keys that still hold under the user's changes."""
    kept = dict(builtin)
    if is_renamed:
        kept.pop("feasible", None)  # impossible moves are for the paper's own settings
    if is_renamed or table.keys() & {"data", "downloads"} or _shown(_overlay(kept, table)) != _shown(kept):
        kept.pop("allow_remote", None)  # that is for the public data, and these may be the user's own rows
    for rule in builtin.keys() & {"label", "group"}:
        # The rest of a built-in rule is about its own column, and means nothing for another.
        column = builtin[rule]["column"]
        if isinstance(table.get(rule), dict) and table[rule].get("column", column) != column:
            del kept[rule]
    if isinstance(table.get("group"), dict) and "above" in table["group"] and "group" in kept:
        kept["group"] = {key: value for key, value in kept["group"].items() if key != "audit_values"}
    for name, keys in table["features"].items() if isinstance(table.get("features"), dict) else ():
        if isinstance(keys, dict) and "reach" in keys and name in kept.get("features", ()):
            kept["features"] = kept["features"] | {name: kept["features"][name] | REPLACED_BY_REACH}
    return kept


def _shown(setting: Toml) -> set[str]:
    """List the columns that an advisor may be shown, from a setting that is not validated yet."""
    tables = [it for it in map(setting.get, InputTables.model_fields) if isinstance(it, dict)]
    inputs = [("", setting.get("group")), *(each for table in tables for each in table.items())]
    return {
        str(
            [keys.get("column", name), keys.get("reach"), keys.get("indicators"), keys.get("formula")]
            if isinstance(keys, dict)
            else [name, keys]
        )
        for name, keys in inputs
    }


def _anchor_policy(policy: Any, path: Path | None) -> Any:
    if isinstance(policy, dict):
        policy = ({"folder": "."} if policy.keys() & {"function", "file"} else {}) | policy
        for key in ("file", "points", "folder"):
            policy = _anchor(policy, key, path)
    return policy


def _anchor(table: Toml, key: str, path: Path | None) -> Toml:
    """Copy a table, taking the path under `key` as relative to the study file."""
    if path and table.get(key) and isinstance(table[key], str):
        return table | {key: _beside(path, table[key])}
    return dict(table)


def _beside(study: Path, name: str) -> str:
    return str(study.absolute().parent / Path(name).expanduser())


def _overlay(base: Toml, changes: Toml) -> Toml:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _overlay(base[key], value) if both_tables else value
    return merged


def _complete_advisor(name: str, table: Toml, path: Path | None) -> Toml:
    if "prompt" not in table and table.keys() & {"question", "reader"}:
        table = table | {"prompt": QUESTION}
    for key, built_in in NO_FILES.items():
        table = table if table.get(key) in built_in else _anchor(table, key, path)
    if "file" in table:
        return {"model": Path(str(table["file"])).name} | table
    if table.get("embedded", name == EMBEDDED_NAME and "base_url" not in table) is not True:
        return table
    defaults: Toml = {"embedded": True, "model": EMBEDDED_MODEL, "fallback": "model" not in table}
    if table.get("model", EMBEDDED_MODEL) == EMBEDDED_MODEL:
        defaults["prompt"] = AIMS
    if "agents" not in table:
        defaults |= {"agents": EMBEDDED_AGENTS, "further_agents": EMBEDDED_FURTHER_AGENTS}
    if table.get("prompt") == QUESTION:
        defaults["max_completion_tokens"] = EMBEDDED_ANSWER_TOKENS
    return defaults | table


def _apply(overrides: Overrides, study: Study) -> Study:
    changes = {"agents": overrides.agents, "seed": overrides.seed}
    changed = dict(study) | {key: value for key, value in changes.items() if value is not None}
    changed |= {"settings": _select(overrides.settings, study), "advisors": _advisors(overrides, study)}
    if overrides.remedies:
        changed["settings"] = {
            name: it.model_copy(update={"remedies": it.remedies or Remedies()})
            for name, it in changed["settings"].items()
        }
    if study.sweep or overrides.seeds:
        sweep = (study.sweep or Sweep()).only(changed["settings"]).model_dump()
        changed["sweep"] = sweep | ({"seeds": overrides.seeds} if overrides.seeds else {})
    return Study.read(changed, "The command line")


def _select(names: Sequence[str], study: Study) -> dict[str, Any]:
    for name in names:
        if name not in study.settings:
            known = [*builtin_settings(), *study.settings]
            raise InputError(f"--setting: there is no setting {name!r}. {suggestion(name, known)}")
    return {name: study.settings[name] for name in sorted(names or study.settings)}


def _advisors(overrides: Overrides, study: Study) -> dict[str, Toml]:
    if overrides.base_url and not overrides.models:
        raise InputError("--base-url says where a model is served. Name the model with --model.")
    if overrides.no_llm and overrides.models:
        raise InputError("--no-llm asks no advisor and --model adds one. Give only one of them.")
    if overrides.no_llm:
        return {}
    advisors = {name: advisor.model_dump() for name, advisor in study.advisors.items()}
    for model in overrides.models:
        if advisors.setdefault(model, {"model": model})["model"] != model:
            raise InputError(f"--model: the study's advisor {model!r} is another model. Rename it.")
        if overrides.base_url:
            advisors[model]["base_url"] = overrides.base_url
    if any(not any(map(table.get, ("base_url", "embedded", "file"))) for table in advisors.values()):
        try:
            openai_url()
        except ValueError as error:
            raise InputError(f"OPENAI_BASE_URL {error}.") from error
    advisors = advisors or {EMBEDDED_NAME: _complete_advisor(EMBEDDED_NAME, {}, None)}
    concurrency = {} if overrides.concurrency is None else {"concurrency": overrides.concurrency}
    return {name: table | concurrency for name, table in advisors.items()}
