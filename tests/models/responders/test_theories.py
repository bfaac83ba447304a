"""The optimising responders, against brute force, scipy and hand calculation."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit

from models.responders import search
from models.responders.goals import MOST_USEFUL
from models.responders.theories import furthest_efforts, least_efforts, min_cost, utility_max
from tests.support.borrowers import borrowers, lender, save
from tests.support.tables import admissions, by_hand, fitted, game_of, score_advice, with_keys

weights = st.tuples(st.floats(-12, 12), st.floats(-6, 6))
logits = st.floats(-14, 6)


def utility(game, movers, efforts):
    return game.score(movers.take([0] * len(efforts)), efforts) - (efforts**2).sum(axis=1) / 2


@given(weights, logits)
@example((8.0, 0.0), -7.0)  # a leap beats the nearer peak
@example((8.0, 0.0), -10.0)  # and here the leap is a peak too, but the lower one
def test_utility_max_agrees_with_a_brute_force_search(weights, logit):
    game, movers = game_of(by_hand(weights, logit=logit))
    grid = np.stack(np.meshgrid(*[np.linspace(-1.42, 1.42, 285)] * 2), axis=-1).reshape(-1, 2)
    assert (
        0
        <= utility(game, movers, utility_max(game, movers))[0] - utility(game, movers, grid).max() + 1e-12
        < 1e-3
    )


@pytest.mark.parametrize(("logit", "effort"), [(-7.0, 1.1), (-10.0, 0)])
def test_the_higher_of_two_peaks_wins(logit, effort):
    assert utility_max(*game_of(by_hand((8.0, 0.0), logit=logit)))[0, 0].round(1) == effort


@given(weights, logits, st.floats(-3, 3), st.floats(-3, 3))
def test_no_advice_has_negative_regret_or_beats_its_cost_matched_score(weights, logit, a, b):
    tables = by_hand(weights, logit=logit)
    advice = {"responder": "x", "agent_id": "one", "repeat": 1, "feature": ["a", "b"], "effort": [a, b]}
    scored = score_advice(tables, advice)
    assert (scored["score_after"] <= scored["score_after_matched"] + 1e-12).all()
    game, movers = game_of(tables)
    assert (
        utility(game, movers, utility_max(game, movers)) >= utility(game, movers, np.array([[a, b]])) - 1e-12
    )


@given(st.tuples(st.floats(-3, 3), st.floats(-3, 3)), st.tuples(st.floats(0.1, 4), st.floats(0.1, 4)))
def test_appendix_b_a_step_along_the_slope_is_the_best_response_to_a_quadratic_cost(gradient, costs):
    """For a linear score, `e = w ⊙ g` lands where Definition 1 does under the cost B, if W² = B⁻¹ / 2."""
    gradient, costs = np.array(gradient), np.array(costs)
    game, movers = game_of(by_hand(gradient, np.sqrt(0.5 / costs)))
    moved = movers.after(game.slope(movers))
    best = minimize(lambda step: step @ (costs * step) - gradient @ step, np.zeros(2), tol=1e-10).x
    assert (moved.values - movers.values)[0] / [3, 0.5] == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize(
    ("logit", "effort"), [(-2.5, [0.3, -0.4]), (-5.1, [0, 0]), (0.0, [0, 0]), (1.0, [0, 0])]
)
def test_min_cost_moves_the_rejected_within_reach_to_just_past_the_threshold(logit, effort):
    game, movers = game_of(by_hand(logit=logit))  # a unit of effort gains 5 logits
    assert min_cost(game, movers)[0] == pytest.approx(effort)
    if any(effort):
        assert 0.5 < game.score(movers, min_cost(game, movers))[0] < 0.5 + 1e-8


def bounded(a, b):
    return game_of(by_hand(logit=-2.5, keys=(a, b), is_feasible=True))


def test_when_a_bound_stops_one_feature_the_other_does_the_rest():
    """`b` may fall by 0.1 efforts, for 0.4 logits. The other 2.1 take 0.7 of `a`."""
    assert min_cost(*bounded({}, {"min": 19.9}))[0] == pytest.approx([0.7, -0.1], abs=1e-6)


def test_a_whole_step_is_taken_when_it_is_needed():
    """`b` cannot fall, and a step of `a` is a third of an effort and one logit."""
    game, movers = bounded({"integer": True}, {"direction": "up"})
    assert min_cost(game, movers)[0] == pytest.approx([1, 0])


@pytest.mark.parametrize("seed", range(4))
def test_with_steps_and_bounds_a_linear_policys_responses_agree_with_trying_every_combination(seed):
    random, people = np.random.default_rng(seed), borrowers(seed=seed)
    save(
        people.assign(
            term=random.choice([12, 24, 60], 300), late=random.integers(0, 6, 300), lines=people.age // 4
        )
    )
    weights = {"income": 0.1, "cards": 0.5, "term": -0.02, "late": -0.3, "lines": 0.15}
    weights = {name: weight * random.uniform(0.5, 1.5) for name, weight in weights.items()}
    intercept = -0.8 - sum(
        weight * pd.read_csv("people.csv")[name].mean() for name, weight in weights.items()
    )
    coefficients = ", ".join(f"{name} = {weight}" for name, weight in weights.items())
    policy = (
        f"intercept = {intercept}, coefficients = {{ {coefficients} }}, threshold = 0.5, high_is_good = true"
    )
    found = lender(policy, "cards = {}, income = { conversion = 0.3 }, late = {}, lines = {}, term = {}")
    game, movers, levers = found.game, found.movers.take(slice(25)), found.game.levers

    def merits(rows, efforts):
        scores, lengths = game.score(rows, efforts), levers.length(efforts)
        return (
            np.where(scores >= 0.5, -lengths, -9),
            scores - lengths**2 / 2,
            np.where(lengths <= 1 + 1e-9, scores, 0),
        )

    responses = [respond(game, movers) for respond in (least_efforts, utility_max, furthest_efforts)]
    ours = np.array([merits(movers, efforts)[goal] for goal, efforts in enumerate(responses)])
    best = []
    for number, row in enumerate(movers.values):
        incomes = np.linspace(row[1], min(row[1] + 12, levers[1].high), 40)
        ends = np.stack(np.meshgrid(range(4), incomes, range(6), range(5, 18), [12, 24, 60]), -1).reshape(
            -1, 5
        )
        rows = movers.take([number] * len(ends))
        best.append(np.max(merits(rows, rows.usable(rows.towards(ends))), axis=1))
    assert np.count_nonzero(ours[0]) > 8
    assert (ours >= np.transpose(best) - 1e-9).mean() > 0.95
    assert (ours >= np.transpose(best) - 0.03).all()
    assert all(np.allclose(movers.usable(efforts), efforts) for efforts in responses)


def test_the_search_finds_the_exact_answers_for_a_logistic_function(tmp_path):
    (tmp_path / "logistic_card.py").write_text(
        "from scipy.special import expit\n"
        "score = lambda rows: expit(4 * rows['gpa'] + 0.2 * rows['age'] - 19)"
    )
    keys = 'policy = { function = "logistic_card:score", threshold = 0.5, high_is_good = true }'
    text = (
        with_keys(f"{keys}\nfeasible = false")
        .replace(', "age"]', "]")
        .replace("min = 0\nmax = 4", "min = -99\nmax = 99")
        .split("[settings.admissions.features.essay]")[0]
    )
    setting, loaded = admissions(
        tmp_path, setting=f"{text}[settings.admissions.features.age]\nmin = -999\nmax = 999"
    )
    game, movers = game_of(fitted(loaded), setting)
    age, gpa = movers.values.T
    logits, gain = 4 * gpa + 0.2 * age - 19, np.linalg.norm([0.2, 4] * movers.strides(1)[0])

    lengths = np.linspace(0, 1.42, 2000)[:, None]
    found = search.best_efforts(game, movers, MOST_USEFUL)
    utilities = game.score(movers, found) - (found**2).sum(axis=1) / 2
    assert utilities == pytest.approx((expit(logits + gain * lengths) - lengths**2 / 2).max(axis=0), abs=2e-3)
    least = np.linalg.norm(least_efforts(game, movers), axis=1)
    assert least == pytest.approx(np.maximum(-logits, 0) / gain, rel=0.02, abs=1e-3)


STEPS = {"income": [35.5, 42.25, 42.75, 51, 64], "savings": [2.5, 6, 11.5], "cards": [0.5, 1.5, 2.5]}
STAIRS = f"""
import numpy as np

