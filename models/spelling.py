"""When two spellings are the same name, or the same value."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from decimal import Decimal, InvalidOperation

TRUTH = dict.fromkeys(("yes", "y", "true", "t", "1"), True) | dict.fromkeys(
    ("no", "n", "false", "f", "0"), False
)

_TOTAL = r"((grand |sub ?-?|.+ )?totals?)"
_SUMMARY = r"sum|average|avg|mean|median|count|min(imum)?|max(imum)?|st(d|andard)\.? ?dev(iation)?"
_AFTERWORDS = r"( points| score)?( ?:| \(.*\))?"


def is_total(text: str) -> bool:
    """Say whether a cell heads a row of totals, as `Total`, `Subtotal` or `North Total` does."""
    return bool(re.fullmatch(_TOTAL + _AFTERWORDS, text.strip(), re.IGNORECASE))


def is_summary(text: str) -> bool:
    """Say whether a cell heads a row of totals, or of averages and the like."""
    return is_total(text) or bool(re.fullmatch(f"({_SUMMARY}){_AFTERWORDS}", text.strip(), re.IGNORECASE))


def canonical(text: str) -> str:
    """Spell a value as it is compared: `Yes` is `yes`, and `01` and `1.0` are `1`."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    try:
        number = Decimal(text)
        if number.is_finite() and abs(number.adjusted()) < 25 and "_" not in text:
            return f"{(number + 0).normalize():f}"
    except InvalidOperation:
        pass
    return text.casefold()


def column_key(name: str) -> str:
    """Reduce a column's name, so that `Monthly Income`, `monthly_income` and `Monthly.Income` match."""
    return re.sub(r"[\s_.\-\ufeff]", "", unicodedata.normalize("NFKC", name)).casefold() or name.strip()


def is_boolean(values: Iterable[str]) -> bool:
    """Say whether these are all ways to write yes or no. `F` is one only beside `T` or `false`."""
    found = set(map(canonical, values))
    return (
        bool(found) and found <= TRUTH.keys() and ("f" not in found or bool(found & {"t", "true", "false"}))
    )


def is_boolean_in_words(values: Collection[str]) -> bool:
    """Say whether these are all ways to write yes or no, and not just 0 and 1."""
    return is_boolean(values) and any(map(str.isalpha, values))


def plain(number: float) -> float:
    """Drop the `.0` with which a whole number would be written."""
    return int(number) if float(number).is_integer() else float(number)
