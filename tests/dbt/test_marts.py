"""The views of a real run, against scipy and numpy."""

import shutil

import duckdb
import numpy as np
import polars as pl
import pytest
from jinja2 import Template
from scipy import stats

from models.study.study_file import BUILTIN_FOLDER
from warehouse.dbt_project import SOURCE

METRICS = ["score_increase", "qualification_improvement_s1", "qualification_improvement_s2"]


@pytest.fixture(scope="module")
def by_agent(built):
    outcomes = built.query("from agent_outcomes")
    return outcomes.group_by("setting", "responder", "agent_id", "group_name").agg(pl.col(METRICS).mean())


@pytest.mark.parametrize("level", [90, 95, 99])
def test_the_t_quantile_is_scipys(level):
    macro = Template((SOURCE / "macros" / "statistics.sql").read_text()).module.t_quantile
    degrees = [1, 1.01, 1.5, 2, 3, 4.7, 19, 120.3, 999, 1e6]
    found = duckdb.execute(f"select {macro('df', level)} from unnest(?) t(df)", [degrees]).fetchall()
    assert np.ravel(found) == pytest.approx(stats.t.ppf(0.5 + level / 200, degrees), rel=2e-9)


def test_means_and_intervals_agree_with_scipy(built, by_agent):
    rows = built.query("""
        select 'score_increase' as metric, * from score_increase
        union all by name
        select 'qualification_improvement_' || scenario as metric, * from qualification_improvement
    """).rows(named=True)
    assert len(rows) == 3 * (5 + 8 + 8)
    for row in rows:
        own = by_agent.filter(setting=row["setting"], responder=row["responder"])
        theory = by_agent.filter(setting=row["setting"], responder="theory").join(own, "agent_id", "semi")
        values = own[row["metric"]]
        assert [
            row[name] for name in ("agents", "estimate", "ci_low", "ci_high", "theory_estimate")
        ] == pytest.approx(
            [
                len(values),
                values.mean(),
                *stats.ttest_1samp(values, 0).confidence_interval(),
                theory[row["metric"]].mean(),
            ],
            abs=1e-9,
        )


def test_disparities_agree_with_scipys_welch_interval(built, by_agent):
    rows = built.query("from group_disparities").rows(named=True)
    assert len(rows) == 3 * (5 * 2 + 8 + 8)
    for row in rows:
        own = by_agent.filter(setting=row["setting"], responder=row["responder"])
        group, reference = (
            own.filter(group_name=row[k])[row["metric"]] for k in ("group_name", "reference_group")
        )
        interval = stats.ttest_ind(group, reference, equal_var=False).confidence_interval()
        expected = [group.mean() - reference.mean(), *interval]
        assert [row["estimate"], row["ci_low"], row["ci_high"]] == pytest.approx(expected, abs=1e-9)


def test_an_advisors_mean_effort_has_scipys_interval(built):
    where = "where setting = 'admissions' and responder = 'campus' and feature = 'gpa'"
    efforts = built.query(f"from agent_moves {where}").group_by("agent_id").agg(pl.mean("effort"))["effort"]
    found = built.query(f"select mean_effort, sd_effort, ci_low, ci_high from effort_allocation {where}").row(
        0
    )
    interval = stats.ttest_1samp(efforts, 0).confidence_interval()
    assert found == pytest.approx((efforts.mean(), efforts.std(), *interval))


def test_unusable_replies_are_counted_and_their_agents_left_out(built):
    quality = built.query("from advice_quality join score_increase using (setting, responder)").rows(
        named=True
    )
    assert len(quality) == 3
    for row in quality:
        assert row["asked"] == 120
        assert row["failed"] == 0
        assert row["agents"] == row["valid"] / 2
        assert row["invalid"] > row["cut_off"] > 0
    assert sum(row["refused"] for row in quality) > 0


def test_every_column_is_described_and_every_mart_says_where_its_data_is_from(built):
    columns = built.query("from duckdb_columns() where schema_name = 'main' and not internal")
    assert columns.filter(pl.col("comment").fill_null("") == "")["column_name"].to_list() == []
    marts = [path.stem for path in (SOURCE / "models" / "marts").glob("*/*.sql")]
    assert len(marts) > 20
    for mart in marts:
        names = set(columns.filter(table_name=mart)["column_name"])
        assert {"settings" if mart == "runs" else "setting", "data_origin"} <= names
        assert ("responder" in names) == ("responder_kind" in names)
    origins = built.query("select distinct setting, data_origin from agent_outcomes").rows()
    assert dict(origins) == {"admissions": "file", "income": "synthetic", "loan": "synthetic"}


def test_quality_checks_holds_expectations_advisor_checks_and_dbt_tests(built):
    checks = built.query("select subject, setting, check_name from quality_checks where passed").rows()
    assert ("dataset", "loan", "both_classes") in checks
    assert ("advisor", "admissions", "advisor_complete") in checks
    assert ("views", None, "scores_follow_from_the_stored_coefficients") in checks


def test_the_views_work_when_the_file_is_renamed_or_attached(built, tmp_path):
    shutil.copy(built.home.published, tmp_path / "renamed.duckdb")
    with duckdb.connect() as connection:
        connection.execute("attach 'renamed.duckdb' as other")
        assert (
            connection.sql("from other.group_disparities").pl().equals(built.query("from group_disparities"))
        )


def test_shares_have_scipys_wilson_interval(built):
    for row in built.rows("from decision_outcomes where responder_kind = 'theory' and agents > 0"):
        test = stats.binomtest(round(row["estimate"] * row["agents"]), row["agents"])
        assert (row["ci_low"], row["ci_high"]) == pytest.approx(test.proportion_ci(method="wilson"), abs=1e-9)


def test_replication_has_every_printed_figure_of_the_papers_settings(built):
    printed = pl.read_csv(BUILTIN_FOLDER / "published_results.csv").filter(
        pl.col("setting").is_in(["income", "loan"])
    )
    found = built.query(
        "select setting, published_responder, metric, published from replication where measured is not null"
    )
    assert sorted(found.rows()) == sorted(printed.rows())
