"""Reads numbers as people write them: 1,234.5 or 1.234,5 or 1 234,5, with a currency sign or a percent."""

import polars as pl

OTHER_MARK = {".": ",", ",": "."}
SIGNS = r"\p{Sc}%"
DRESSED_NUMBER = rf"^[{SIGNS}(+\-− ]*\d[\d.,'’ \u00a0\u202f]*[{SIGNS})]*$"


def readings(cells: pl.Series) -> pl.DataFrame:
    """Read each cell's value if the decimal mark is `.`, its value if that is `,`, and its `unit`."""
    text = pl.col("text")
    frame = cells.str.normalize("NFKC").str.replace_many(["−", "’"], ["-", "'"]).to_frame("text")
    frame = frame.with_columns(
        text.str.replace(rf"^([(+-]?) ?[{SIGNS}] ?| ?[{SIGNS}](\)?)$", "$1$2").str.replace(
            r"^\((.+)\)$", "-$1"
        ),
        unit=text.str.extract(f"([{SIGNS}])"),
    )
    return frame.select("unit", *(_value(mark, other).alias(mark) for mark, other in OTHER_MARK.items()))


def evidence(read: pl.DataFrame) -> set[str]:
    """Find the decimal marks that some cell must have. Failing that, dollars and pounds take a point."""
    only = {mark: read[mark].is_not_null() & read[other].is_null() for mark, other in OTHER_MARK.items()}
    shown = {mark for mark, is_only in only.items() if is_only.any()}
    return shown or ({"."} if read["unit"].is_in(["$", "£"]).any() else set())


def _value(mark: str, other: str) -> pl.Expr:
    separator = f"[{other} ']"
    thousands = rf"[1-9]\d{{0,2}}({separator}\d{{3}})+"
    lakhs = r"|[1-9]\d?(,\d\d)+,\d{3}" if other == "," else ""
    pattern = rf"^[+-]?(\d*|{thousands}{lakhs})([{mark}]\d*)?([eE][+-]?\d+)?$"
    plain = pl.col("text").str.replace_all(separator, "").str.replace(mark, ".", literal=True)
    value = plain.cast(pl.Float64, strict=False) / pl.when(unit="%").then(100).otherwise(1)
    return pl.when(pl.col("text").str.contains(pattern) & value.is_finite()).then(value)
