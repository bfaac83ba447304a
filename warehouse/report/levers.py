"""Words a lever and a typical move in it, from a row that has the columns of `features` too."""

from models.frames import Row
from models.study.input_tables import STATED, Role
from warehouse.report.wording import rough_percent

LONGEST_DESCRIPTION = 36
"""A longer one is a definition, and would not fit in a cell."""


def lever_name(row: Row) -> str:
    return f"{'stated ' if row['role'] == Role.MISREPORT else ''}{noun(row)}{_mark(row)}"


def what_is_done(row: Row) -> str:
    """Say what the typical mover does, such as "overstates yearly income by 20%"."""
    before, after, is_stated = row["typical_before"], row["typical_after"], row["role"] == Role.MISREPORT
    if before is None or after is None or row["is_categorical"]:
        return f"{'misstates' if is_stated else 'changes'} {noun(row)}{_mark(row)}"
    verbs = ("understates", "overstates") if is_stated else ("lowers", "raises")
    by = f" by {rough_percent(abs(after / before - 1))}" if before > 0 and not row["levels"] else ""
    return f"{verbs[after > before]} {noun(row)}{by}{_mark(row)}"


def from_and_to(row: Row) -> str:
    if row["text_after"] is None:
        return "too few to show"
    return f"{row['text_before'] or 'a gap'} → {row['text_after']}"


def noun(row: Row) -> str:
    if 0 < len(row["description"]) <= LONGEST_DESCRIPTION:
        return str(row["description"])
    return str(row["feature"].removeprefix(STATED) if row["role"] == Role.MISREPORT else row["feature"])


def _mark(row: Row) -> str:
    return " (causal)" if row["is_causal"] else ""
