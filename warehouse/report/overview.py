"""The first screen: a row of few words for each setting, and one chart of them all."""

from collections.abc import Sequence

from models.frames import Row
from warehouse.report.charts import changes
from warehouse.report.content import Figure, Flag, Headline
from warehouse.report.evidence import Evidence
from warehouse.report.flags import affecting, concerning
from warehouse.report.groups import widest_gap
from warehouse.report.verdict import action_in_short, label, scenario
from warehouse.report.wording import (
    adoption,
    from_to,
    impact_ratio,
    percent,
    rough_percent,
    series,
    share_with_interval,
)

FEW_SETTINGS = 2
"""Up to so many, the chart has room for every adoption."""

COLUMNS = (
    "Verdict",
    "Accepted",
    "Bad rate",
    "Impact ratio",
    "Real share of gain",
    "Who gains more",
    "Weak spot",
    "What to do",
)


def write_headline(evidence: Evidence, flags: Sequence[Flag]) -> Headline:
    verdict, beside, setting = evidence.verdict, evidence.beside_verdict, evidence.facts["setting"]
    responders = [row["responder"] for row in (verdict, *beside) if row]
    shown = affecting(concerning(flags, responders), "all", "s2", "impact")
    if not verdict:
        return Headline(setting, "", dict.fromkeys(COLUMNS, "–") | {"Verdict": "No verdict"}, {}, shown)
    [lead] = [
        it for it in evidence.rows("adoptions", verdict["responder"]) if it["adoption"] == verdict["adoption"]
    ]
    cells = [
        label(verdict),
        " → ".join(from_to(verdict["acceptance_rate_today"], verdict["acceptance_rate"])),
        " → ".join(from_to(verdict["bad_rate_today"], verdict["bad_rate"])),
        _lowest_ratio(lead),
        real_share(verdict, evidence.facts),
        _gains_more(evidence),
        _weak_spot(evidence.weak_spot),
        action_in_short(verdict),
    ]
    notes = {
        "Verdict": [verdict["responder"]],
        "Bad rate": [f"{row['responder']}: {percent(row['bad_rate'])}" for row in beside],
    }
    return Headline(setting, scenario(verdict), dict(zip(COLUMNS, cells, strict=True)), notes, shown)


def draw_overview(settings: Sequence[Evidence], flags: list[Flag]) -> Figure | None:
    judged = [(it, verdict) for it in settings if (verdict := it.verdict)]
    rows = []
    for evidence, verdict in judged:
        name, alike = evidence.facts["setting"], evidence.rows("adoptions", verdict["responder"])
        if len(settings) > FEW_SETTINGS:
            rows += [row | {"name": name} for row in alike if row["adoption"] == verdict["adoption"]]
        else:
            prefix = f"{name}, " if len(settings) > 1 else ""
            rows += [row | {"name": f"{prefix}{adoption(row['adoption'])} follow"} for row in alike]
    if not rows:
        return None
    note = "; ".join(f"{it.facts['setting']}: {scenario(row)} {row['responder']}" for it, row in judged) + "."
    chart = changes(rows, any(it.facts["data_origin"] == "synthetic" for it, _ in judged))
    return Figure("overview", "What happens", note, judged[0][0].answers["adoptions"].sql, [chart], flags)


def name_unmeasured(settings: Sequence[Evidence]) -> str:
    """Say which advisors a verdict leaves out, and where."""
    places: dict[str, list[str]] = {}
    for evidence in settings:
        for row in evidence.unmeasured_advisors if evidence.verdict else ():
            places.setdefault(row["responder"], []).append(evidence.facts["setting"])
    names = [name if len(it) == len(settings) else f"{name} (in {series(it)})" for name, it in places.items()]
    return f"The verdict leaves out {series(names)}, for lack of answers." if names else ""


def real_share(verdict: Row, facts: Row) -> str:
    if not (facts["causal_features"] and facts["other_features"]):
        return f"{'all' if facts['causal_features'] else 'none'}, by assumption"
    if verdict["real_share"] is None:
        return "not measured"
    return share_with_interval(*(verdict[f"real_share{part}"] for part in ("", "_ci_low", "_ci_high")))


def _lowest_ratio(lead: Row) -> str:
    if lead["lowest_ratio"] is None:
        return "–"
    return (
        f"{impact_ratio(lead['lowest_ratio_today'])} → {impact_ratio(lead['lowest_ratio'], says_if_low=True)}"
    )


def _gains_more(evidence: Evidence) -> str:
    rates = evidence.rows("group_rates")
    if sum(row["is_main"] for row in rates) < 2:
        return "too few people" if evidence.facts["has_groups"] else "no groups"
    return str(pair[0]["group_name"]) if (pair := widest_gap(rates)) else "no notable gap"


def _weak_spot(row: Row | None) -> str:
    if not row:
        return "none shown"
    return f"{row['feature']}{' (causal)' if row['is_causal'] else ''} admits {rough_percent(row['share_admitted'])}"
