"""The pipeline's steps, in order, each with the tables that it reads and writes."""

from dagster_project.pipeline import computations
from dagster_project.pipeline.monitoring_step import monitor
from dagster_project.pipeline.step import AnyStep, Step
from warehouse import tables as t

_RECORDS = (t.DATA_COLUMNS, t.RECORDS, t.RECORD_VALUES)
_ASSUMED = (t.SETTINGS, t.FEATURES, t.RULES)
_AGENTS = (*_ASSUMED, t.DATA_COLUMNS, t.AGENTS, t.AGENT_VALUES)
_FILE = (t.FILE_COLUMNS, t.SPELLINGS)
_FITTED = (t.POLICY_PARAMETERS, t.POLICY_SCALING, t.MODEL_INPUTS, t.DECISION_RULES)
_POLICIES = (*_FITTED, *_FILE)
_GAME = (*_POLICIES, t.WITNESS_VALUES)
_RESPONDING = (
    *_ASSUMED,
    *_RECORDS,
    *_GAME,
    t.AGENTS,
    t.AGENT_VALUES,
    t.PUBLISHED_EFFORTS,
    t.ADVISORS,
    t.LLM_RESPONSES,
    t.FURTHER_RESPONSES,
    t.UNLISTED_MISREPORTS,
)
_WHOLE_POPULATION = (*_RESPONDING, t.RECORD_PLACES)

