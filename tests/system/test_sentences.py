"""The report on many generated studies: its sentences against the views, and what it withholds."""

import re
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from dagster_project.pipeline.publication import publish
from tests.support.runs import kept_open, opened, query, run_steps
from warehouse.dbt_runner import build_views
from warehouse.home import Home
from warehouse.reader import reading
from warehouse.report.page import read_report
from warehouse.report.query import QUERIES, ask
from warehouse.report.small_groups import withhold_small_groups

pytestmark = pytest.mark.system

STUDIES = 30
NUMBER = r"([+−]?[\d,]+(?:\.\d+)?)"
TIED_CARD = "input,bin,points\nbase,,580\nskill,< 0,0\nskill,0+,20\ncards,< 2,0\ncards,2+,20\n"


def draw_study(name, random, rows, held_out=0.2, rare_share=0.05):
    """Write a made-up file, and give its setting. Its policy is fitted, a risk score or a tied card."""
    group = random.choice(["a", "b", "rare"], rows, p=[0.6, 0.4 - rare_share, rare_share])
    skill = random.normal(size=rows) - random.choice([0, 0.3, 1.5]) * (group == "b")
    people = pd.DataFrame({"skill": skill.round(2), "cards": random.integers(0, 4, rows), "group": group})
    merit = (
        random.uniform(-0.5, 1.5)
        + random.choice([0.15, 1.5]) * skill
        + random.choice([0, 0.5]) * (people.cards - 1.5)
    )
    people["repaid"] = (merit + 0.2 * skill + random.logistic(size=rows) > 0).astype("Int64")
    people["repaid"] = people.repaid.mask((random.random() < 0.3) & (skill < -0.3))
    people["region"] = random.choice(list("nesw"), rows)
    people["sample"] = np.where(np.arange(rows) < held_out * rows, "test", "train")
    people.to_csv(f"{name}.csv", index=False)
    policies = [
        "balanced = true",
        "policy = { intercept = -1, coefficients = { skill = -1, cards = -0.2 }, "
        "threshold = 0.2, high_is_good = false }",
        'policy = { points = "card.csv", threshold = 600, points_to_double_odds = 20, high_is_good = true }',
    ]
    causal, conversion = random.choice(["true", "false"]), random.choice([0.05, 1])
    return f"""
        [settings.{name}]
        data = "{name}.csv"
        goal = "get a loan"
        label = {{ column = "repaid", favourable = 1 }}
        group = {{ column = "group", reference = "a", in_model = false }}
        holdout = {{ column = "sample", value = "test" }}
        other_groups.region = {{}}
        features.skill = {{ causal = {causal}, conversion = {conversion} }}
        features.cards = {{ conversion = {conversion} }}
        adopters = "{random.choice(["rejected", "rejected", "all"])}"
        remedies = {random.choice(["{ rounds = 1 }", "{ rounds = 1 }", "false"])}
        {policies[0] if rows < 500 else random.choice(policies)}
    """


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    random = np.random.default_rng(0)
    with chdir(folder := tmp_path_factory.mktemp("generated")):
        settings = [
            draw_study(f"s{it:02}", random, random.choice([600, 1500, 5000])) for it in range(STUDIES)
        ]
        settings.append(draw_study("nine_people", random, 300, held_out=0.03, rare_share=0.2))
        settings.append(draw_study("rare_group", random, 499, rare_share=0.04))
        Path("card.csv").write_text(TIED_CARD)
        Path("counterplay.toml").write_text("agents = 9\n" + "".join(settings))
        with opened(no_llm=True) as run:
            run_steps(run)
            build_views(run.home, run.store)
            publish(run)
    with kept_open((home := Home(folder / "results")).published):
        yield home


@pytest.fixture(scope="module")
def cases(home):
    """Each setting's chapter, and its verdict with a way to read its rows of any view."""

    def case(chapter):
        def rows(view):
            return query(home.published, f"from {view} where setting = ?", chapter.setting)

        return chapter, rows("verdicts").row(0, named=True), rows

    return [case(it) for it in read_report(home).chapters if it.setting != "nine_people"]


