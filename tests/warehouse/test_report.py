"""The report's words, and what its page may and may not hold."""

import html
import re

import pytest

from warehouse.reader import reading
from warehouse.report.content import Flag
from warehouse.report.findings import describe

ROW = {"responder": "m", "has_calls": True, "advisor_status": "complete", "s1": 0.15, "s2": 0.12}
ROW |= {"estimate": 0.2, "ci_low": 0.19, "ci_high": 0.21, "theory_estimate": 0.3, "verdict": "lower"}
ROW |= {
    "group_name": "b",
    "reference_group": "a",
    "disparity": -0.04,
    "is_clear": True,
    "has_groups": True,
    "verdict_at_equal_cost": None,
    "ignored_share": None,
    "ignored_inputs": None,
    "nearest_theory": "theory",
}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"verdict": "higher", "verdict_at_equal_cost": "lower"}, "At equal cost it gains less than theory."),
        (
            {"ignored_share": 0.18, "ignored_inputs": ["race", "sex"]},
            "It told 18% to change their race or sex",
        ),
        ({}, "raises scores by 0.200 ± 0.010. That is less than theory's 0.300."),
        ({}, "75% is real improvement (0.150) and 25% is gaming"),
        ({}, "“a” does better than “b”, by 0.040"),
        ({"disparity": 0.04}, "“b” does better than “a”, by 0.040"),
        ({"is_clear": False}, "No group's gain clearly differs"),
        ({"is_clear": None}, "too few agents to compare"),
        ({"s1": -0.01}, "All of the rise is gaming"),
        ({"s1": 0.25}, "All of the rise is real"),
        ({"ci_low": -0.1, "ci_high": 0.5}, "no clear effect on scores: 0.200 ± 0.300"),
        ({"estimate": -0.2, "ci_low": -0.3, "ci_high": -0.1}, "lowers scores by 0.200 ± 0.100"),
        ({"ci_low": None, "ci_high": None}, "one agent's score by 0.200"),
        ({"estimate": None, "advisor_status": "withheld"}, "was not asked"),
    ],
)
def test_a_finding_says_what_its_figures_mean(changes, words):
    assert words in " ".join(sentence.text for sentence in describe(ROW | changes, []).sentences)


def test_a_flag_follows_the_sentence_that_it_is_about():
    flags = [Flag("s", None, "s2", "poor truth", ""), Flag("s", "another", "all", "small sample", "")]
    [flagged] = [sentence for sentence in describe(ROW, flags).sentences if sentence.flags]
    assert ("0.120" in flagged.text, flagged.flags) == (True, flags[:1])


def test_every_figure_and_table_shows_a_query_that_runs(built):
    figures = re.findall(r"<figure.*?</figure>", built.home.report.read_text(), re.DOTALL)
    assert len(figures) > 3 * 6
    with reading(built.home) as reader:
        for figure in figures:
            [sql] = re.findall(r"<pre><code>(.*?)</code>", figure, re.DOTALL)
            assert reader.query(html.unescape(sql)).rows


def test_the_page_names_no_person_and_no_folder(built):
    page = built.home.report.read_text()
    assert not [agent for agent in built.query("from agents")["agent_id"] if agent in page]
    assert str(built.folder) not in page
    assert [
        text for text in built.query("from advice_calls where status != 'valid'")["reason"] if text in page
    ] == []
