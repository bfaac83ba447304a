"""A run's plan: the study and the files that it names, frozen at the start so that no edit gets half in."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from dagster_project.pipeline.dataset_step import DataFiles, find_data, open_downloader
from dagster_project.pipeline.options import COMMAND_LINE, UNATTENDED, Options
from dagster_project.pipeline.step import Feed, Parameters
from ingestion.agent_ids import read_agent_ids
from ingestion.collected_advice import CollectedAdvice, read_collected
from ingestion.points_card import read_card
from models.advisors.audit import require_values
from models.advisors.prices import price_of
from models.advisors.template import FrozenTemplates
from models.advisors.wording import Wording
from models.errors import InputError
from models.policy.user.user_model import UserModel
from models.progress import Progress
from models.responders.user_rule import UserRule
from models.scenarios.remedies.plan import RemedyPlan
from models.study.policy import PolicyKeys
from models.study.setting import Setting
from models.study.study_file import Study


@dataclass(frozen=True)
class Plan:
    options: Options
    trigger: str
    study: Study
    models: dict[str, UserModel] = field(default_factory=dict)
    """By setting, for those that bring a policy."""

    wordings: dict[tuple[str, str], Wording] = field(default_factory=dict)
    """By advisor and setting."""

    collected: dict[str, CollectedAdvice] = field(default_factory=dict)
    """By advisor, for those that are a file."""

    agent_ids: dict[str, tuple[str, ...]] = field(default_factory=dict)
    rules: Sequence[UserRule] = ()
    remedies: dict[str, RemedyPlan] = field(default_factory=dict)
    data: dict[str, DataFiles] = field(default_factory=dict)
    templates: FrozenTemplates = field(default_factory=FrozenTemplates)
    enclosures: dict[str, bytes] = field(default_factory=dict)
    """For a bundle: the study's templates, collected advice and lists of agents, by their paths."""

    def parameters(self, name: str, data: Feed, advice: Feed) -> Parameters:
        study, ids = self.study, self.agent_ids[name]
        rules = [it for it in self.rules if name in (it.rule.settings or [name])]
        given = self.models.get(name), ids, rules, self.remedies.get(name)
        return Parameters(study.settings[name], data, advice, study.seed, len(ids) or study.agents, *given)

    @property
    def largest_first(self) -> list[str]:
        return sorted(self.data, key=lambda name: -self.data[name].size)

    @property
    def may_spend(self) -> bool:
        """With nobody there to stop it, a run spends only under the study's `total_budget`."""
        return self.trigger not in UNATTENDED or self.study.total_budget is not None

    def with_data(self, progress: Progress) -> Self:
        """Find and digest each setting's data. This may download it, so it waits until the run is sure."""
        options, downloader = self.options, open_downloader(self.study, progress)
        data = {
            name: find_data(name, setting, options, downloader, options.home)
            for name, setting in self.study.settings.items()
        }
        return replace(self, data=data)


def read_plan(options: Options, trigger: str = COMMAND_LINE) -> Plan:
    options = options.frozen()
    return make_plan(options.load_study(), options, trigger)


def make_plan(study: Study, options: Options, trigger: str = COMMAND_LINE) -> Plan:
    """Read a study's models, prompts and collected advice, and refuse now what could only fail later."""
    _check_options(options, study)
    settings, advisors = study.settings.items(), study.advisors.items()
    if any(advisor.audit_groups for advisor in study.advisors.values()):
        for name, setting in settings:
            require_values(name, setting)
    models = {name: freeze_policy(it, options.trusts(it.policy)) for name, it in settings if it.policy}
    collected = {name: read_collected(Path(it.file), study.settings) for name, it in advisors if it.file}
    agent_ids = {name: read_agent_ids(setting) for name, setting in settings}
    rules = [UserRule.freeze(name, rule, options.trust_code) for name, rule in study.responders.items()]
    wordings = read_wordings(study, templates := FrozenTemplates())
    told = {
        name for (name, _), it in wordings.items() if it.told != "nothing" or study.advisors[name].rounds > 1
    }
    remedies = {name: _plan_remedies(it, sorted(told), options) for name, it in settings if it.remedies}
    plan = Plan(options, trigger, study, models, wordings, collected, agent_ids, rules, remedies)
    return replace(plan, templates=templates, enclosures=_read_enclosures(study) if options.bundle else {})


def _read_enclosures(study: Study) -> dict[str, bytes]:
    paths = [it.agent_ids for it in study.settings.values() if it.agent_ids]
    paths += [path for it in study.advisors.values() for path in it.files.values()]
    return {path: Path(path).read_bytes() for path in paths}


def read_wordings(study: Study, templates: FrozenTemplates) -> dict[tuple[str, str], Wording]:
    return {
        (responder, name): Wording.of(
            setting, advisor, study.advisors[advisor.reader or responder], templates.read
        )
        for responder, advisor in study.asked_advisors.items()
        for name, setting in study.settings.items()
    }


def _plan_remedies(setting: Setting, told: Sequence[str], options: Options) -> RemedyPlan:
    assert setting.remedies
    challengers = {
        name: freeze_policy(setting, options.trusts(it), it) for name, it in setting.challengers.items()
    }
    return RemedyPlan(setting.remedies, setting.verify, setting.ignore, challengers, told)


def freeze_policy(setting: Setting, is_trusted: bool, challenger: PolicyKeys | None = None) -> UserModel:
    policy = challenger or setting.policy
    assert policy
    if setting.group.above is not None and setting.group.column in set(policy.coded) - setting.inputs.keys():
        raise InputError(
            f"policy.coded: {setting.group.column!r} is a number, and is handed over as it is, so remove it "
            "from the list. If the model takes 0 and 1 for the groups, make those in a policy.function."
        )
    card = read_card(Path(policy.points)) if policy.points else ()
    return UserModel.freeze(policy, is_trusted, setting.label, card)


def _check_options(options: Options, study: Study) -> None:
    if options.data and not options.data.is_dir():
        raise InputError(f"{options.data}: --data should be a folder, with a folder in it for each setting.")
    if options.budget is not None and not 0 <= options.budget < math.inf:
        raise InputError("--budget should be a number of US dollars, 0 or more.")
    if options.batch and not any(advisor.is_served for advisor in study.advisors.values()):
        raise InputError("--batch needs an advisor with an endpoint. Name one with --model.")
    if options.replay and (options.batch or options.dry_run):
        raise InputError("--replay asks nobody, so it takes no --batch or --dry-run.")
    if options.bundle and (options.dry_run or options.bundle.exists()):
        raise InputError(f"{options.bundle}: --bundle makes a new folder, and takes no --dry-run.")
    is_capped = options.budget is not None or study.total_budget is not None
    for name, advisor in study.advisors.items():
        if is_capped and price_of(advisor) is None:
            raise InputError(
                f"A budget needs prices, and that of {name} is unknown. In the study file, under "
                f"[advisors.{json.dumps(name)}], set model and price = {{ input = …, output = … }} "
                "in USD per million tokens, or price = 0."
            )
