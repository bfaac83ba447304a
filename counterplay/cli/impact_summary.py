"""The part of a run's summary that gives each setting's verdict, and how remedies compare."""

from collections.abc import Collection, Iterator
from itertools import groupby

from tabulate import tabulate

from models.frames import Row
from warehouse.formats import printable
from warehouse.reader import Reader
from warehouse.report.verdict import action, label, what_happens
from warehouse.report.wording import adoption, amount, from_to, impact_ratio, percent, points

VERDICTS = """
select verdicts.*, may_be_in_sample, fidelity_error, why_truth_is_linear from verdicts
join (select setting, responder, adoption, may_be_in_sample, fidelity_error from impact
    where metric = 'bad_rate') using (setting, responder, adoption)
join (select setting, why_truth_is_linear from decision_rules) using (setting)
order by setting
"""
BESIDE_VERDICT = """
select setting, responder, fidelity_error, map(list(metric), list(impact)) as by_metric from impact
semi join verdicts using (setting, adoption)
anti join verdicts using (setting, responder)
where responder_kind not in ('theory', 'published')
group by setting, responder, fidelity_error
order by setting, responder
"""
SHORTAGES = """
select setting, advisor, answers_needed, agents_to_ask from learned_fidelity
join (
    select setting, responder as advisor from advice_quality where advisor_status = 'complete' and valid > 0
) using (setting, advisor)
where agents_to_ask is not null
order by advisor, setting
"""
REMEDIES = """
select setting, data_origin, responder, adoption, policy, round, accepts_if, caveat, fidelity_error,
    map(list(metric), list(remedies)) as by_metric
from remedies where is_final
group by setting, data_origin, responder, adoption, policy, round, accepts_if, caveat, fidelity_error
order by setting, responder, policy != 'current', by_metric['profit'].estimate desc,
    by_metric['bad_rate'].estimate, policy
"""
REMEDY_HEADER = [
    "policy",
    "accepts at",
    "accepted",
    "if nobody\nresponds",
    "bad rate",
    "minus\nstricter's",
    "rank",
    "AUC",
    "impact\nratio",
    "displaced",
]


def impact_lines(reader: Reader, settings: Collection[str]) -> list[str]:
    rows, beside, lines = _of(settings, reader, VERDICTS), _of(settings, reader, BESIDE_VERDICT), []
    for row in rows:
        others = [_beside(it) for it in beside if it["setting"] == row["setting"]]
        if row["fidelity_error"] is not None:
            others.insert(0, f"The verdict rests on {_responder(row)}.")
        lines.append(" ".join([f"{_setting(row)}: {label(row)}.", what_happens(row), *others]))
        if row["bad_rate_without_policy"] is not None:
            lines.append(f"{row['setting']}, what to do: {action(row)}")
        if why := row["why_truth_is_linear"]:
            lines.append(f"{row['setting']}: the second model, h, is a logistic regression, since {why}.")
    if seen := [*dict.fromkeys(row["setting"] for row in rows if row["may_be_in_sample"])]:
        lines.append(
            f"{', '.join(seen)}: if your model was trained on these rows, its bad rate looks too low. "
            "Name the rows that it never saw with `holdout`."
        )
    for advisor, alike in groupby(_of(settings, reader, SHORTAGES), lambda row: row["advisor"]):
        short = list(alike)
        needs = ", ".join(f"{row['answers_needed']} more in {row['setting']}" for row in short)
        lines.append(
            f"To be carried to everyone, {advisor} needs answers from people who would follow it: "
            f"{needs}. About {max(row['agents_to_ask'] for row in short):,} agents would do. Raise `agents` "
            'on the advisor, or set agents_from = "rejected" on the setting.'
        )
    return lines


def remedy_tables(reader: Reader, settings: Collection[str]) -> Iterator[tuple[str, list[str]]]:
    """Give a table for each setting and responder, with those of its notes that are not yet told."""
    told: set[str] = set()
    for _, alike in groupby(_of(settings, reader, REMEDIES), lambda row: (row["setting"], row["responder"])):
        first, *_ = rows = list(alike)
        title = f"Remedies for {_setting(first)}, if {adoption(first['adoption'])} follow {_responder(first)}"
        measure = "profit" if "profit" in first["by_metric"] else "bad rate"
        header = [*REMEDY_HEADER, "profit\nfor 1,000"] if measure == "profit" else REMEDY_HEADER
        aligned = ["left", *("right" for _ in header[1:])]
        table = tabulate(map(_remedy, rows), header, disable_numparse=True, colalign=aligned)
        caveats: dict[str, list[str]] = {}
        for row in rows:
            for caveat in row["caveat"].split("; ") if row["caveat"] else ():
                caveats.setdefault(caveat, []).append(row["policy"])
        notes = [
            "stricter is today's score with its bar moved. Unless same_volume is false, all but current "
            "aim at today's volume. Ranks are "
            f"by {measure}, and are shared where the data cannot tell policies apart. The displaced are "
            "accepted today, and would not be.",
            *(f"{', '.join(names)}: {caveat}." for caveat, names in caveats.items()),
        ]
        yield f"{printable(title)}\n{table}", [note for note in notes if note not in told]
        told.update(notes)


def _of(settings: Collection[str], reader: Reader, query: str) -> list[Row]:
    return [row for row in reader.query(query).records() if row["setting"] in settings]


def _beside(row: Row) -> str:
    def after(metric: str) -> str:
        it = row["by_metric"][metric]
        change = points(it["change"], it["ci_low"], it["ci_high"])
        return f"{from_to(it['baseline'], it['estimate'])[1]} ({change} points)"

    accepted, bad_rate = after("acceptance_rate"), after("bad_rate")
    return f"With {_responder(row)}, acceptance is {accepted}, and the bad rate {bad_rate}."


def _remedy(row: Row) -> list[str]:
    def estimate(metric: str) -> float | None:
        return row["by_metric"].get(metric, {}).get("estimate")  # type: ignore[no-any-return]

    bad = row["by_metric"]["bad_rate"]
    is_compared = bad["ci_high"] is not None and row["policy"] != "stricter"
    return [
        printable(row["policy"]) + (f", round {row['round']}" if row["round"] else ""),
        printable(row["accepts_if"]),
        percent(estimate("acceptance_rate")),
        percent(estimate("acceptance_if_nobody_responds")),
        percent(bad["estimate"], 2),
        points(bad["difference"], bad["ci_low"], bad["ci_high"]) if is_compared else "",
        str(row["by_metric"].get("profit", bad)["rank"] or ""),
        "–" if (auc := estimate("auc")) is None else f"{auc:.3f}",
        impact_ratio(estimate("lowest_impact_ratio")),
        percent(estimate("displaced_share")),
        *([amount(estimate("profit"))] if "profit" in row["by_metric"] else []),
    ]


def _setting(row: Row) -> str:
    return f"{row['setting']} (SYNTHETIC)" if row["data_origin"] == "synthetic" else str(row["setting"])


def _responder(row: Row) -> str:
    if (error := row["fidelity_error"]) is None:
        return str(row["responder"])
    return f"{row['responder']} (off by {100 * error:+.1f} points in the share who get in)"
