"""Withholds from the report every figure that rests on a few people, since it would say much about each."""

from warehouse.reader import Reader

FEWEST_PEOPLE = 10

_OF_ENOUGH_AGENTS = f"""
    anti join (from score_increase where agents < {FEWEST_PEOPLE}) using (setting, responder)
"""


def _blank(view: str, people: str, *columns: str) -> str:
    blanked = ", ".join(f"case when {people} >= {FEWEST_PEOPLE} then {it} end as {it}" for it in columns)
    return f"select * replace ({blanked}) from {view}"


_INTERVAL = ("estimate", "ci_low", "ci_high")
_BY_AGENT = (
    "qualification_improvement",
    "real_share",
    "effort_allocation",
    "effort_alignment",
    "effort_histograms",
    "outcome_histograms",
    "advice_efficiency",
    "theory_verdicts",
    "best_fitting_theory",
    "ignored_changes",
)
SHOWN = {
    **{view: f"from {view} {_OF_ENOUGH_AGENTS}" for view in _BY_AGENT},
    "decision_outcomes": _blank("decision_outcomes", "agents", *_INTERVAL),
    "group_disparities": _blank("group_disparities", "least(agents, reference_agents)", *_INTERVAL),
    "group_audit": f"from group_audit where agents >= {FEWEST_PEOPLE}",
    "move_summaries": _blank(
        f"move_summaries {_OF_ENOUGH_AGENTS}",
        "round(share_moved * least(responses, (select agents from score_increase as whole "
        "where (whole.setting, whole.responder) = (move_summaries.setting, move_summaries.responder))))",
        "text_before",
        "text_after",
    ),
    "replication": f"""
        from replication {_OF_ENOUGH_AGENTS}
        anti join (
            select setting, responder, metric || '_disparity' as metric from group_disparities
            where estimate is null
        ) using (setting, responder, metric)
    """,
    "metric_history": f"from metric_history where agents >= {FEWEST_PEOPLE}",
    "impact": f"from impact where people >= {FEWEST_PEOPLE}",
    "remedies": "from remedies semi join impact using (setting)",
    "adverse_impact": f"from adverse_impact where people >= {FEWEST_PEOPLE}",
    "weak_spots": _blank(
        f"weak_spots where rejected >= {FEWEST_PEOPLE}", "admitted", "text_before", "text_after", "bad_rate"
    ),
    "score_increase": _blank("score_increase", "agents", *_INTERVAL, "theory_estimate"),
}
"""What the report sees in place of each view, in the order in which they are replaced."""


def withhold_small_groups(reader: Reader) -> None:
    for view, query in SHOWN.items():
        reader.shadow(view, query)
