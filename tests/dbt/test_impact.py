"""The views of impact and remedies, against scikit-learn, fairlearn and calculation by hand."""

import shutil
from contextlib import chdir, closing
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate, selection_rate
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import precision_score, roc_auc_score

from tests.support.borrowers import borrowers, save
from tests.support.impact import IDENTITIES, build_impact, measured
from tests.support.runs import query
from warehouse.home import Home
from warehouse.store import Store

pytestmark = pytest.mark.system

SETTING = """
data = "people.csv"
goal = "get a loan"
id = "id"
label = { column = "repaid", favourable = 1 }
group = { column = "sex", reference = "man", in_model = false }
holdout = { column = "sample", value = "test" }
units = "raw"
features.income = { conversion = 8, min = 0, direction = "up" }
features.savings = { conversion = 5 }
"""
SCORECARD = (
    "intercept = -6, coefficients = { income = 0.1, savings = 0.04 }, threshold = 0.5, high_is_good = true"
)
STUDY = f"""
agents = 30
[settings.linear]
{SETTING}
policy = {{ {SCORECARD} }}
adoption = [0.4]
adoption_by_group = {{ woman = 0.5 }}
other_groups = {{ old = {{ column = "age", above = 68 }}, home = {{}} }}
remedies = {{ adoption = 1, against = ["theory", "theory:min_cost"] }}
verify = "income"
challengers.card = {{ points = "card.csv", threshold = 600, points_to_double_odds = 20, high_is_good = true }}

[settings.forest]
{SETTING}
policy = {{ file = "model.skops", threshold = 0.3, high_is_good = false }}
population = 600
remedies = {{ rounds = 1 }}
ignore = "savings"
verify = []
"""
CARD = (
    'input,bin,points\nbase,,560\nincome,< 40,0\nincome,"[40, 50)",21\nincome,"[50, 60)",44\nincome,60+,70\n'
)
CARD += 'savings,< 10,0\nsavings,"[10, 25)",9\nsavings,25+,26\n'
SHIFT = np.hypot(0.1 * 8, 0.04 * 5)
"""The logits that theory's effort gains."""


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("impact")):
        people = borrowers(4000).assign(sample=["test", "train", "train", "train"] * 1000)
        people["income"] -= 5 * (people.sex == "woman")
        training = people[people["sample"] == "train"]
        forest = RandomForestClassifier(15, random_state=0).fit(
            training[["income", "savings"]], 1 - training.repaid
        )
        people = save(people, forest).query("sample == 'test'")
        Path("card.csv").write_text(CARD)
        Path("counterplay.toml").write_text(STUDY)
        file = measured(no_llm=True)
    people["logit"] = -6 + 0.1 * people.income + 0.04 * people.savings
    return people, file


@pytest.fixture
def people(world):
    return world[0]


@pytest.fixture
def ask(world):
    return lambda sql: query(world[1], sql)


def figures(ask, view, condition, column="estimate"):
    return dict(ask(f"select metric, {column} from {view} where responder = 'theory' and {condition}").rows())


def doubled(people, weights=None):
    """Everyone unmoved, and the rejected moved as well, each with their weight."""
    share = 0.4 * np.where(people.sex == "woman", 0.5, 1) * (people.logit < 0)
    own = 1 if weights is None else weights
    return pd.concat(
        [
            people.assign(weight=own * (1 - share)),
            people.assign(weight=own * share, logit=people.logit + SHIFT),
        ]
    )


def by_hand(rows):
    is_accepted, weights = rows.logit >= 0, {"sample_weight": rows.weight}
    rates = (rows.weight * is_accepted).groupby(rows.sex).sum() / rows.weight.groupby(rows.sex).sum()
    return {
        "acceptance_rate": np.average(is_accepted, weights=rows.weight),
        "bad_rate": 1 - precision_score(rows.repaid, is_accepted, **weights),
        "auc": roc_auc_score(rows.repaid, rows.logit.round(9), **weights),
        "lowest_impact_ratio": rates.min() / rates.max(),
    }


def test_observed_and_moved_figures_agree_with_scikit_learn(people, ask):
    """No feature is causal, so every label stays as it is."""
    for column, rows in (("baseline", people.assign(weight=1.0)), ("estimate", doubled(people))):
        found, expected = (
            figures(ask, "impact", "setting = 'linear' and adoption = 0.4", column),
            by_hand(rows),
        )
        assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-5)
        assert found["bad_rate_if_none_causal"] == found["bad_rate"]


def test_the_psi_is_over_the_deciles_of_the_unmoved_scores(people, ask):
    edges, rows = np.quantile(expit(people.logit), np.arange(1, 10) / 10), doubled(people)
    before = np.bincount(np.searchsorted(edges, expit(people.logit))) / len(people)
    after = np.bincount(np.searchsorted(edges, expit(rows.logit)), rows.weight) / len(people)
    found = figures(ask, "impact", "setting = 'linear' and adoption = 0.4")["psi"]
    assert found == pytest.approx(((after - before) * np.log(after / before)).sum(), rel=0.02)


def test_the_paired_intervals_are_as_wide_as_a_bootstraps(people, ask):
    random, changes = np.random.default_rng(0), []
    for _ in range(150):
        weights = random.multinomial(len(people), np.full(len(people), 1 / len(people)))
        before, after = by_hand(people.assign(weight=weights * 1.0)), by_hand(doubled(people, weights))
        changes.append({name: after[name] - before[name] for name in after})
    expected = (1.96 * pd.DataFrame(changes).std()).to_dict()
    found = figures(ask, "impact", "setting = 'linear' and adoption = 0.4", "ci_high - change")
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.2)