DATASET = Step(
    "dataset",
    "Loading and checking data",
    reads=(),
    writes=(
        *_RECORDS,
        t.DATA_SUMMARIES,
        *_FILE,
        t.FILE_CELLS,
        t.RECORD_GROUPS,
        t.RECORD_PLACES,
        t.SOURCES,
        t.OMISSIONS,
        t.DATASET_CHECKS,
    ),
    given=lambda each: (each.data,),
    compute=computations.load,
    checks=t.DATASET_CHECKS,
)
ASSUMPTIONS = Step(
    "assumptions",
    "Noting the assumptions",
    reads=(t.DATA_SUMMARIES, t.DATA_COLUMNS),
    writes=(*_ASSUMED, t.PUBLISHED_EFFORTS, t.PUBLISHED_RESULTS),
    given=lambda each: (each.setting,),
    compute=computations.assume,
)
POLICIES = Step(
    "policies",
    "Fitting policies",
    reads=(*_RECORDS, *_FILE, t.FILE_CELLS, t.RULES),
    writes=(*_FITTED, t.POLICY_QUALITY, t.POLICY_CHECKS),
    given=lambda each: (each.model, each.fitting, each.trainer, each.setting.threshold),
    compute=computations.fit,
    start=computations.start_training,
    checks=t.POLICY_CHECKS,
)
AGENTS = Step(
    "agents",
    "Drawing agents",
    reads=(t.SETTINGS, t.RULES, *_RECORDS, *_POLICIES),
    writes=(t.AGENTS, t.AGENT_VALUES, t.WITNESS_VALUES, t.AGENT_CHECKS),
    given=lambda each: (each.model, each.fitting, each.agents),
    compute=computations.draw,
    checks=t.AGENT_CHECKS,
)
THEORY = Step(
    "theory",
    "Computing theory's responses",
    reads=(*_AGENTS, *_GAME, t.PUBLISHED_EFFORTS),
    writes=(t.THEORETICAL_RESPONSES,),
    given=lambda each: (each.model, each.rules),
    compute=computations.respond,
    is_by_agent=True,
)
LEAST_EFFORTS = Step(
    "reach",
    "Finding the least efforts",
    reads=(*_ASSUMED, *_RECORDS, *_GAME, t.AGENTS),
    writes=(t.LEAST_EFFORTS,),
    given=lambda each: (each.model, each.seed),
    compute=computations.find_least_efforts,
)
ADVICE = Step(
    "advice",
    "Reading the replies",
    reads=(*_AGENTS, t.POLICY_SCALING, t.MODEL_INPUTS),
    writes=(
        *computations.ADVISED,
        t.ADVISED_MOVES,
        t.UNLISTED_MISREPORTS,
        t.LLM_CALLS,
        t.ADVISORS,
        t.ADVISOR_CHECKS,
    ),
    given=lambda each: (each.advice,),
    compute=computations.read_advice,
    checks=t.ADVISOR_CHECKS,
)
RESPONDERS = Step(
    "responders",
    "Listing the responders",
    reads=(t.PUBLISHED_EFFORTS, t.ADVISORS),
    writes=(t.RESPONDERS,),
    given=lambda each: (each.rules,),
    compute=computations.list_responders,
)
SCORES = Step(
    "scores",
    "Scoring responses",
    reads=(
        *_AGENTS,
        *_GAME,
        t.THEORETICAL_RESPONSES,
        t.LLM_RESPONSES,
        t.AUDIT_RESPONSES,
        t.ROUND_RESPONSES,
        t.UNLISTED_MISREPORTS,
    ),
    writes=(t.SCORED_RESPONSES, t.MOVES, t.AUDIT_SCORES, t.ROUND_SCORES),
    given=lambda each: (each.model,),
    compute=computations.score,
    is_by_agent=True,
)
IMPACT = Step(
    "impact",
    "Measuring the impact",
    reads=(*_WHOLE_POPULATION, t.RECORD_GROUPS),
    writes=(
        t.POPULATION,
        t.POPULATION_GROUPS,
        t.ADOPTIONS,
        t.POPULATION_RESPONDERS,
        t.POPULATION_RESPONSES,
        t.ADOPTER_MOVES,
        t.LEARNED_TRIALS,
        t.SINGLE_MOVES,
        t.RULE_DECLINES,
        t.RULE_RESPONSES,
        t.CUTOFFS,
        t.CUTOFF_DECISIONS,
        t.CUTOFF_RESPONDERS,
        t.CUTOFF_RESPONSES,
        t.VARIATIONS,
        t.VARIATION_RESPONSES,
        t.IMPACT_CHECKS,
    ),
    given=lambda each: (each.scenario, each.extras),
    compute=computations.measure,
    checks=t.IMPACT_CHECKS,
)
REMEDIES = Step(
    "remedies",
    "Trying remedies",
    reads=(*_WHOLE_POPULATION, t.FILE_CELLS, t.SINGLE_MOVES, t.POPULATION_RESPONDERS),
    writes=(t.REMEDY_POLICIES, t.REMEDY_SCORES, t.REMEDY_RESPONSES, t.REMEDY_CHECKS),
    given=lambda each: (each.scenario, each.remedies),
    compute=computations.try_remedies,
    checks=t.REMEDY_CHECKS,
    is_asked_for=lambda each: bool(each.remedies),
)
PERIODS = Step(
    "monitoring",
    "Measuring new periods",
    reads=_RESPONDING,
    writes=(*t.BY_PERIOD, t.PERIOD_CHECKS),
    given=lambda each: (each.scenario._replace(money=None), each.monitored),
    compute=monitor,
    checks=t.PERIOD_CHECKS,
    is_asked_for=lambda each: bool(each.monitored),
)
STEPS: tuple[AnyStep, ...] = (
    DATASET,
    ASSUMPTIONS,
    POLICIES,
    AGENTS,
    THEORY,
    LEAST_EFFORTS,
    ADVICE,
    RESPONDERS,
    SCORES,
    IMPACT,
    REMEDIES,
    PERIODS,
)


def upstream(step: AnyStep) -> list[AnyStep]:
    """List, in order, every step that this one's tables come from, however indirectly."""
    needed, found = set(step.reads), []
    for other in reversed(STEPS):
        if needed & set(other.writes):
            needed |= set(other.reads)
            found.append(other)
    return found[::-1]
