"""The first screen: a row of few words for each setting, and one chart of them all."""

from collections.abc import Sequence

from models.frames import Row
from warehouse.report.action import recommend
from warehouse.report.charts import changes
from warehouse.report.content import Figure, Flag, Headline
from warehouse.report.evidence import Evidence
from warehouse.report.findings import clear_gaps
from warehouse.report.flags import affecting, concerning
from warehouse.report.wording import adoption, percent, rough_percent, series, share_with_interval

FEW_SETTINGS = 2
"""Up to so many, the chart has room for every adoption."""


def scenario(lead: Row) -> str:
    who = "the rejected" if lead["adopters"] == "rejected" else "everyone"
    return f"If {adoption(lead['adoption'])} of {who} follow {lead['responder']}"


def write_headline(evidence: Evidence, flags: Sequence[Flag]) -> Headline:
    lead, facts = evidence.lead, evidence.facts

    def change(rate: str) -> str:
        return f"{percent(lead[f'{rate}_today'])} → {percent(lead[rate])}" if lead else "–"

    shown = concerning(flags, [evidence.asked, lead["responder"] if lead else None])
    return Headline(
        facts["setting"],
        scenario(lead) if lead else "Impact was not measured",
        change("accepted"),
        change("bad_rate"),
        _real_share(evidence.finding, facts),
        _gains_more(evidence.rows("disparities", evidence.asked)) if facts["has_groups"] else "no groups",
        _weak_spot(evidence.weak_spot) if lead else "–",
        recommend(evidence).short,
        affecting(shown, "all", "s2", "disparity", "impact"),
    )


def draw_overview(settings: Sequence[Evidence], flags: list[Flag]) -> Figure | None:
    rows, queries = [], []
    for evidence in settings:
        if lead := evidence.lead:
            name = evidence.facts["setting"]
            if len(settings) > FEW_SETTINGS:
                rows.append(lead | {"name": name})
            else:
                prefix = f"{name}, " * (len(settings) > 1)
                alike = evidence.rows("adoptions", lead["responder"])
                rows += [row | {"name": f"{prefix}{adoption(row['adoption'])} follow"} for row in alike]
            queries.append(evidence.answers["adoptions"].sql)
    if not rows:
        return None
    note = "; ".join(f"{it.facts['setting']}: {scenario(it.lead)}" for it in settings if it.lead) + "."
    is_synthetic = any(it.facts["data_origin"] == "synthetic" for it in settings if it.lead)
    return Figure("overview", "What happens", note, queries[0], [changes(rows, is_synthetic)], flags)


def name_unmeasured(settings: Sequence[Evidence]) -> str:
    """Say which advisors the first screen leaves out, since they answered too few agents."""
    names = [
        row["responder"]
        for evidence in settings
        for row in evidence.rows("findings")
        if row["responder_kind"] == "llm" and row["estimate"] is not None and evidence.asked == "theory"
    ]
    advisors = series(list(dict.fromkeys(names)), limit=2)
    return advisors and f"Too few asked {advisors} to measure that impact. The memos show the advice."


def _real_share(row: Row, facts: Row) -> str:
    if not (facts["causal_features"] and facts["other_features"]):
        return f"{'all' if facts['causal_features'] else 'none'}, by assumption"
    if row["real_share"] is None:
        return "–" if row["estimate"] is None else "no clear gain"
    return share_with_interval(row["real_share"], row["real_share_ci_low"], row["real_share_ci_high"])


def _gains_more(rows: Sequence[Row]) -> str:
    """Name who leads by the widest clear gap in score, and in real gain, for which s1 goes before s2."""
    if all(row["ci_low"] is None for row in rows):
        return "too few agents"
    ahead: dict[str, str] = {}
    for row in sorted(
        clear_gaps(rows), key=lambda row: (row["metric"].endswith("s2"), -abs(row["estimate"]))
    ):
        ahead.setdefault("score" if row["metric"] == "score_increase" else "real gain", row["ahead"])
    if len(ahead) == 2 and len(set(ahead.values())) == 1:
        return ahead["score"]
    return ", ".join(f"{ahead[gain]} in {gain}" for gain in sorted(ahead, reverse=True)) or "no clear gap"


def _weak_spot(row: Row | None) -> str:
    if not row:
        return "none"
    return f"{row['feature']}{' (causal)' * row['is_causal']} admits {rough_percent(row['share_admitted'])}"