@pytest.mark.parametrize("adoption", [0, 0.4])
@pytest.mark.parametrize("attribute", ["group", "old", "group × home"])
def test_group_rates_agree_with_fairlearn(people, ask, adoption, attribute):
    rows = (doubled(people) if adoption else people.assign(weight=1.0)).reset_index()
    old = rows.age.gt(68).map({True: "over_68", False: "up_to_68"})
    metrics = {
        "acceptance_rate": selection_rate,
        "false_rejection_rate": false_negative_rate,
        "false_acceptance_rate": false_positive_rate,
    }
    expected = MetricFrame(
        metrics=metrics,
        y_true=rows.repaid,
        y_pred=(rows.logit >= 0).astype(int),
        sensitive_features={"group": rows.sex, "old": old, "group × home": rows.sex + " × " + rows.home}[
            attribute
        ],
        sample_params=dict.fromkeys(metrics, {"sample_weight": rows.weight}),  # noqa: RUF024
    ).by_group
    found = ask("from adverse_impact where setting = 'linear' and responder = 'theory' order by group_name")
    found = found.filter(adoption=adoption, attribute=attribute)
    assert found["group_name"].to_list() == expected.index.to_list()
    assert found.select(*metrics).to_numpy() == pytest.approx(expected.to_numpy())
    assert found["is_small"].to_list() == (found["people"] < 20).to_list()
    highest = expected.acceptance_rate[~found["is_small"].to_numpy()].max()
    assert found["impact_ratio"].to_numpy() == pytest.approx(expected.acceptance_rate / highest)
    assert found["rejection_ratio"].to_numpy() == pytest.approx(
        (1 - expected.acceptance_rate) / (1 - highest)
    )


def test_weak_spots_are_the_least_moves_of_one_feature(people, ask):
    shortfall = -people.logit[people.logit < 0]
    for feature, slope, reach in (("income", 0.1, 8), ("savings", 0.04, 5)):
        moves = (shortfall / slope)[shortfall / slope <= reach]
        row = ask("from weak_spots").filter(setting="linear", feature=feature).row(0, named=True)
        expected = (
            len(moves) / len(shortfall),
            moves.quantile(0.5, "lower"),
            1 - people.repaid[moves.index].mean(),
        )
        assert (row["share_admitted"], row["median_move"], row["bad_rate"]) == pytest.approx(
            expected, abs=1e-5
        )
        assert row["median_move_ci_low"] < row["median_move"] < row["median_move_ci_high"]


def test_a_scorecard_is_not_refitted_and_a_study_may_name_the_inputs_to_try(ask):
    policies = dict(
        ask("select setting, list(distinct policy order by policy) from remedies group by all").rows()
    )
    assert policies["linear"] == ["card", "current", "ignored:income", "stricter", "verified:income"]
    assert policies["forest"] == ["current", "ignored:savings", "retrained", "stricter"]


def test_every_remedy_keeps_the_volume_whether_or_not_the_response_depends_on_the_threshold(ask):
    today = figures(ask, "impact", "setting = 'linear' and adoption = 0")["acceptance_rate"]
    volumes = ask("from remedies where metric = 'acceptance_rate' and setting = 'linear'")
    assert volumes.filter(~pl.col("policy").is_in(["current", "card"]))[
        "estimate"
    ].to_numpy() == pytest.approx(today, abs=0.046)  # three standard errors
    assert volumes.filter(policy="current")["estimate"].min() > today + 0.1


def test_a_verified_feature_gains_nothing_and_thresholds_are_in_own_units(people, ask):
    rows = ask(
        "from remedies where setting = 'linear' and responder = 'theory' and metric = 'acceptance_rate'"
    )
    verified, card = (rows.filter(policy=name).row(0, named=True) for name in ("verified:income", "card"))
    is_in, gets_in = (
        expit(people.logit + gain) >= verified["own_threshold"] - 1e-9 for gain in (0, 0.04 * 5)
    )
    assert verified["estimate"] == pytest.approx(
        (is_in + (gets_in & ~is_in) * np.where(people.sex == "woman", 0.5, 1)).mean()
    )
    sums = {560 + one + other for one in (0, 21, 44, 70) for other in (0, 9, 26)}
    assert card["own_threshold"] in sums
    assert card["threshold_unit"] == "points"
    forest = ask("from remedies where setting = 'forest' and policy = 'current'").row(0, named=True)
    assert forest["own_threshold"] == pytest.approx(0.3)
    assert forest["threshold_unit"] == "probability of the unfavourable outcome"


def test_no_remedy_ranks_above_one_that_it_cannot_be_told_from(ask):
    pairs = ask("""
        select one.rank < other.rank as is_above, verdict from remedy_comparisons as pairs
        join remedies as one using (setting, responder, metric, policy)
        join remedies as other on (other.setting, other.responder, other.metric, other.policy)
            = (pairs.setting, pairs.responder, pairs.metric, pairs.other_policy)
    """)
    assert set(pairs.filter("is_above")["verdict"]) == {"higher", "lower"}
    assert "inconclusive" in pairs["verdict"]


def test_the_identities_notice_tampering(world, tmp_path):
    (home := Home(tmp_path)).create()
    with closing(Store(shutil.copy(world[1], home.working))) as store:
        with store.transaction() as connection:
            connection.execute("update internal.population set label_before = 1 where setting = 'linear'")
            connection.execute(
                "insert into internal.population_responses from internal.population_responses limit 1"
            )
            connection.execute(
                "update internal.population_responders set is_most_harmful = not is_most_harmful"
            )
        assert {check.check_name for check in build_impact(home, store).checks if check.blocks} == {
            *IDENTITIES
        }
