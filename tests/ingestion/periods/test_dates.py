from datetime import date

import pandas as pd
import pytest

from ingestion.periods.dates import date_rows
from ingestion.readers.files import read_tables
from ingestion.readers.table import Query
from models.errors import InputError
from models.study.study_file import load_study
from tests.support import months

MARCH_4, MARCH_31, MARCH = date(2026, 3, 4), date(2026, 3, 31), date(2026, 3, 1)


@pytest.fixture
def dated(tmp_path):
    def read(cells, period=months.PERIOD, suffix="csv"):
        months.write_study(period=period)
        frame, file = pd.DataFrame({"applied_on": cells, "debt": 1}), tmp_path / f"rows.{suffix}"
        getattr(frame, {"xlsx": "to_excel"}.get(suffix, f"to_{suffix}"))(file, index=False)
        [table] = read_tables(file, Query(["applied_on", "debt"]))
        return date_rows(table, load_study(tmp_path / "counterplay.toml").settings["bank"])

    return read


@pytest.mark.parametrize(
    ("cells", "day"),
    [
        (["2026-03-04"], MARCH_4),
        (["2026/3/4"], MARCH_4),
        (["2026-03-04T23:30:00-05:00"], MARCH_4),
        (["2026-03-04 07:00:00.000"], MARCH_4),
        (["20260304"], MARCH_4),
        (["04.03.2026"], MARCH_4),
        (["04/03/2026", "31/03/2026"], MARCH_4),
        (["3/4/2026 1:05 PM", "3/31/2026 9:00 AM"], MARCH_4),
        (["4 March 2026"], MARCH_4),
        (["04-Mar-26"], MARCH_4),
        (["04MAR2026"], MARCH_4),
        (["March 31, 2026"], MARCH_31),
        (["2026-03"], MARCH),
        (["202603"], MARCH),
        (["03/2026"], MARCH),
        (["Mar-2026"], MARCH),
        (["Mar-26"], MARCH),
    ],
)
def test_dates_are_read_as_people_write_them(dated, cells, day):
    assert dated(cells).row(0) == (day, "2026-03")


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_a_format_with_dates_of_its_own_gives_the_same(dated, suffix):
    assert dated(pd.to_datetime(["2026-03-04 12:00"]), suffix=suffix).row(0) == (MARCH_4, "2026-03")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (
            ["03/03/2026", "04/03/2026"],
            "data row 2: .* may be 04 March 2026 or 03 April 2026. .*period.format",
        ),
        (["15/03/26"], "may be 15 March 2026 or 26 March 2015"),
        (["2026-03-04", "soon"], "data row 2: 'applied_on' is 'soon', which is no date"),
        (["2026-03-04", ""], "data row 2: .* no date"),
        (["2026-03-04", "2026-02-30"], "data row 2: .* no date"),
        (["2026-03-04", "9999-12-31"], "data row 2: .* no date"),
        (["31/03/2026", "30/03/2026", "03/29/2026"], "data row 3: .* no date"),
        (["46085"], "data row 1: .* no date"),
    ],
)
def test_a_date_that_is_unreadable_or_may_be_two_is_named(dated, cells, message):
    with pytest.raises(InputError, match=message):
        dated(cells)


def test_the_study_can_say_how_dates_are_written(dated):
    period = f'{months.PERIOD}, format = "%m/%d/%Y"'
    assert dated(["03/04/2026", "03/05/2026 10:00"], period)["day"][0] == MARCH_4
    with pytest.raises(InputError, match=r"written like period\.format"):
        dated(["31/03/2026"], period)
    with pytest.raises(InputError, match=r"period\.format"):
        dated(["31/03/2026"], f'{months.PERIOD}, format = "DD/MM/%"')


def test_the_baseline_is_the_year_before_since_to_the_day(dated):
    days = ["2024-02-14", "2024-02-15", "2025-02-14", "2025-02-15", "2026-02-14", "2026-02-15", "2026-04-01"]
    spans = dated(days, 'column = "applied_on", every = "quarter", since = 2026-02-15')["span"].to_list()
    assert spans == ["older", *["the year before the baseline"] * 2, *["baseline"] * 2, "2026-Q1", "2026-Q2"]