def assert_reads(pattern, text, *shares):
    """The numbers that stand for # in the pattern are these shares in percent, to the digits shown."""
    found = re.search(pattern.replace("#", NUMBER), text)
    assert found, (pattern, text)
    for written, share in zip(found.groups(), shares, strict=True):
        digits = len(written.partition(".")[2])
        assert float(written.replace("−", "-")) == pytest.approx(100 * share, abs=0.501 / 10**digits), text


def test_the_studies_reach_every_verdict_and_a_remedy_that_misses_the_volume(cases):
    assert len({verdict["verdict"] for _, verdict, _ in cases}) == 4
    assert {verdict["is_small_harm"] for _, verdict, _ in cases} == {True, False, None}
    assert any(verdict["tied_policies"] for _, verdict, _ in cases)
    assert any(rows("remedies")["is_off_volume"].any() for _, _, rows in cases)


def test_what_is_said_of_harm_is_true_of_the_impact(cases):
    for chapter, verdict, rows in cases:
        text, cells, impact = chapter.memo.answer, chapter.headline.cells, rows("impact").filter(adoption=0.3)
        own = {it["metric"]: it for it in impact.filter(responder=verdict["responder"]).to_dicts()}
        bad, accepted = own["bad_rate"], own["acceptance_rate"]
        rates = impact.filter(pl.col("metric").str.starts_with("bad_rate"))
        assert_reads("acceptance goes from #% to #%", text, accepted["baseline"], accepted["estimate"])
        assert_reads(r"bad rate from #% to #% \(#", text, bad["baseline"], bad["estimate"], bad["change"])
        assert_reads("#% → #%", cells["Accepted"], accepted["baseline"], accepted["estimate"])
        assert_reads("#% → #%", cells["Bad rate"], bad["baseline"], bad["estimate"])
        assert cells["Verdict"] == chapter.memo.verdict
        assert bad["estimate"] == pytest.approx(rates.filter(metric="bad_rate")["estimate"].max())
        assert ("rise is clear" in text) == (bad["ci_low"] > 0)
        assert ("but under a tenth" in text) == (bad["ci_low"] > 0 and bad["change"] < bad["baseline"] / 10)
        clear = rates.filter(pl.col("ci_low") > 0).sort("change").tail(1).to_dicts()
        is_graver = clear and (
            bad["ci_low"] <= 0
            or bad["change"] / bad["baseline"] < 0.1 <= clear[0]["change"] / clear[0]["baseline"]
        )
        assert ("it clearly rises" in text) == bool(is_graver)
        if is_graver:
            assert_reads("it clearly rises from #% to #%", text, clear[0]["baseline"], clear[0]["estimate"])
        is_ruled_out = (rates["ci_high"] <= rates["baseline"] / 10).all() and rates["ci_low"].max() <= 0
        assert ("any rise stays under a tenth" in text) == is_ruled_out
        assert (cells["What to do"] == "No change is needed") == is_ruled_out
        if needed := re.search(rf"take about {NUMBER} held-out", text):
            assert int(needed[1].replace(",", "")) > bad["people"]
        if margin := re.search(rf"\({NUMBER} ± {NUMBER} points", text):
            assert (float(margin[1].replace("−", "-")) > float(margin[2])) == (bad["ci_low"] > 0)
        assert not re.search(r"\((\S+) to \1\)", str(cells))


