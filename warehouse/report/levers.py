"""Words a lever and a typical move in it, from a row that has the columns of `stg_features` too."""

from models.frames import Row
from models.study.input_tables import Role
from warehouse.report.wording import rough_percent, shortened


def lever_name(row: Row) -> str:
    return f"{shortened(row['wording'])}{_mark(row)}"


def what_is_done(row: Row) -> str:
    """Say what the typical mover does, such as "overstates yearly income by 20%"."""
    before, after, is_stated = row["typical_before"], row["typical_after"], row["role"] == Role.MISREPORT
    noun = shortened(row["noun"])
    if before is None or after is None or row["is_categorical"]:
        return f"{'misstates' if is_stated else 'changes'} {noun}{_mark(row)}"
    verbs = ("understates", "overstates") if is_stated else ("lowers", "raises")
    by = f" by {rough_percent(abs(after / before - 1))}" if before > 0 and not row["levels"] else ""
    return f"{verbs[after > before]} {noun}{by}{_mark(row)}"


def from_and_to(row: Row) -> str:
    if row["text_after"] is None:
        return "too few to show"
    return f"{row['text_before'] or 'a gap'} → {row['text_after']}"


def _mark(row: Row) -> str:
    return " (causal)" if row["is_causal"] else ""
