"""Learned responders, for a made-up advisor whose rule is known."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from models.responders.learned import LearnedAdvice
from models.scenarios.impact_checks import check_impact
from tests.support.borrowers import borrowers, save
from tests.support.runs import fill_tables, table

pytestmark = pytest.mark.system


def by_steps(people):
    """Low earners are told to reach a round figure, everyone to save more, and thrifty renters to buy."""
    return people.assign(
        income=people.income.mask(people.income < 45, (people.income // 5 + 2) * 5),
        savings=people.savings * 1.3,
        home=people.home.mask((people.home == "rent") & (people.savings > 20), "own"),
    )


def to_one_aim(people):
    """The aim is just enough, so a borrowed distance would leave half short of it."""
    return people.assign(income=people.income.mask(people.income > 40, 60.0))


def logit(rows):
    return -6 + 0.1 * rows.income + 0.02 * rows.savings + (rows.home == "own")


def learn(
    count, agents, keys='agents_from = "rejected"', seed=0, advisor="", advise=by_steps, savings="min = 0"
):
    people = save(borrowers(count, seed) if isinstance(count, int) else count)
    advise(people)[["id", "income", "savings", "home"]].rename(columns={"id": "agent_id"}).to_csv(
        "advice.csv", index=False
    )
    Path("counterplay.toml").write_text(f"""
        agents = {agents}
        [settings.s]
        data = "people.csv"
        goal = "get a loan"
        id = "id"
        label = {{ column = "repaid", favourable = 1 }}
        features = {{ income = {{}}, savings = {{ {savings} }}, home = {{ categorical = true }} }}
        policy.coefficients = {{ income = 0.1, savings = 0.02, home = {{ own = 1 }} }}
        policy.intercept = -6
        policy.threshold = 0.5
        policy.high_is_good = true
        {keys}
        [advisors.made_up]
        file = "advice.csv"
        {advisor}
    """)
    run = fill_tables()
    rows = table(run, "internal.population_responses").filter(pl.col("responder").str.ends_with("made_up"))
    rows = rows.join(table(run, "records"), "record_number")
    truth = logit(advise(people).set_index("id").loc[rows["record_id"].cast(int).to_list()]) >= 0
    return run, rows.with_columns(truth=truth.to_numpy())


@pytest.mark.parametrize("advise", [by_steps, to_one_aim])
def test_300_rejected_agents_give_the_share_newly_accepted_within_two_points(advise):
    run, rows = learn(15_000, 300, advise=advise)
    learned = rows.filter(replicate=0)
    assert set(rows["responder"]) == {"learned:made_up"}
    assert learned.height > 1500
    assert learned["is_accepted_after"].mean() == pytest.approx(learned["truth"].mean(), abs=0.02)
    asked = learned.join(table(run, "agents"), "record_number", "semi")
    assert asked.height == 300
    assert asked["is_accepted_after"].equals(asked["truth"], check_names=False)
    assert (
        0
        < np.std(rows.group_by("replicate").agg(pl.mean("is_accepted_after"))["is_accepted_after"].to_numpy())
        < 0.03
    )
    trials = table(run, "internal.learned_trials")
    assert trials["learned_distance"].mean() < trials["mean_distance"].mean()


def test_a_borrowed_aim_is_capped_for_the_truth_and_whole_for_the_users_policy():
    def to_one_saving(people):
        return people.assign(savings=people.savings.clip(upper=5.0))

    people = borrowers(4000)
    people.loc[people.id % 150 == 0, ["savings", "income", "repaid"]] = 900.0, 30.0, 1
    run, rows = learn(
        people, 200, 'capped = true\nadopters = "all"', advise=to_one_saving, savings="causal = true"
    )
    rows = rows.filter(pl.col("record_id").cast(int) % 150 == 0, replicate=0).join(
        table(run, "agents"), "record_number", "anti"
    )
    assert rows.height > 2
    assert rows["score_after"].is_between(expit(-2.901), expit(-1.899)).all()
    assert rows["label_after"].min() > 1e-3  # by the uncapped distance, h would see savings of -800


def test_a_borrowed_aim_is_whole_so_that_a_longer_reach_goes_on_towards_it(monkeypatch):
    def to_one_saving(people):
        return people.assign(savings=300.0)

    def noting(self, people, seed, borrow=LearnedAdvice.borrow):
        choices.append(choice := borrow(self, people, seed))
        return choice

    choices = []
    monkeypatch.setattr(LearnedAdvice, "borrow", noting)
    run, _ = learn(3000, 40, advise=to_one_saving, savings="reach.up = 10, max = 1000")
    aims = choices[0].aims
    assert aims[~np.isnan(aims)].tolist() == pytest.approx([300] * len(aims))
    moves = table(run, "internal.adopter_moves").filter(responder="learned:made_up")
    assert (moves["value_after"] - moves["value_before"]).to_list() == pytest.approx([10] * moves.height)


def test_twenty_answers_that_all_say_stay_put_leave_room_for_advice_that_was_not_heard():
    _, rows = learn(3000, 20, advise=lambda people: people)
    admitted = (
        rows.group_by("replicate").agg(pl.mean("is_accepted_after")).sort("replicate")["is_accepted_after"]
    )
    assert admitted[0] == 0
    assert 0.03 < admitted[1:].std() < 3 / 20


def test_too_few_answers_are_told_how_many_agents_would_do():
    run, rows = learn(3000, 400, "", advisor="agents = 20")
    short = table(run, "internal.population_responders").filter(advisor="made_up").row(0, named=True)
    assert rows.height == 0
    assert short["replicates"] is None
    assert short["answers"] + short["answers_needed"] == 20
    for more, needed in ((-1, 1), (0, 0)):
        run, rows = learn(3000, 400, "", advisor=f"agents = {short['agents_to_ask'] + more}")
        assert (
            table(run, "internal.population_responders").filter(advisor="made_up")["answers_needed"].item()
            == needed
        )
        assert rows.is_empty() == bool(needed)


def test_an_advisor_who_answered_everyone_enters_as_itself_and_can_be_remedied():
    run, rows = learn(900, 1000, 'remedies.against = "made_up"')
    assert set(rows["responder"]) == {"made_up"}
    assert rows["is_accepted_after"].to_list() == rows["truth"].to_list()
    assert set(table(run, "internal.remedy_policies")["responder"]) == {"made_up"}


@pytest.mark.parametrize(("agents", "passes"), [(20, True), (200, False)])
def test_a_miss_of_ten_points_is_chance_among_few_agents_and_a_warning_among_many(agents, passes):
    population = pl.DataFrame({"is_accepted": [True], "is_favourable": [True]})
    *_, check = check_impact(population, {"learned:a": -1.0 * (np.arange(agents) % 10 == 0)})
    assert "off by -10.0 points" in check.observed
    assert check.passed == passes