def score(rows):
    income, savings, cards = (np.searchsorted(cuts, rows[name]) for name, cuts in {STEPS}.items())
    odds = 0.5 * income + 0.4 * savings - 0.7 * (cards == 2) + 1.2 * (savings > 1) * (cards < 2) - 2.9
    return 1 / (1 + np.exp(-odds))
"""


@pytest.mark.parametrize("is_feasible", [False, True])
def test_on_a_score_that_jumps_the_search_agrees_with_trying_every_corner(tmp_path, is_feasible):
    """The score has two cuts close together, a dip and an interaction. Cards come in whole numbers."""
    (tmp_path / "stairs.py").write_text(STAIRS)
    save(borrowers().assign(savings=np.random.default_rng(0).uniform(0, 15, 300).round(2)))
    policy = 'function = "stairs:score", threshold = 0.5, high_is_good = true'
    found = lender(
        policy,
        'income = {}, savings = { min = 0, direction = "up" }, cards = { min = 0 }',
        f"feasible = {is_feasible}".lower(),
    )
    game, movers = found.game, found.movers.take(slice(80))
    shortest, best = [], []
    for number, row in enumerate(movers.values):
        ends = [
            [start, *(range(4) if name == "cards" else np.add.outer(STEPS[name], [-1e-7, 1e-7]).ravel())]
            for name, start in zip(game.levers.names, row, strict=True)
        ]
        efforts = (np.array(list(product(*ends))) - row) / movers.strides(1)[0]
        efforts = efforts[(efforts[:, game.levers.names.index("savings")] >= 0) | (not is_feasible)]
        scores, lengths = (
            game.score(movers.take([number] * len(efforts)), efforts),
            np.linalg.norm(efforts, axis=1),
        )
        shortest.append(lengths[scores >= 0.5].min())
        best.append((scores - lengths**2 / 2).max())
    assert np.count_nonzero(shortest) > 20
    assert np.linalg.norm(least_efforts(game, movers), axis=1) == pytest.approx(shortest, abs=1e-4)
    efforts = utility_max(game, movers)
    assert game.score(movers, efforts) - (efforts**2).sum(axis=1) / 2 == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize(
    ("edge", "good", "bad"), [(0.35, "(-inf, 0.35]", "(0.35, inf)"), (45.3, "[45.3, inf)", "(-inf, 45.3)")]
)
def test_a_move_into_a_cards_bin_ends_on_its_edge_if_that_belongs_to_it(tmp_path, edge, good, bad):
    people, way = borrowers(), -1 if "-inf" in good else 1
    save(people.assign(income=edge * (people.income / 50) ** way))
    (tmp_path / "card.csv").write_text(f'input,bin,points\nincome,"{good}",30\nincome,"{bad}",0\n')
    found = lender('points = "card.csv", threshold = 15, points_to_double_odds = 10, high_is_good = true')
    efforts = least_efforts(found.game, found.movers)
    assert set(found.movers.after(efforts).values[efforts != 0]) == {edge}
