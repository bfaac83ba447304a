"""The errors that a user is told of without a traceback, and the wording that they share."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Bad usage, a bad study file or a bad data file. The message names the place and the fix."""


class RunError(Exception):
    """Work that could not be finished, though its input was good."""


def listing(values: Iterable[object], limit: int = 12) -> str:
    """Quote the first few values, and count the rest."""
    quoted = [repr(value if len(str(value)) <= 60 else f"{str(value)[:60]}…") for value in values]
    rest = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + rest


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Offer the nearest choice in a sentence, or all of them when none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Choose from {listing(by_folded.values(), limit=30)}."


def first_line(error: BaseException) -> str:
    """Give the gist of a library's error."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
