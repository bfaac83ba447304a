"""Words a setting's memo. Each part has a most number of rows, so that the whole prints on one A4 page."""

from collections.abc import Sequence

from models.frames import Row
from warehouse.report.action import recommend, remedy_name
from warehouse.report.content import Flag, Memo, MemoPart
from warehouse.report.evidence import Evidence
from warehouse.report.findings import group_gaps, ignored_changes, real_share, score_gain, silence
from warehouse.report.flags import affecting, concerning
from warehouse.report.overview import scenario
from warehouse.report.small_groups import FEWEST_PEOPLE
from warehouse.report.terms import THEORIES
from warehouse.report.wording import (
    adoption,
    capital,
    figure,
    percent,
    points,
    rough_percent,
    series,
    threshold,
)

MOST_MOVES, MOST_ADOPTIONS, MOST_GROUPS, MOST_GAPS, MOST_SPOTS, MOST_REMEDIES, MOST_NAMES = (
    3,
    3,
    4,
    3,
    3,
    5,
    4,
)
POLICIES = {
    "fitted": "a logistic regression that Counterplay fitted",
    "scorecard": "the study's own scorecard",
    "points": "the study's own points card",
}


def write_memo(evidence: Evidence, flags: Sequence[Flag]) -> Memo:
    lead, advised = evidence.lead, _advised(evidence)
    parts = [_studied(evidence), _advice(evidence, advised)]
    if lead:
        parts += [_impact(evidence, lead), _groups(evidence), _weak_spots(evidence), _remedies(evidence)]
    shown = concerning(flags, [*advised, lead["responder"] if lead else None])
    return Memo(
        _answer(evidence),
        recommend(evidence).long,
        [*parts, _assumptions(evidence.facts)],
        affecting(shown, "all", "s2", "disparity", "impact", "remedies", "history"),
        [answer.sql for answer in evidence.answers.values() if answer.rows],
    )


def _answer(evidence: Evidence) -> str:
    row, lead = evidence.finding, evidence.lead
    gain = "" if row["estimate"] is None else f" Following {evidence.asked} {score_gain(row)} "
    gain += real_share(row, evidence.facts) if gain else ""
    if not lead:
        return f"Impact was not measured. A new run does that, given {FEWEST_PEOPLE} held-out people.{gain}"
    return (
        f"{scenario(lead)}, acceptance goes from {percent(lead['accepted_today'])} to "
        f"{percent(lead['accepted'])}, and the bad rate from {percent(lead['bad_rate_today'])} to "
        f"{percent(lead['bad_rate'])}.{gain}"
    )


def _studied(evidence: Evidence) -> MemoPart:
    facts, lead = evidence.facts, evidence.lead
    people = "synthetic people" if facts["data_origin"] == "synthetic" else "people"
    in_points = facts["threshold_points"]
    bar = (
        f"a score of {facts['threshold']:g}"
        if in_points is None
        else f"{in_points:,g} points, a score of 0.5"
    )
    quality = "" if facts["auc"] is None else f", and has an AUC of {figure(facts['auc'], 2)}"
    agents = f"{facts['agents']:,}{' rejected' * (facts['agents_from'] == 'rejected')} agents"
    rates = f", and rates on {lead['people']:,} held-out people" if lead else ""
    return MemoPart(
        "studied",
        "Who was studied",
        [
            f"The data has {facts['rows_kept']:,} {people}, of {facts['rows_read']:,} rows read, who want to "
            f"{facts['goal']}.",
            f"The policy is {POLICIES.get(facts['policy_kind'], 'the study’s own model')}. It accepts at "
            f"{bar}{quality}.",
            f"Gains are measured on {agents}{rates}.",
        ],
    )


def _advised(evidence: Evidence) -> list[str]:
    """Choose two responders: the lead, and beside theory the advisor who answered most."""
    if evidence.asked != "theory":
        return [evidence.asked, "theory"]
    others = [
        row for row in evidence.rows("findings") if row["responder_kind"] not in ("theory", "published")
    ]
    return ["theory", *(row["responder"] for row in sorted(others, key=lambda it: -(it["agents"] or 0))[:1])]


def _advice(evidence: Evidence, responders: Sequence[str]) -> MemoPart:
    sentences, rows = [f"The responder theory {THEORIES['theory']}."], []
    for name in responders:
        [row] = evidence.rows("findings", name)
        if row["estimate"] is None:
            sentences.append(f"{name} {silence(row)}")
        elif name != "theory":
            sentences.append(f"Following {name}, which answered {row['agents']:,} agents, {score_gain(row)}")
        if ignored := ignored_changes(row["ignored_share"], row["ignored_inputs"]):
            sentences.append(f"It {ignored}")
        rows += [
            [_feature(move), name, rough_percent(move["share_moved"]), _move(move)]
            for move in evidence.rows("moves", name)[:MOST_MOVES]
        ]
    header = ["Largest moves", "Advice of", "Who moves", "Typically"]
    return MemoPart("advice", "What the advice tells them", sentences, header, rows)


