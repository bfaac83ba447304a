"""Words a row of the view `verdicts`, for the terminal, the report and Python alike."""

from collections.abc import Mapping

from models.frames import Row
from models.study.input_tables import STATED
from warehouse.report.wording import (
    adoption,
    amount,
    capital,
    from_to,
    impact_ratio,
    in_unit,
    percent,
    points,
    series,
)

LABELS = {
    "harm": "Harm",
    "harm_under_assumptions": "Harm under assumptions",
    "cannot_tell": "Cannot tell",
    "no_clear_harm": "No clear harm",
}
ASSUMPTIONS = {
    "bad_rate": "",
    "bad_rate_if_none_causal": " and no feature is causal",
    "bad_rate_if_declined_worse": " and the declined are worse than their scores suggest",
}
REMEDIES = {
    "stricter": "move the bar",
    "causal_only": "drop the inputs open to gaming",
    "retrained": "retrain",
}
VERBS = {"verified": "verify", "ignored": "ignore"}
NOTABLE_VOLUME = 0.01


def label(row: Row) -> str:
    return "Small harm" if row["is_small_harm"] else LABELS[row["verdict"]]


def scenario(row: Row) -> str:
    who = "the rejected" if row["adopters"] == "rejected" else "everyone"
    return f"If {adoption(row['adoption'])} of {who} follow"


def what_happens(row: Row) -> str:
    accepted = " to ".join(from_to(row["acceptance_rate_today"], row["acceptance_rate"]))
    start = f"{scenario(row)} {row['responder']}, acceptance goes from {accepted}"
    if row["change"] is None:
        return f"{start}. With nobody accepted, there is no bad rate to compare."
    bad_rate = " to ".join(from_to(row["bad_rate_today"], row["bad_rate"]))
    change = points(row["change"], row["ci_low"], row["ci_high"])
    if row["profit"] is None:
        return f"{start}, and the bad rate from {bad_rate} ({change} points). {_reason(row)}"
    loss, profit = (f"{amount(row[f'{it}_today'])} to {amount(row[it])}" for it in ("loss", "profit"))
    return (
        f"{start}, the bad rate from {bad_rate} ({change} points), the loss from {loss}, and the profit from "
        f"{in_unit(profit, row['money_unit'])} for each 1,000 applicants. {_reason(row)} {_who_pays(row)}"
    )


def _who_pays(row: Row) -> str:
    low, high, unit = row["profit_change_ci_low"], row["profit_change_ci_high"], row["money_unit"]
    change = in_unit(f"{amount((low + high) / 2, is_change=True)} ± {amount((high - low) / 2)}", unit)
    if (yearly := row["profit_change_per_year"]) is not None:
        change += f", or {in_unit(amount(yearly, is_change=True), unit)} a year"
    if low > 0:
        what = "Yet gaming" if row["change"] > 0 else "The response"
        return f"{what} pays: the profit clearly rises ({change})."
    return f"The profit {'clearly falls' if high < 0 else 'does not clearly change'} ({change})."


def _reason(row: Row) -> str:
    case = f"they follow {row['worst_case_responder']}{ASSUMPTIONS[row['worst_case_metric']]}"
    rates = " to ".join(from_to(row["worst_case_baseline"], row["worst_case_estimate"]))
    graver = f" But if {case}, it clearly rises from {rates}." if row["has_graver_case"] else ""
    match row["verdict"]:
        case "harm" if row["is_small_harm"]:
            return f"The rise is clear, but under a tenth of today's rate.{graver}"
        case "harm":
            return "The rise is clear." if row["profit"] is None else "The bad rate clearly rises."
        case "harm_under_assumptions":
            return f"That is no clear rise.{graver}"
        case "cannot_tell" if row["people_needed"]:
            needed = int(float(f"{row['people_needed'] * 1.05:.2g}"))  # rounded, but never down
            return (
                f"If {case}, it may rise by over a tenth of today's rate. To tell would take about "
                f"{needed:,} held-out people, and there are {row['people']:,}."
            )
        case "cannot_tell":
            return "There are too few people to rule out a rise."
    return "At this adoption, any rise stays under a tenth of today's rate, even if no feature is causal."


