"""Words a setting's memo. Each part has a most number of rows, so that the whole prints on one A4 page."""

from collections.abc import Iterator, Sequence

from models.frames import Row
from warehouse.report import memo_charts
from warehouse.report.assumptions import assumptions, provenance
from warehouse.report.charts import Painter
from warehouse.report.content import Chart, Flag, Memo, MemoPart
from warehouse.report.controls import lay_out_controls
from warehouse.report.evidence import Evidence
from warehouse.report.findings import ignored_changes, real_share, score_gain, silence
from warehouse.report.flags import affecting, concerning
from warehouse.report.groups import adverse_impact
from warehouse.report.levers import from_and_to, what_is_done
from warehouse.report.memo_charts import CurveFrame
from warehouse.report.small_groups import FEWEST_PEOPLE
from warehouse.report.terms import explain
from warehouse.report.verdict import action, label, remedy_name, what_happens
from warehouse.report.wording import (
    adoption,
    amount,
    capital,
    figure,
    impact_ratio,
    in_unit,
    percent,
    points,
    rate,
    rough_percent,
    series,
    shortened,
)

MOST_MOVES, MOST_ADOPTIONS, MOST_SPOTS, MOST_REMEDIES, MOST_RULES = 4, 3, 3, 5, 2
POLICIES = {
    "fitted": "a logistic regression that Counterplay fitted",
    "scorecard": "the scorecard that was supplied",
    "points": "the points card that was supplied",
}
NO_VERDICT = f"A run gives one, given an adoption above 0 and {FEWEST_PEOPLE} accepted people to show it on."


def write_memo(evidence: Evidence, flags: Sequence[Flag]) -> Memo:
    verdict, unmeasured = evidence.verdict, [row["responder"] for row in evidence.unmeasured_advisors[:1]]
    parts = [_studied(evidence), _advice(evidence)]
    if verdict:
        groups = adverse_impact(evidence.rows("group_rates"), evidence.facts["has_groups"])
        parts += [_impact(evidence, verdict), groups, _weak_spots(evidence), _remedies(evidence, verdict)]
    measured = [row[key] for row in evidence.rows("adoptions") for key in ("responder", "advisor")]
    shown = affecting(
        concerning(flags, [*measured, *unmeasured]), "all", "s2", "impact", "remedies", "history"
    )
    metric = "bad_rate" if evidence.facts["money_unit"] is None else "profit"
    drawn = [row for row in evidence.rows("controls") if row["metric"] == metric]
    frame = CurveFrame.around(drawn) if drawn else None
    return Memo(
        label(verdict) if verdict else "No verdict",
        what_happens(verdict) if verdict else NO_VERDICT,
        action(verdict) if verdict else "",
        list(_charts(evidence, frame)) if verdict else [],
        [*(part for part in parts if part.sentences), assumptions(evidence)],
        shown + affecting(concerning(flags, unmeasured), "agents"),
        [answer.sql for answer in evidence.answers.values() if answer.rows],
        lay_out_controls(evidence.rows("controls"), verdict, frame) if verdict and frame else None,
    )


def _charts(evidence: Evidence, frame: CurveFrame | None) -> Iterator[Chart]:
    paint = Painter({}, "on SYNTHETIC data" if evidence.facts["data_origin"] == "synthetic" else "")
    if frame and (points := [row for row in evidence.rows("curve") if row["metric"] == frame.metric]):
        yield memo_charts.curve(paint, points, frame)
    if len(cases := evidence.rows("sensitivity")) > 1:
        yield memo_charts.sensitivity(paint, cases)


def _studied(evidence: Evidence) -> MemoPart:
    facts, verdict = evidence.facts, evidence.verdict
    people = "rows" if facts["person_column"] else "people"
    people = f"synthetic {people}" if facts["data_origin"] == "synthetic" else people
    among = " among the labelled" if facts["rows_unlabelled"] else ""
    quality = "" if facts["auc"] is None else f", and has an AUC of {figure(facts['auc'], 2)}{among}"
    sentences = [
        f"The data has {facts['rows_kept']:,} {people}, of {facts['rows_read']:,} rows read, who want to "
        f"{facts['goal']}.",
        f"The policy is {POLICIES.get(facts['policy_kind'], 'the model that was supplied')}. It accepts at "
        f"{facts['accepts_if']}{quality}.",
    ]
    sentences += _rules(evidence.rows("rules", verdict["responder"] if verdict else None), bool(verdict))
    if verdict:
        weighted = f", weighted by {facts['weight_column']}" if facts["weight_column"] else ""
        whom = "the rows of {:,} people" if facts["person_column"] else "{:,} of them"
        sentences.append(f"Rates are measured on {whom.format(verdict['people'])}{weighted}.")
    return MemoPart("studied", "Who was studied", [*sentences, provenance(facts)])


