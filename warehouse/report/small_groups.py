"""Withholds from the report every figure that rests on a few people, since it would say much about each.

There is one rule: a figure needs `FEWEST_PEOPLE` behind it. `BASES` says how to count them in each view, and
the report finds any other view or table empty.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NewType

from warehouse.reader import Reader
from warehouse.tables.schema import identifier

FEWEST_PEOPLE = 10

Aggregates = NewType("Aggregates", Reader)
"""A reader that the rule holds for. The report's queries take no other."""


@dataclass(frozen=True)
class Basis:
    """SQL that counts the people behind a view's figures. It may use the columns of `COUNTS`."""

    row: str | None = None
    """With too few behind a row, it is left out."""

    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By count, the columns that are NULL with too few."""

    by: str = "setting"
    """Which of `COUNTS` its rows match."""


_PERSON = "coalesce(person_identity, record_number)"
COUNTS = {
    "setting": f"""
        from (select setting, min(held_out_rows) as held_out from policy_quality group by all)
        left join (select setting, max(rejected) as rejected_today from weak_spots group by all)
            using (setting)
        left join (
            select setting, count(distinct {_PERSON}) filter (where is_accepted) as accepted_today
            from internal.population group by all
        ) using (setting)
        left join (
            select setting, min(people) as smallest_group from adverse_impact
            where attribute = 'group' and not is_small group by all
        ) using (setting)
    """,
    "setting, responder": """
        from (
            select setting, responder, agents as answered, round(max(share_moved) * agents) as moved
            from score_increase left join move_summaries using (setting, responder)
            group by setting, responder, agents
        )
        left join (
            select setting, responder, min(least(agents, reference_agents)) as smallest_answered_group
            from group_disparities group by all
        ) using (setting, responder)
    """,
    "setting, period": """
        select setting, period, min(least(people, baseline_people)) as near_cutoff
        from gaming_signals where signal = 'bunching' group by all
    """,
    "setting, cutoff_number": f"""
        select setting, cutoff_number, any_value(smallest_group) as smallest_group,
            count(distinct {_PERSON}) filter (where cutoff_number <= cutoffs_met) as accepted
        from internal.cutoffs join internal.cutoff_decisions using (setting)
        join internal.population using (setting, record_number) join "setting" using (setting) group by all
    """,
}

_INTERVAL = ("estimate", "ci_low", "ci_high")
_MOVE = ("typical_before", "typical_after", "text_before", "text_after")
_OF_METRIC = """
    case when metric = 'lowest_impact_ratio' then smallest_group
        when metric in ('acceptance_rate', 'acceptance_if_nobody_responds', 'auc', 'psi') then {}
        else accepted_today end
"""
_RATIOS = [f"{it}{end}" for it in ("impact_ratio", "rejection_ratio") for end in ("", "_ci_low", "_ci_high")]
_WITHOUT_FIGURES_ON_PEOPLE = (
    "settings",
    "features",
    "responders",
    "advisors",
    "advice_quality",
    "decision_rules",
    "datasets",
    "sources",
    "runs",
    "setting_runs",
)
_MEANS_OVER_AGENTS = (
    "qualification_improvement",
    "real_share",
    "effort_allocation",
    "effort_alignment",
    "effort_histograms",
    "outcome_histograms",
    "theory_verdicts",
    "best_fitting_theory",
    "ignored_changes",
)

BASES = {
    **dict.fromkeys(_WITHOUT_FIGURES_ON_PEOPLE, Basis()),
    **dict.fromkeys(_MEANS_OVER_AGENTS, Basis("answered", by="setting, responder")),
    "advice_efficiency": Basis("answered", {"moved": ("efficiency", "gaming_share")}, "setting, responder"),
    "move_summaries": Basis("answered", {"round(share_moved * answered)": _MOVE}, "setting, responder"),
    "replication": Basis(
        "case when metric like '%disparity' then smallest_answered_group else answered end",
        by="setting, responder",
    ),
    "score_increase": Basis(columns={"agents": (*_INTERVAL, "theory_estimate")}),
    "decision_outcomes": Basis(columns={"agents": _INTERVAL}),
    "group_disparities": Basis(columns={"least(agents, reference_agents)": _INTERVAL}),
    "group_audit": Basis("agents"),
    "advice_findings": Basis("agents"),
    "advice_rounds": Basis("agents"),
    "convergence": Basis("movers"),
    "metric_history": Basis("agents"),
    "periods": Basis("least(people, baseline_people)"),
    "period_scores": Basis("near_cutoff", by="setting, period"),
    "gaming_signals": Basis(columns={"least(people, baseline_people)": ("estimate", "z")}),
    "returner_outcomes": Basis("returners"),
    "learned_fidelity": Basis(columns={"answers": ("score_increase", "newly_accepted")}),
    "policy_quality": Basis(columns={"held_out_rows": ("auc", "accuracy", "log_loss")}),
    "quality_checks": Basis(
        columns={"case when subject in ('policy', 'impact') then held_out end": ("observed",)}
    ),
    "impact": Basis(_OF_METRIC.format("people")),
    "remedies": Basis(_OF_METRIC.format("accepted_today")),
    "impact_moves": Basis("people", {"movers": _MOVE}),
    "weak_spots": Basis("rejected", {"admitted": (*_MOVE, "median_move", "bad_rate", "profit")}),
    "rule_outcomes": Basis("held_out", {"declined": ("get_round_share", "get_in_share")}),
    "remedy_comparisons": Basis("accepted_today"),
    "sensitivity": Basis("accepted_today"),
    "cutoff_curve": Basis(
        "least(case when metric = 'lowest_impact_ratio' then smallest_group end, accepted)",
        by="setting, cutoff_number",
    ),
    "adverse_impact": Basis(
        "people",
        {
            "max(people * (group_name = highest_group)::integer) "
            "over (partition by setting, responder, adoption, attribute)": _RATIOS
        },
    ),
    "verdicts": Basis(
        "accepted_today",
        {
            "smallest_group": ("lowest_impact_ratio",),
            "rejected_today": (
                "real_share",
                "real_share_ci_low",
                "real_share_ci_high",
                "unhelpful_share",
                "misreported_share",
            ),
        },
    ),
}


def withhold_small_groups(reader: Reader) -> Aggregates:
    relations = [name for (name,) in reader.query("show tables").rows]
    for by, query in COUNTS.items():
        reader.shadow(identifier(by), query)
    for view, basis in BASES.items():
        reader.shadow(view, _shown(view, basis))
    # The report counts the rows that have a gap, and reads no value.
    reader.shadow("record_values", "from record_values where value is null")
    for name in set(relations) - {*BASES, "record_values"}:
        reader.shadow(identifier(name), f"from {identifier(name)} limit 0")
    return Aggregates(reader)


def _shown(view: str, basis: Basis) -> str:
    if view in _WITHOUT_FIGURES_ON_PEOPLE:
        return f"from {view}"

    def has_enough(count: str | None) -> str:
        return f"coalesce({count or 'null'}, {FEWEST_PEOPLE}) >= {FEWEST_PEOPLE}"

    blanked = [
        f"case when {has_enough(count)} then {it} end as {it}"
        for count, names in basis.columns.items()
        for it in names
    ]
    columns = f"{view}.* replace ({', '.join(blanked)})" if blanked else f"{view}.*"
    counts = f"left join {identifier(basis.by)} using ({basis.by})"
    # `qualify` lets a count be a window, and needs one.
    return f"select {columns} from {view} {counts} qualify {has_enough(basis.row)} and count(*) over () > 0"