def test_what_is_said_of_the_recommendation_is_true_of_the_remedies(cases):
    for chapter, verdict, rows in cases:
        text, remedies = chapter.memo.action, rows("remedies").filter(responder=verdict["responder"])
        figures = {it[:2]: it[2] for it in remedies["policy", "metric", "estimate"].rows()}
        helps = {it for it in remedies["policy"] if figures[it, "bad_rate"] < figures["current", "bad_rate"]}
        assert ("No remedy that was tried" in text) == (bool(figures) and not helps)
        assert ("accept at" in text) == bool(helps)
        if not (policy := verdict["policy"]):
            continue
        own = {metric: value for (name, metric), value in figures.items() if name == policy}
        assert f"accept at {remedies.filter(policy=policy)['accepts_if'][0]}." in text
        assert_reads(
            "that accepts #%, .*today's #%", text, own["acceptance_rate"], verdict["acceptance_rate_today"]
        )
        assert_reads("bad rate of #% in place of #%", text, own["bad_rate"], figures["current", "bad_rate"])
        assert_reads(
            "displaces #% .* accepts #% if",
            text,
            own["displaced_share"],
            own["acceptance_if_nobody_responds"],
        )
        assert ("which is under today's" in text) == (
            own["acceptance_rate"] <= verdict["acceptance_rate_today"] - 0.01
        )
        if "lowest impact ratio" in text:
            assert ("(under 0.8)" in text) == (own["lowest_impact_ratio"] < 0.8)
        pairs = rows("remedy_comparisons").filter(
            responder=verdict["responder"], policy=policy, metric="bad_rate"
        )
        assert ("cannot tell its bad rate" in text) == bool(verdict["tied_policies"])
        for other in verdict["tied_policies"]:
            assert pairs.filter(other_policy=other)["verdict"].item() == "inconclusive"
            assert figures[other, "displaced_share"] >= own["displaced_share"]


def test_what_is_said_of_groups_and_moves_is_true_of_them(cases):
    for chapter, verdict, rows in cases:
        parts = {part.name: part for part in chapter.memo.parts}
        text = " ".join(parts["groups"].sentences)
        groups = rows("adverse_impact").filter(
            pl.col("people") >= 10, responder=verdict["responder"], adoption=0.3
        )
        main = groups.filter(attribute="group")
        changes = dict(main["group_name", "acceptance_change"].rows())
        assert set(changes) <= {row[0] for row in parts["groups"].rows}
        shown = groups.join(
            groups.select("attribute", highest_group="group_name"), ["attribute", "highest_group"]
        )
        assert bool(re.search("none shown(, today and)? after", text)) == (shown["impact_ratio"].min() >= 0.8)
        if gap := re.search("“(.*?)” gains more acceptance than “(.*?)”", text.rpartition("after.")[2]):
            assert changes[gap[1]] - changes[gap[2]] > 0.01
        assert bool(gap) != ("none clearly gains" in text)
        moves = rows("internal.adopter_moves").filter(responder=verdict["responder"])
        made = {
            (name, f"{start:g} → {end:g}")
            for name, start, end in moves["feature", "value_before", "value_after"].rows()
        }
        for feature, _, _, move in parts["advice"].rows:
            assert feature != "cards" or move == "too few to show" or (feature, move) in made


ABOUT_THE_STUDY = {"declined_odds", "effort_limit", "threshold", "qualified_from", "favourable_share"}


def test_no_query_gives_a_figure_on_under_ten_people(home):
    with reading(home) as published:
        reader = withhold_small_groups(published)
        for name in (file.stem for file in QUERIES.glob("*.sql")):
            limits = {"fewest": 10, "small_group": 30, "default_model": "", "reader_accuracy": ""}
            rows = ask(
                reader, name, setting="nine_people", settings=["nine_people"], responders=["theory"], **limits
            ).rows
            figures = {
                column
                for row in rows
                if row.get("setting", "nine_people") == "nine_people"
                for column, value in row.items()
                if isinstance(value, float) or (column.startswith("text_") and value)
            }
            assert figures <= ABOUT_THE_STUDY, name


def test_a_ratio_that_rests_on_a_group_of_under_ten_is_withheld_though_the_population_is_large(home, cases):
    [(chapter, _, rows)] = [it for it in cases if it[0].setting == "rare_group"]
    assert 2 <= rows("adverse_impact").filter(attribute="group")["people"].min() < 10
    assert rows("impact").filter(metric="lowest_impact_ratio").height
    assert chapter.headline.cells["Impact ratio"] == "–"
    assert "rare" not in {row[0] for part in chapter.memo.parts for row in part.rows}
