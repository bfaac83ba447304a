"""The first screen: a row of few words for each setting, and a chart of them all, beside an advisor's."""

from collections.abc import Sequence
from dataclasses import replace

from models.frames import Row
from warehouse.report.charts import changes
from warehouse.report.content import Figure, Flag, Headline
from warehouse.report.evidence import Evidence
from warehouse.report.flags import affecting, concerning
from warehouse.report.levers import lever_name
from warehouse.report.terms import explain
from warehouse.report.verdict import action_in_short, label, scenario
from warehouse.report.wording import (
    LOW_IMPACT_RATIO,
    adoption,
    from_to,
    impact_ratio,
    points,
    rate,
    rough_percent,
    series,
)

FEW_SETTINGS = 2
"""Up to so many, the chart has room for every adoption, and the page for each memo's evidence."""

COLUMNS = ("Verdict", "Accepted", "Bad rate", "Impact ratio", "Weak spot", "What to do")


def write_headline(evidence: Evidence, flags: Sequence[Flag]) -> Headline:
    verdict, beside, setting = evidence.verdict, evidence.beside_verdict, evidence.facts["setting"]
    leads = evidence.rows("adoptions", verdict["responder"]) if verdict else []
    own = concerning(flags, [row[key] for row in leads for key in ("responder", "advisor")])
    others = [
        replace(it, amount=None)
        for it in concerning(flags, [row[key] for row in beside for key in ("responder", "advisor")])
        if it not in own
    ]
    shown = affecting([*own, *others], "all", "s2", "impact")
    if not verdict:
        return Headline(setting, "", dict.fromkeys(COLUMNS, "–") | {"Verdict": "No verdict"}, {}, shown)
    [lead] = [
        it for it in evidence.rows("adoptions", verdict["responder"]) if it["adoption"] == verdict["adoption"]
    ]
    ratio, (action, *price) = lead["lowest_ratio"], action_in_short(verdict)
    cells = [
        label(verdict),
        " → ".join(from_to(verdict["acceptance_rate_today"], verdict["acceptance_rate"])),
        " → ".join(from_to(verdict["bad_rate_today"], verdict["bad_rate"])),
        "–" if ratio is None else f"{impact_ratio(lead['lowest_ratio_today'])} → {impact_ratio(ratio)}",
        _weak_spot(evidence.weak_spot),
        action,
    ]
    notes = {
        "Verdict": [verdict["responder"]],
        "Accepted": [_beside(row, "accepted") for row in beside[:1]],
        "Bad rate": [_beside(row, "bad_rate") for row in beside] + _worst_case(verdict),
        "Impact ratio": [f"under {LOW_IMPACT_RATIO}"]
        if ratio is not None and ratio < LOW_IMPACT_RATIO
        else [],
        "What to do": price,
    }
    return Headline(setting, scenario(verdict), dict(zip(COLUMNS, cells, strict=True)), notes, shown)


def draw_overview(settings: Sequence[Evidence], flags: list[Flag]) -> Figure | None:
    judged = [(it, verdict) for it in settings if (verdict := it.verdict)]
    rows, beside = [], []
    for evidence, verdict in judged:
        name, alike = evidence.facts["setting"], evidence.rows("adoptions", verdict["responder"])
        if len(settings) > FEW_SETTINGS:
            rows += [row | {"name": name} for row in alike if row["adoption"] == verdict["adoption"]]
        else:
            prefix = f"{name}, " if len(settings) > 1 else ""
            rows += [row | {"name": f"{prefix}{adoption(row['adoption'])} follow"} for row in alike]
        beside += [row | {"name": name} for row in evidence.beside_verdict]
    if not rows:
        return None
    note = "; ".join(f"{it.facts['setting']}: {scenario(row)} {row['responder']}" for it, row in judged) + "."
    is_synthetic = any(it.facts["data_origin"] == "synthetic" for it, _ in judged)
    beside = [row for row in beside if row["responder"] == beside[0]["responder"]]
    parts = {"Change in percentage points": rows} | {f"With {row['responder']}": beside for row in beside}
    charts = [changes(title, own, [*rows, *beside], is_synthetic) for title, own in parts.items()]
    return Figure("overview", "What happens", note, judged[0][0].answers["adoptions"].sql, charts, flags)


def define_responders(settings: Sequence[Evidence]) -> dict[str, str]:
    alike: dict[str, list[str]] = {}
    for evidence in settings:
        for row in [evidence.verdict, *evidence.beside_verdict] if evidence.verdict else ():
            alike.setdefault(explain(row["responder"], row["responder_kind"]), []).append(row["responder"])
    return {series([*dict.fromkeys(names)], "or", limit=2): meaning for meaning, names in alike.items()}


def name_unmeasured(settings: Sequence[Evidence]) -> str:
    """Say which advisors a verdict leaves out, and where."""
    places: dict[str, list[str]] = {}
    for evidence in settings:
        for row in evidence.unmeasured_advisors if evidence.verdict else ():
            places.setdefault(row["responder"], []).append(evidence.facts["setting"])
    names = [name if len(it) == len(settings) else f"{name} (in {series(it)})" for name, it in places.items()]
    return f"Too few answers to measure: {series(names)}." if names else ""


def _beside(row: Row, figure: str) -> str:
    change = points(*(row[f"{figure}_{part}"] for part in ("change", "ci_low", "ci_high")))
    return f"{row['responder']}: {change.replace(' ', '')}"


def _worst_case(verdict: Row) -> list[str]:
    return [f"worst case: {rate(verdict['worst_case_estimate'])}"] if verdict["has_graver_case"] else []


def _weak_spot(row: Row | None) -> str:
    if not row:
        return "none shown"
    return f"{lever_name(row)} admits {rough_percent(row['share_admitted'])}"
