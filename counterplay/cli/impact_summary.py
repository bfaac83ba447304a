"""The part of a run's summary that says what happens to the whole population, and how remedies compare."""

from collections.abc import Collection, Iterator
from itertools import groupby

from tabulate import tabulate

from models.frames import Row
from models.study.impact import USUAL_ADOPTION
from warehouse.formats import printable
from warehouse.reader import Reader

IMPACT = f"""
select setting, data_origin, responder, adoption, adopters, fidelity_error, may_be_in_sample,
    map(list(metric), list(baseline)) as before, map(list(metric), list(estimate)) as after
from impact
where adoption > 0 and (responder = 'theory' or responder_kind not in ('theory', 'published'))
group by setting, data_origin, responder, adoption, adopters, fidelity_error, may_be_in_sample
qualify row_number() over (
    partition by setting, responder order by abs(adoption - {USUAL_ADOPTION}), adoption
) = 1
order by setting, responder != 'theory', responder
"""
SHORTAGES = """
select setting, advisor, answers_needed, agents_to_ask from learned_fidelity
join (select setting, responder as advisor from advisors where advisor_status = 'complete')
    using (setting, advisor)
where agents_to_ask is not null
order by advisor, setting
"""
REMEDIES = """
select setting, data_origin, responder, adoption, policy, round, own_threshold, caveat, fidelity_error,
    map(list(metric), list(remedies)) as by_metric
from remedies
group by setting, data_origin, responder, adoption, policy, round, own_threshold, caveat, fidelity_error
qualify round is null or round = max(round) over (partition by setting, responder)
order by setting, responder, policy != 'current', by_metric['bad_rate'].estimate, policy
"""
REMEDY_HEADER = [
    "policy",
    "threshold",
    "accepted",
    "bad rate",
    "minus stricter's",
    "rank",
    "AUC",
    "impact ratio",
    "displaced",
]


def impact_lines(reader: Reader, settings: Collection[str]) -> list[str]:
    rows = _of(settings, reader, IMPACT)
    lines = list(map(_impact, rows))
    if seen := [*dict.fromkeys(row["setting"] for row in rows if row["may_be_in_sample"])]:
        lines.append(
            f"{', '.join(seen)}: if your model was trained on these rows, its bad rate looks too low. "
            "Name the rows that it never saw with `holdout`."
        )
    for advisor, alike in groupby(_of(settings, reader, SHORTAGES), lambda row: row["advisor"]):
        short = list(alike)
        needs = ", ".join(f"{row['answers_needed']} in {row['setting']}" for row in short)
        lines.append(
            f"To be carried to everyone, {advisor} needs more answers from people who would follow it: "
            f"{needs}. About {max(row['agents_to_ask'] for row in short):,} agents would do. Raise `agents` "
            'on the advisor, or set agents_from = "rejected" on the setting.'
        )
    return lines


def remedy_tables(reader: Reader, settings: Collection[str]) -> Iterator[tuple[str, list[str]]]:
    """Give a table for each setting and responder, with the notes that go under it."""
    for _, alike in groupby(_of(settings, reader, REMEDIES), lambda row: (row["setting"], row["responder"])):
        first, *_ = rows = list(alike)
        title = f"Remedies for {_setting(first)}, if {_percent(first['adoption'])} follow {_responder(first)}"
        table = tabulate(
            map(_remedy, rows), REMEDY_HEADER, disable_numparse=True, colalign=["left"] + ["right"] * 8
        )
        caveats: dict[str, list[str]] = {}
        for row in rows:
            for caveat in row["caveat"].split("; ") if row["caveat"] else ():
                caveats.setdefault(caveat, []).append(row["policy"])
        notes = [
            "stricter is today's score with a higher bar. All but current accept as many as today. Ranks are "
            "by bad rate, and are shared where the data cannot tell policies apart. The displaced are "
            "accepted today, and would not be.",
            *(f"{', '.join(names)}: {caveat}." for caveat, names in caveats.items()),
        ]
        yield f"{printable(title)}\n{table}", notes


def _of(settings: Collection[str], reader: Reader, query: str) -> list[Row]:
    return [row for row in reader.query(query).records() if row["setting"] in settings]


def _impact(row: Row) -> str:
    def change(metric: str) -> str:
        return f"from {_share(row['before'][metric])} to {_share(row['after'][metric])}"

    who = "the rejected" if row["adopters"] == "rejected" else "everyone"
    return (
        f"{_setting(row)}: If {_percent(row['adoption'])} of {who} follow {_responder(row)}, acceptance goes "
        f"{change('acceptance_rate')}, and the bad rate {change('bad_rate')} "
        f"({_share(row['after']['bad_rate_if_none_causal'])} if no feature is causal)."
    )


def _remedy(row: Row) -> list[str]:
    def estimate(metric: str) -> float | None:
        return row["by_metric"].get(metric, {}).get("estimate")  # type: ignore[no-any-return]

    bad = row["by_metric"]["bad_rate"]
    is_compared = bad["ci_high"] is not None and row["policy"] != "stricter"
    return [
        printable(row["policy"]) + (f", round {row['round']}" if row["round"] else ""),
        f"{row['own_threshold']:.4g}",
        _share(estimate("acceptance_rate")),
        _share(bad["estimate"], 2),
        f"{100 * bad['difference']:+z.2f} ±{100 * (bad['ci_high'] - bad['difference']):.2f}"
        if is_compared
        else "",
        str(bad["rank"] or ""),
        *("-" if it is None else f"{it:.3f}" for it in map(estimate, ("auc", "lowest_impact_ratio"))),
        _share(estimate("displaced_share")),
    ]


def _setting(row: Row) -> str:
    return f"{row['setting']} (SYNTHETIC)" if row["data_origin"] == "synthetic" else str(row["setting"])


def _responder(row: Row) -> str:
    if (error := row["fidelity_error"]) is None:
        return str(row["responder"])
    return f"{row['responder']} (off by {100 * error:+.1f} points in the share who get in)"


def _percent(share: float) -> str:
    return f"{100 * share:g}%"


def _share(share: float | None, decimals: int = 1) -> str:
    return "-" if share is None else f"{share:.{decimals}%}"