def _rules(rows: Sequence[Row], has_verdict: bool) -> Iterator[str]:
    rules = list({row["rule"]: row for row in rows}.values())
    for row in rules[:MOST_RULES]:
        condition, declined = shortened(row["condition"]), percent(row["declined_share"])
        said = f"The rule {row['rule']} ({condition}) declines {declined}"
        if has_verdict and (share := row["get_round_share"]) is not None:
            said += f", and {rough_percent(share)} of those meet it after {row['responder']}"
        yield f"{said}."
    if len(rules) > MOST_RULES:
        yield f"The detail has all {len(rules)} rules."


def _advice(evidence: Evidence) -> MemoPart:
    """Show the largest moves of the verdict's responder, and of one advisor or rule beside it."""
    sentences, moves = [], []
    if verdict := evidence.verdict:
        name = verdict["responder"]
        sentences.append(f"The most harmful responder, {name}, {explain(name, verdict['responder_kind'])}.")
        sentences += filter(None, [real_share(verdict, evidence.facts)])
        moves.append(evidence.rows("moves", name))
    moves += [evidence.rows("moves", row["responder"]) for row in evidence.beside_verdict]
    for row in evidence.unmeasured_advisors:
        name, answered = row["responder"], f"answered {row['agents'] or 0:,} agents, too few for its impact."
        sentences.append(
            f"{name} {silence(row)}" if row["estimate"] is None else f"{name} {answered} It {score_gain(row)}"
        )
        moves.append(evidence.rows("advised_moves", name))
    for row in evidence.rows("findings"):
        if ignored := ignored_changes(
            row["ignored_share"], row["ignored_inputs"], evidence.facts["wordings"]
        ):
            sentences.append(f"{row['responder']} {ignored}")
        if lies := (row["shares_told"] or {}).get("misreport"):
            sentences.append(f"{row['responder']} told {rough_percent(lies)} to state something untrue.")
    rows = [
        [
            capital(what_is_done(move)),
            move["responder"],
            rough_percent(move["share_moved"]),
            from_and_to(move),
        ]
        for own in moves[:2]
        for move in own[: MOST_MOVES // len(moves[:2])]
    ]
    header = ["Largest moves", "Following", "Share moving", "Typical move"]
    return MemoPart("advice", "What people do", sentences, header, rows)


def _impact(evidence: Evidence, verdict: Row) -> MemoPart:
    alike = evidence.rows("adoptions", verdict["responder"])
    if len(alike) > MOST_ADOPTIONS:
        alike = [it for it in alike if it in (alike[0], alike[-1]) or it["adoption"] == verdict["adoption"]]
    assumptions = {"If none causal": "bad_rate_if_none_causal"}
    if alike[0]["unlabelled_share"]:
        assumptions["If declined worse"] = "bad_rate_if_declined_worse"
    money = [] if verdict["profit"] is None else ["loss", "profit"]
    today = [percent(verdict["acceptance_rate_today"]), rate(verdict["bad_rate_today"]), ""]
    today += [rate(alike[0][f"{it}_today"]) for it in assumptions.values()]
    rows = [["nobody", *today, *(amount(verdict[f"{it}_today"]) for it in money)]]
    for row in [*alike, *evidence.beside_verdict]:
        rows.append(
            [
                adoption(row["adoption"]) + ("" if row in alike else f", {row['responder']}"),
                percent(row["accepted"]),
                rate(row["bad_rate"]),
                points(row["bad_rate_change"], row["bad_rate_ci_low"], row["bad_rate_ci_high"]),
                *(rate(row[it]) for it in assumptions.values()),
                *(amount(row[it]) for it in money),
            ]
        )
    header = ["Follow", "Accepted", "Bad rate", "Change", *assumptions, *map(capital, money)]
    who = _with_bad_outcome(evidence.facts)
    note = f"The bad rate is the share of the accepted {who}. Its change is in points."
    notes = [note, "Money is for each 1,000 applicants."] if money else [note]
    return MemoPart("impact", f"Impact, by how many follow {verdict['responder']}", notes, header, rows)


def _with_bad_outcome(facts: Row) -> str:
    if facts["paper_setting"] or not facts["label_column"]:  # a built-in column's name would tell nothing
        return "with an unfavourable outcome"
    good = series([f"“{shortened(it)}”" for it in facts["favourable"] or ()], "or", limit=2)
    good = good or f"above {facts['label_above']:,.10g}"
    return f"whose “{shortened(facts['label_column'])}” is not {good}"


def _weak_spots(evidence: Evidence) -> MemoPart:
    spots = evidence.rows("spots")[:MOST_SPOTS]
    if evidence.weak_spot and evidence.weak_spot not in spots:
        spots[-1] = evidence.weak_spot
    facts = evidence.facts
    has_money = facts["money_unit"] is not None
    limits = {
        "within its reach": facts["reaches"],
        f"with an effort of at most {facts['effort_limit']:g}": facts["conversions"],
    }
    reach = " or ".join(words for words, count in limits.items() if count)
    note = "This share of the rejected get in" if spots else "None of the rejected is shown to get in"
    rows = [
        [
            capital(what_is_done(it)),
            rough_percent(it["share_admitted"]),
            from_and_to(it),
            percent(it["bad_rate"], 0) + ("" if it["bad_rate"] is None else f" of {it['admitted']:,.0f}"),
            *([amount(it["profit"], is_change=True)] if has_money else []),
        ]
        for it in spots
    ]
    header = ["Lever", "Get in", "Typical move", "Their bad rate", *(["Profit"] if has_money else [])]
    return MemoPart("spots", "Weak spots", [f"{note} by moving one lever alone, {reach}."], header, rows)


def _remedies(evidence: Evidence, verdict: Row) -> MemoPart:
    if not (tried := evidence.rows("policies", verdict["responder"]) or evidence.rows("policies")):
        return MemoPart(
            "remedies", "Remedies", ["None was tried. Run again with --remedies to compare them."]
        )
    first = tried[0]
    tried = [row for row in tried if row["responder"] == first["responder"]]
    kept = sorted(tried, key=lambda row: row["policy"] not in (verdict["policy"], "stricter"))[:MOST_REMEDIES]
    aim = "aims at today's volume" if evidence.facts["keeps_volume"] else "keeps its threshold"
    sentences = [
        f"Each {aim}, if {adoption(first['adoption'])} follow {first['responder']}.",
        "The displaced are accepted today, and lose their place.",
    ]
    sentences += _break_even(evidence.rows("break_even", first["responder"]), verdict)
    has_money = verdict["profit"] is not None
    if len(kept) < len(tried):
        sentences.append(f"The detail has {len(tried) - len(kept)} more.")
    rows = [
        [
            capital(remedy_name(row["policy"], verdict["wordings"])),
            row["accepts_if"],
            *([amount(row["profit"])] if has_money else []),
            percent(row["bad_rate"], 2),
            *(percent(row[it]) for it in ("accepted", "accepted_if_nobody_responds", "displaced_share")),
            impact_ratio(row["lowest_impact_ratio"]),
        ]
        for row in tried
        if row in kept
    ]
    header = [
        "Remedy",
        "Accepts at",
        *(["Profit"] if has_money else []),
        "Bad rate",
        "Accepted",
        "If nobody responds",
        "Displaced",
        "Impact ratio",
    ]
    return MemoPart("remedies", "Remedies", sentences, header, rows)


def _break_even(rows: Sequence[Row], verdict: Row) -> list[str]:
    """Say up to which cost the first of the checks earns more than a higher bar, and than today's policy."""
    unit = verdict["money_unit"]
    costs = {
        row["other_policy"]: row["break_even_cost"] for row in rows if row["policy"] == rows[0]["policy"]
    }
    said = [
        f"beats {other} up to {in_unit(amount(cost), unit)} a check" if cost > 0 else f"never beats {other}"
        for policy, other in (("stricter", "a higher bar"), ("current", "leaving things alone"))
        if (cost := costs.get(policy)) is not None
    ]
    return (
        [f"To {remedy_name(rows[0]['policy'], verdict['wordings'])} {', and '.join(said)}."] if said else []
    )
