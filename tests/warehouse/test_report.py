"""The report's words, and what its page and its export may and may not hold."""

import html
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest

from tests.support.runs import PROGRAM
from warehouse.home import Home
from warehouse.reader import Result, reading
from warehouse.report.action import recommend
from warehouse.report.content import Answer, Flag
from warehouse.report.evidence import Evidence
from warehouse.report.export import export_files
from warehouse.report.findings import describe
from warehouse.report.page import read_report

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
ROW |= {"ignored_share": None, "ignored_inputs": None}
FACTS = {"causal_features": ["a"], "other_features": ["b"], "has_groups": True}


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
            {"ignored_share": 0.18, "ignored_inputs": ["race", "sex"]},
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


def test_each_clear_gap_is_reported_with_the_gain_that_it_is_in():
    gaps = [
        gap("score_increase", 0.004, 0.005),
        gap("qualification_improvement_s1", -0.063, 0.006),
        gap("qualification_improvement_s2", 0.02, 0.01),
    ]
    assert said({}, gaps).endswith(
        "“a” is ahead of “b” by 0.063 ± 0.006 in real gain (s1). “b” is ahead of “a” by 0.020 ± 0.010 in "
        "real gain (s2). No group is clearly ahead in score gain."
    )
    assert "too few agents to compare" in said({}, [gap("score_increase", None, None)])


def test_a_flag_follows_the_sentence_that_it_is_about():
    flags = [Flag("s", None, "s2", "poor truth", ""), Flag("s", "another", "all", "small sample", "")]
    [flagged] = [sentence for sentence in describe(ROW, [], FACTS, flags).sentences if sentence.flags]
    assert ("0.120" in flagged.text, flagged.flags) == (True, flags[:1])


def remedy(policy, difference, rank=1, caveat=None):
    about = {"responder": "theory", "adoption": 0.3, "own_threshold": 605, "threshold_unit": "points"}
    figures = {
        "bad_rate": 0.2 + difference,
        "difference": difference,
        "ci_high": difference + 0.01 * bool(difference),
    }
    return about | figures | {"policy": policy, "rank": rank, "caveat": caveat}


BAR, GAMED = remedy("stricter", 0, 3), {"feature": "calls", "is_causal": False}


@pytest.mark.parametrize(
    ("rises", "spots", "policies", "advice"),
    [
        ((-1, -1), [GAMED], [], "No clear harm"),
        ((-1, 1), [GAMED], [], "Check what is causal"),
        ((1, 1), [GAMED | {"is_causal": True}], [], "Test a higher bar"),
        ((1, 1), [GAMED | {"is_causal": True}, GAMED], [], "Test verifying that input"),
        ((1, 1), [], [remedy("retrained", -0.005), BAR], "Move the bar to 605 points"),
        ((1, 1), [], [remedy("lean", -0.05, caveat="not like for like"), BAR], "Move the bar to 605 points"),
        ((1, 1), [], [remedy("verified:calls", -0.05), remedy("lean", -0.02, 2), BAR], "Verify calls"),
        ((1, 1), [], [remedy("retrained", -0.03), remedy("lean", -0.02), BAR], "Retrain or switch to lean"),
    ],
)
def test_only_what_is_clearly_better_is_recommended(rises, spots, policies, advice):
    def answer(rows):
        return Answer("", Result([*rows[0]] if rows else [], [tuple(row.values()) for row in rows]))

    lead = {"responder": "theory", "bad_rate_ci_low": rises[0], "bound_ci_low": rises[1]}
    answers = {"spots": answer(spots), "policies": answer(policies)}
    assert recommend(Evidence({}, lead | {"bad_rate_if_none_causal": 0.1}, answers)).short == advice


def test_a_memos_figures_are_the_views(built):
    memo = next(it for it in read_report(built.home).chapters if it.setting == "loan").memo
    where = "where setting = 'loan' and responder = 'theory'"
    [rate] = built.rows(f"from impact {where} and adoption = 0.3 and metric = 'acceptance_rate'")
    [share] = built.rows(f"from real_share {where}")
    [moves] = built.rows(f"from decision_outcomes {where} and outcome = 'out_of_range'")
    assert f"acceptance goes from {rate['baseline']:.1%} to {rate['estimate']:.1%}" in memo.answer
    assert f"give {share['estimate']:.1%} ({100 * share['ci_low']:.1f} to " in memo.answer
    assert f"impossible moves: {moves['estimate']:.0%}" in [flag.badge for flag in memo.flags]


def test_only_built_in_settings_stand_beside_the_paper_but_the_export_keeps_all(built):
    report = read_report(built.home)
    on_page = {row["setting"] for table in report.sections["Beside the paper"] for row in table.answer.rows}
    exported = {row["setting"] for table in report.paper_tables for row in table.answer.rows}
    assert (on_page, exported - on_page) == ({"income", "loan"}, {"admissions"})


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
    assert (list(Path("paper").rglob("loan-*")), exported.others) == ([], ["figures/mine.svg"])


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
