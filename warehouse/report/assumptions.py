"""Words what a memo rests on, for a validator: the files, each assumption, and which would overturn it."""

from collections.abc import Sequence

from models.frames import Row
from models.study.impact import DECLINED_ODDS
from warehouse.report.content import MemoPart
from warehouse.report.evidence import Evidence
from warehouse.report.memo_charts import variation
from warehouse.report.verdict import LABELS
from warehouse.report.wording import rough_percent, series, shortened

MOST_NAMES = 4


def provenance(facts: Row) -> str:
    digests = [f"data {series(facts['data_digests'], limit=2)}"] if facts["data_digests"] else []
    digests += [f"model {facts['model_digest']}"] if facts["model_digest"] else []
    sentences = [f"Run on {facts['run_date']}, with seed {facts['seed']}."] if facts["run_date"] else []
    return " ".join([*sentences, f"SHA-256: {', '.join(digests)}."] if digests else sentences)


def assumptions(evidence: Evidence) -> MemoPart:
    facts = evidence.facts
    causal = series(facts["causal_features"], limit=MOST_NAMES) or "no feature"
    why = facts["why_truth_is_linear"]
    truth = "a second model of the outcomes, h, says" + (f" (a logistic regression, as {why})" if why else "")
    sentences = [
        *_what_overturns(evidence.rows("sensitivity")),
        f"The study declares {causal} causal: only such moves change real outcomes, by as much as {truth}.",
    ]
    if reaches := [shortened(it) for it in facts["reaches"]]:
        sentences.append(f"People may use every reach at once: {series(reaches, limit=MOST_NAMES)}.")
    if facts["caught"]:
        caught = [f"{rough_percent(it['share'])} of {shortened(it['wording'])}" for it in facts["caught"]]
        sentences.append(
            f"Each share allows for the misreports that are caught: {series(caught, limit=MOST_NAMES)}."
        )
    if facts["ordered_conversions"]:
        units = "its own units" if facts["units"] == "raw" else "standard deviations"
        sentences.append(
            f"Effort moves {'any other' if reaches else 'a'} feature by a set number of {units}."
        )
    sentences.append("Impact counts only the possible part of a move.")
    if facts["money_loss"]:
        loss, gain = shortened(facts["money_loss"]), shortened(facts["money_gain"])
        sentences.append(f"A bad outcome loses {loss}, and a good one gains {gain}.")
    if facts["rows_unlabelled"]:
        sentences.append(
            f"The outcomes of {facts['rows_unlabelled']:,} rows are only inferred from their scores. "
            f"“Worse” and “better” change their odds {facts['declined_odds'] or DECLINED_ODDS:g}-fold."
        )
    sentences += [
        "How many follow is a scenario, and no forecast.",
        "± gives a 95% interval, which covers the choice of people and not the fit of the models.",
    ]
    return MemoPart("assumptions", "What this rests on", sentences)


def _what_overturns(cases: Sequence[Row]) -> list[str]:
    if len(cases) < 2:
        return []
    by_verdict: dict[str, list[str]] = {}
    for case in cases:
        if case["overturns_verdict"]:
            by_verdict.setdefault(LABELS[case["verdict"]].lower(), []).append(variation(case))
    said = [f"With {series(names, 'or')}, the finding would be “{it}”." for it, names in by_verdict.items()]
    said = said or [f"No single assumption in the chart overturns the finding for {cases[0]['responder']}."]
    if cases[0]["is_small_harm"] is False and (
        small := [variation(it) for it in cases if it["is_small_harm"]]
    ):
        said.append(f"With {series(small, 'or')}, the harm would be small.")
    if cases[0]["is_small_harm"] and (
        large := [variation(it) for it in cases if it["is_small_harm"] is False]
    ):
        said.append(f"With {series(large, 'or')}, the harm would no longer be small.")
    return said