def remedy_name(policy: str, wordings: Mapping[str, str] | None) -> str:
    """Say what a remedy does. Without `wordings`, a lever has the name that the views have."""
    kind, _, feature = policy.partition(":")
    feature = (wordings or {}).get(feature) or feature.replace(STATED, "stated ")
    return REMEDIES.get(policy) or (f"{VERBS[kind]} {feature}" if kind in VERBS else f"switch to {policy}")


def action_in_short(row: Row) -> list[str]:
    """Say in a few words what to do, and then what a remedy's policy is and costs."""
    if row["is_best_left_alone"]:
        return ["Leave it as it is", "that earns more than any remedy at today's volume"]
    if row["verdict"] == "no_clear_harm":
        return ["No change is needed"]
    if row["verdict"] == "cannot_tell":
        return ["Test on more people"]
    if row["policy"]:
        return [
            capital(remedy_name(row["policy"], row.get("wordings"))),
            f"{row['accepts_if']}; displaces {percent(row['displaced_share'])}",
        ]
    return ["Compare remedies" if row["bad_rate_without_policy"] is None else "No remedy helps"]


def action(row: Row) -> str:
    """Say what to do. A remedy is given as a whole policy, with its price."""
    first = {
        "no_clear_harm": "The bad rate calls for no change. Watch the volume.",
        "cannot_tell": "Test on more people before deciding.",
        "harm_under_assumptions": "Check the assumptions first.",
    }.get(row["verdict"])
    if row["is_best_left_alone"]:
        first = " ".join(
            filter(None, ["Leaving things alone earns more than any remedy at today's volume.", first])
        )
    if row["policy"]:
        remedy = remedy_name(row["policy"], row.get("wordings"))
        opening = f"{first} The best remedy would be to {remedy}" if first else capital(remedy)
        return f"{opening}, and accept at {row['accepts_if']}. {_price(row)}"
    if row["bad_rate_without_policy"] is not None:
        rest = "No remedy that was tried lowers the bad rate."
    elif row["verdict"] == "no_clear_harm":
        rest = ""
    else:
        rest = f"Try remedies against {row['responder']}, with --remedies."
    return " ".join(filter(None, [first, rest]))


def _price(row: Row) -> str:
    without, bad_rate = from_to(row["bad_rate_without_policy"], row["policy_bad_rate"])
    volume = percent(row["policy_acceptance_rate"])
    today = percent(row["acceptance_rate_today"])
    gap = row["policy_acceptance_rate"] - row["acceptance_rate_today"]
    beside = "beside" if abs(gap) < NOTABLE_VOLUME else "which is under" if gap < 0 else "which is over"
    sentences = [
        f"If {adoption(row['policy_adoption'])} follow, that accepts {volume}, {beside} today's {today}, "
        f"at a bad rate of {bad_rate} in place of {without}.",
        f"It displaces {percent(row['displaced_share'])} of today's accepted, and accepts "
        f"{percent(row['acceptance_if_nobody_responds'])} if nobody responds.",
    ]
    if row["policy_profit"] is not None:
        earned = in_unit(amount(row["policy_profit"]), row["money_unit"])
        sentences.insert(1, f"It earns {earned} in place of {amount(row['profit_without_policy'])}.")
    elif gap <= -NOTABLE_VOLUME:
        sentences.insert(1, "Accepting fewer tends to lower a bad rate by itself.")
    if row["lowest_impact_ratio"] is not None:
        ratio = impact_ratio(row["lowest_impact_ratio"], says_if_low=True)
        sentences.append(f"The main groups' lowest impact ratio is {ratio}.")
    if tied := row["tied_policies"]:
        others = series([f"“{remedy_name(name, row.get('wordings'))}”" for name in tied], "or", limit=3)
        measure = "bad rate" if row["policy_profit"] is None else "profit"
        sentences.append(
            f"The data cannot tell its {measure} from that of {others}, and it displaces no more people."
        )
    return " ".join(sentences)
