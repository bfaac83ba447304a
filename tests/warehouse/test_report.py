"""The report's words, and what its page and its export may and may not hold."""

import html
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import duckdb
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.runs import PROGRAM
from warehouse.home import Home
from warehouse.reader import reading
from warehouse.report.content import Flag
from warehouse.report.export import export_files
from warehouse.report.findings import describe
from warehouse.report.levers import what_is_done
from warehouse.report.page import read_report
from warehouse.report.wording import from_to, impact_ratio, points, share_with_interval

ROW = {
    "responder": "m",
    "has_calls": True,
    "advisor_status": "complete",
    "agents": 50,
    "s1": 0.15,
    "s2": 0.12,
}
ROW |= {"estimate": 0.2, "ci_low": 0.19, "ci_high": 0.21, "theory_estimate": 0.3, "verdict": "lower"}
ROW |= {"real_share": 0.75, "real_share_ci_low": 0.7, "real_share_ci_high": 0.8, "nearest_theory": "theory"}
ROW |= {"effort_cost": 4, "theory_cost": 0.5, "verdict_at_equal_cost": None}
ROW |= {"ignored_share": None, "ignored_inputs": None, "shares_told": None}
FACTS = {"causal_features": ["a"], "other_features": ["b"], "has_groups": True, "has_misreports": False}
FACTS |= {"wordings": {"RAC1P": "race"}}


def gap(metric, estimate, margin):
    interval = {"ci_low": margin and estimate - margin, "ci_high": margin and estimate + margin}
    return {"metric": metric, "group_name": "b", "reference_group": "a", "estimate": estimate} | interval


def said(changes, gaps=()):
    return " ".join(it.text for it in describe(ROW | changes, gaps, FACTS | changes, []).sentences)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"verdict": "higher", "verdict_at_equal_cost": "lower"}, "At equal cost it gains less than theory."),
        (
            {"has_misreports": True, "unhelpful_share": 0.05, "misreported_share": 0.2},
            "75% is real improvement, 5% real change that does not help, and 20% misreporting.",
        ),
        (
            {"ignored_share": 0.18, "ignored_inputs": ["RAC1P", "sex"]},
            "It told 18% to change their race or sex",
        ),
        ({}, "by 0.200 ± 0.010. That is less than theory's 0.300, at a cost of 4.00 against theory's 0.50."),
        ({}, "The causal features give 75% (70 to 80) of the gain. The rest is gaming."),
        ({"other_features": []}, "only because the study declares every feature causal"),
        ({"causal_features": []}, "only because the study declares no feature causal"),
        ({"real_share": None}, "The real gain (s1) is 0.150."),
        ({"ci_low": -0.1, "ci_high": 0.5}, "no clear effect on scores: 0.200 ± 0.300"),
        ({"estimate": -0.2, "ci_low": -0.3, "ci_high": -0.1}, "lowers scores by 0.200 ± 0.100"),
        ({"estimate": None, "agents": None, "advisor_status": "withheld"}, "was not asked"),
        ({"estimate": None, "agents": 3}, "has too few agents to show"),
    ],
)
def test_a_finding_says_what_its_figures_mean(changes, words):
    assert words in said(changes)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"typical_after": 140, "is_causal": True}, "lowers pay by 30% (causal)"),
        ({"role": "misreport"}, "overstates pay by 15%"),
        ({"typical_before": 0}, "raises pay"),
        ({"levels": ["low", "high"], "typical_before": 1, "typical_after": 0}, "lowers pay"),
        ({"noun": "job", "role": "misreport", "is_categorical": True}, "misstates job"),
    ],
)
def test_a_move_is_told_as_what_a_person_does(changes, words):
    row = {"noun": "pay", "role": "modifiable", "typical_before": 200, "typical_after": 230}
    assert what_is_done(dict.fromkeys(["is_causal", "is_categorical", "levels"]) | row | changes) == words


def test_each_clear_gap_is_reported_with_the_gain_that_it_is_in():
    gaps = [
        gap("score_increase", 0.004, 0.005),
        gap("qualification_improvement_s1", -0.063, 0.006),
        gap("qualification_improvement_s2", 0.02, 0.01),
    ]
    assert said({}, gaps).endswith(
        "“a” is ahead of “b” by 0.063 ± 0.006 in real gain (s1). “b” is ahead of “a” by 0.020 ± 0.010 in "
        "real gain (s2). No group is clearly ahead by 0.001 or more in score gain."
    )
    assert "is ahead" not in said({}, [gap("score_increase", 0.0002, 0.0001)])
    assert "too few agents to compare" in said({}, [gap("score_increase", None, None)])


def test_a_flag_follows_the_sentence_that_it_is_about():
    flags = [Flag("s", None, "s2", "poor truth", ""), Flag("s", "another", "all", "small sample", "")]
    [flagged] = [sentence for sentence in describe(ROW, [], FACTS, flags).sentences if sentence.flags]
    assert "0.120" in flagged.text
    assert flagged.flags == flags[:1]


shares = st.integers(0, 100_000).map(lambda it: it / 100_000)


@given(shares, shares.map(lambda it: it / 50), shares.map(lambda it: it / 50))
def test_rounding_never_hides_a_change_or_its_being_clear(share, change, margin):
    before, after = from_to(share, share + change)
    assert before != after or change < 2e-6
    size, _, spread = points(change, change - margin, change + margin).partition(" ± ")
    assert (float(size) > float(spread or 0)) == (change > margin) or abs(change - margin) < 2e-6
    assert not re.search(
        r"\((.*) to \1\)", share_with_interval(share, share - margin / 99, share + margin / 99)
    )