def _impact(evidence: Evidence, lead: Row) -> MemoPart:
    rows = [["nobody", percent(lead["accepted_today"]), "", percent(lead["bad_rate_today"]), "", ""]]
    alike = evidence.rows("adoptions", lead["responder"])
    spread = (
        alike if len(alike) <= MOST_ADOPTIONS else [it for it in alike if it in (alike[0], lead, alike[-1])]
    )
    beside = [it for it in evidence.rows("adoptions", "theory") if it["adoption"] == lead["adoption"]]
    for row in spread + [it for it in beside if it not in spread]:
        whom = "" if row in spread else " (theory)"
        rows.append(
            [
                adoption(row["adoption"]) + whom,
                percent(row["accepted"]),
                _change(row, "accepted"),
                percent(row["bad_rate"]),
                _change(row, "bad_rate"),
                percent(row["bad_rate_if_none_causal"]),
            ]
        )
    header = ["Follow", "Accepted", "Change", "Bad rate", "Change", "If nothing is causal"]
    note = "The bad rate is the share of unfavourable outcomes among the accepted. Changes are in points."
    return MemoPart("impact", f"Impact, by how many follow {lead['responder']}", [note], header, rows)


def _groups(evidence: Evidence) -> MemoPart:
    rates, gaps = evidence.rows("group_rates"), group_gaps(evidence.rows("disparities", evidence.asked))
    if len(gaps) > MOST_GAPS:
        gaps = [*gaps[:MOST_GAPS], "The detail has the other gaps."]
    sentences = gaps * evidence.facts["has_groups"]
    if rates:
        rest = f" These are the lowest {MOST_GROUPS} of {len(rates)}." * (len(rates) > MOST_GROUPS)
        sentences.insert(0, f"The impact ratio is a group's acceptance over the highest group's.{rest}")
    rows = [
        [
            row["group_name"] if row["attribute"] == "group" else f"{row['attribute']}: {row['group_name']}",
            f"{row['people']:,}",
            f"{percent(row['accepted_today'])} → {percent(row['accepted'])}",
            _ratio(row),
        ]
        for row in rates[:MOST_GROUPS]
    ]
    header = ["Group", "People", "Accepted", "Impact ratio"]
    return MemoPart("groups", "Adverse impact", sentences or ["The study names no groups."], header, rows)


def _weak_spots(evidence: Evidence) -> MemoPart:
    spots = evidence.rows("spots")[:MOST_SPOTS]
    if evidence.weak_spot and evidence.weak_spot not in spots:
        spots[-1] = evidence.weak_spot
    reach = f"with an effort of at most {evidence.facts['effort_limit']:g}"
    note = "This share of the rejected get in" if spots else "None of the rejected is shown to get in"
    rows = [
        [_feature(it), rough_percent(it["share_admitted"]), _move(it), percent(it["bad_rate"], 0)]
        for it in spots
    ]
    header = ["Feature", "Get in", "Typically", "Their bad rate"]
    return MemoPart("spots", "Weak spots", [f"{note} by moving one feature alone, {reach}."], header, rows)


def _remedies(evidence: Evidence) -> MemoPart:
    if not (tried := evidence.remedies):
        return MemoPart(
            "remedies", "Remedies", ["None was tried. Run again with --remedies to compare them."]
        )
    first, others = tried[0], [row for row in tried if row["policy"] != "stricter"][: MOST_REMEDIES - 1]
    shown = [row for row in tried if row["policy"] == "stricter" or row in others]
    note = (
        f"Each is set to accept as many as today, if {adoption(first['adoption'])} follow "
        f"{first['responder']}. A rank is shared where the data cannot tell remedies apart."
    )
    rest = f" The detail has {len(tried) - len(shown)} more." * (len(tried) > len(shown))
    rows = [
        [
            capital(remedy_name(row["policy"])),
            threshold(row["own_threshold"], row["threshold_unit"]),
            percent(row["bad_rate"], 2),
            points(row["difference"], row["ci_low"], row["ci_high"], 2)
            if row in others and row["difference"] is not None
            else "",
            str(row["rank"] or ""),
        ]
        for row in shown
    ]
    header = ["Remedy", "Threshold", "Bad rate", "Minus a higher bar's", "Rank"]
    return MemoPart("remedies", "Remedies", [note + rest], header, rows)


def _assumptions(facts: Row) -> MemoPart:
    causal = series(facts["causal_features"], limit=MOST_NAMES) or "no feature"
    units = "its own units" if facts["units"] == "raw" else "standard deviations"
    moves = "keep to" if facts["is_feasible"] else "are not held to"
    return MemoPart(
        "assumptions",
        "What this rests on",
        [
            f"The study declares {causal} causal: only such moves change real outcomes, by as much as a "
            "second fitted model says.",
            f"A unit of effort moves each feature by a set number of {units}, and moves {moves} the "
            "features' ranges.",
            "How many follow the advice is a scenario, and no forecast.",
            "± gives a 95% interval, which covers the choice of people and not the fit of the models.",
        ],
    )


def _feature(row: Row) -> str:
    return f"{row['feature']}{' (causal)' if row['is_causal'] else ''}"


def _move(row: Row) -> str:
    if row["text_after"] is None:
        return "too few to show"
    return f"{row['text_before'] or 'a gap'} → {row['text_after']}"


def _change(row: Row, rate: str) -> str:
    change = row[f"{rate}_change"]
    return "" if change is None else points(change, row[f"{rate}_ci_low"], row[f"{rate}_ci_high"])


def _ratio(row: Row) -> str:
    before, after = (
        "–" if it is None else figure(it, 2) for it in (row["impact_ratio_today"], row["impact_ratio"])
    )
    high = row["impact_ratio_ci_high"]
    return f"{before} → {after}" + ("" if high is None else f" ± {figure(high - row['impact_ratio'], 2)}")