def test_a_ratio_under_the_screen_is_never_rounded_up_to_it():
    assert [impact_ratio(it, says_if_low=True) for it in (0.799, 0.8)] == ["0.79 (under 0.8)", "0.80"]


def test_a_memo_is_of_possible_moves_and_has_the_advisor_beside_its_verdict(built):
    chapter = next(it for it in read_report(built.home).chapters if it.setting == "loan")
    [verdict] = built.rows("from verdicts where setting = 'loan'")
    rates = f"from {verdict['acceptance_rate_today']:.1%} to {verdict['acceptance_rate']:.1%}"
    assert f"follow {verdict['responder']}, acceptance goes {rates}" in chapter.memo.answer
    assert "campus answered" in " ".join(chapter.memo.parts[1].sentences)
    assert "impossible moves" in [flag.label for flag in chapter.flags]
    assert "impossible moves" not in [flag.label for flag in chapter.headline.flags]
    assert built.query("from internal.adopter_moves where setting = 'loan'")["value_after"].min() > -1e-9


def test_the_export_holds_the_first_screen_and_the_memos_tables(built):
    report = read_report(built.home)
    export_files(replace(report, chapters=[replace(it, figures=[]) for it in report.chapters]), Path("paper"))
    screen = pl.read_csv("paper/tables/first_screen.csv")
    rates = [it.headline.cells["Accepted"] for it in report.chapters]
    assert [it.split(";")[0] for it in screen["Accepted"]] == rates
    assert re.search(r"; learned:campus: \+[\d.]+±[\d.]+", screen["Accepted"][0])
    assert "synthetic data" in screen.filter(setting="loan")["warnings"].item()
    assert pl.read_csv("paper/tables/loan-memo_impact.csv")["Follow"].to_list() == [
        "nobody",
        "10%",
        "30%",
        "100%",
    ]


def test_only_built_in_settings_stand_beside_the_paper_but_the_export_keeps_all(built):
    report = read_report(built.home)
    on_page = {row["setting"] for table in report.sections["Beside the paper"] for row in table.answer.rows}
    exported = {row["setting"] for table in report.paper_tables for row in table.answer.rows}
    assert on_page == {"income", "loan"}
    assert exported - on_page == {"admissions"}


def test_no_figure_on_under_ten_people_is_shown(built, tmp_path):
    shutil.copy(built.home.published, (home := Home(tmp_path)).published)
    with duckdb.connect(home.published) as connection:
        connection.execute("""
            update group_disparities set agents = 9, estimate = 0.777, ci_low = 0.7, ci_high = 0.8
                where group_name in ('east', 'over_35');
            update replication set measured = 0.777 where metric like '%disparity';
            update adverse_impact set people = 9, acceptance_rate = 0.777 where group_name = 'east';
            update score_increase set agents = 9, estimate = 0.777 where responder = 'campus';
            update qualification_improvement set estimate = 0.777 where responder = 'campus';
            update effort_allocation set mean_effort = 0.777 where responder = 'campus';
            update weak_spots set admitted = 9, text_after = '0.777', bad_rate = 0.777;
            update impact_moves set movers = 9, text_after = '0.777';
            update move_summaries set share_moved = 9 / 150, text_after = '0.777';
        """)
    report = repr(read_report(home))
    assert not re.search(r"0\.777\b|77\.7%", report)
    assert all(
        words in report for words in ("group withheld", "has too few agents to show", "too few to show")
    )


def test_a_second_export_leaves_no_file_of_the_first_and_keeps_the_users(built):
    report = read_report(built.home)
    chapters = [replace(it, figures=it.figures[1:2]) for it in report.chapters]
    export_files(replace(report, chapters=chapters), Path("paper"))
    Path("paper/figures/mine.svg").touch()
    assert list(Path("paper").rglob("loan-*"))
    exported = export_files(replace(report, chapters=chapters[:1]), Path("paper"))
    assert list(Path("paper").rglob("loan-*")) == []
    assert exported.others == ["figures/mine.svg"]


def test_every_figure_table_and_memo_shows_a_query_that_runs(built):
    parts = re.findall(r"<figure.*?</figure>|<article.*?</article>", built.home.report.read_text(), re.DOTALL)
    assert len(parts) > 3 * 7
    with reading(built.home) as reader:
        for part in parts:
            assert (queries := re.findall(r"<code>(.*?)</code>", part, re.DOTALL))
            assert all(reader.query(html.unescape(sql)).rows for sql in queries)


def test_a_query_can_be_pasted_into_a_shell_as_it_stands(built):
    commands = re.findall(r"<pre>(.*?)</pre>", built.home.report.read_text(), re.DOTALL)
    last = html.unescape(re.sub("</?code>", "", commands[-1])).replace("as run,", """as "$run's `x`",""")
    env = os.environ | {"PATH": f"{Path(PROGRAM).parent}:/bin", "COUNTERPLAY_HOME": str(built.home.folder)}
    assert (
        "$run's `x`" in subprocess.run(["bash", "-c", last], env=env, capture_output=True, text=True).stdout
    )


def test_the_page_names_no_person_and_no_folder(built):
    page = built.home.report.read_text()
    assert not [agent for agent in built.query("from agents")["agent_id"] if agent in page]
    assert str(built.folder) not in page
    assert [
        text for text in built.query("from advice_calls where status != 'valid'")["reason"] if text in page
    ] == []
