"""Rules, money and checks, against the same sums in pandas."""

from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest

from tests.support.impact import measured
from tests.support.loans import LEVERS, application, loans, with_burden, write_loans
from tests.support.runs import query

pytestmark = pytest.mark.system

RULE = 'rules = { affordable = "burden < 0.35" }\n'
MONEY = """
money = { exposure = "amount", loss = "0.5 * amount", gain = "amount * rate", applicants_per_year = 4000 }
"""
REMEDIES = """
verify = { "stated:income" = { catch = 0.75, cost = 12 }, balance = { catch = 0.5 } }
remedies = { against = "theory:min_cost" }
[settings.lender.challengers]
lax = { intercept = 4, coefficients = { burden = -9 }, threshold = 0.5, high_is_good = true, rules = {} }
"""
NOT_CAUSAL = LEVERS.replace(", causal = true", "")


def borrowers():
    return loans(1000).assign(rate=lambda rows: 0.1 + rows.id % 7 / 50)


@pytest.fixture(scope="module")
def lender(tmp_path_factory):
    """The file of views, the held-out people, and the same after `theory:min_cost`, with who is accepted."""
    with chdir(tmp_path_factory.mktemp("money")):
        score = write_loans(borrowers(), levers=NOT_CAUSAL, more=RULE + MONEY + REMEDIES, top="agents = 1000")
        file = measured(no_llm=True)

    def is_in(rows):
        return (score(rows) >= 0.5 - 1e-9) & (rows.burden < 0.35)

    before = borrowers().set_index("id").loc[query(file, "from agents")["agent_id"].cast(int).to_list()]
    after = before.assign(stated=before.income)
    moves = "select agent_id, feature, value_after, text_after from population_moves where responder = ?"
    for agent, lever, value, text in query(file, moves, "theory:min_cost").rows():
        if lever == "home":
            after.loc[int(agent), "home_own"] = int(text == "own")
        else:
            after.loc[int(agent), lever.removesuffix(":income")] = value
    stated = application(before, after.assign(income=after.stated))
    before = with_burden(before)
    return file, before.assign(is_in=is_in(before), score=score(before)), stated.assign(is_in=is_in(stated))


def profits(people):
    return people.is_in * people.amount * np.where(people.repaid, people.rate, -0.5)


def test_money_goes_by_the_amount_that_is_asked_for_after_the_move(lender):
    file, before, after = lender
    found = query(file, "from impact where responder = 'theory:min_cost' and adoption = 0.3")
    profit = found.filter(metric="profit").row(0, named=True)
    changes = 300 * (profits(after) - profits(before))
    assert profit["baseline"] == pytest.approx(1000 * profits(before).mean())
    assert profit["change"] == pytest.approx(changes.mean())
    assert profit["ci_high"] - profit["change"] == pytest.approx(1.959964 * changes.sem(ddof=0))
    assert profit["change_per_year"] == pytest.approx(4 * changes.mean())
    exposures = [1000 * (it.is_in * it.amount).mean() for it in (before, after)]
    assert found.filter(metric="exposure")["estimate"].item() == pytest.approx(np.dot([0.7, 0.3], exposures))


def test_a_rule_declines_and_is_got_round_and_changes_no_score(lender):
    file, before, after = lender
    found = query(file, "from rule_outcomes where responder = 'theory:min_cost'").row(0, named=True)
    fails = before.burden >= 0.35
    assert found["declined"] == fails.sum() > 30
    assert found["only_reason_share"] == pytest.approx((fails & (before.score >= 0.5)).mean())
    assert found["get_round_share"] == pytest.approx((after.burden[fails] < 0.35).mean())
    assert found["get_in_share"] == pytest.approx(after.is_in[fails].mean())
    scores = query(file, "select score_before from scored_responses where responder = 'theory'").to_series()
    assert sorted(scores) == pytest.approx(sorted(before.score))


def test_remedies_keep_the_rule_unless_a_challenger_has_its_own(lender):
    file, before, _ = lender
    accepted = query(
        file,
        "select remedy, list(record_id::int) from internal.remedy_scores join records using (record_number) "
        "where is_accepted group by all",
    )
    breaks = {remedy for remedy, ids in accepted.rows() if before.burden[ids].max() >= 0.35}
    assert accepted.height == 6
    assert breaks <= {"lax"}
    assert query(file, "select count(*) from remedies where is_off_volume").item() == 0


def test_a_check_breaks_even_where_its_cost_eats_what_it_gains(lender):
    file, before, _ = lender
    remedies = query(file, "select policy, metric, estimate from remedies").pivot("metric", index="policy")
    checked, stricter = (
        remedies.filter(policy=it).row(0, named=True) for it in ("verified:stated:income", "stricter")
    )
    rows = query(
        file,
        """
        select record_id::int as id, is_accepted, is_checked, loss_if_bad, gain_if_good,
            (1 - caught_share) * is_accepted_after::int + caught_share * is_accepted_if_true::int as chance,
            caught_share
        from internal.remedy_scores join records using (setting, record_number)
        left join internal.remedy_responses using (setting, responder, remedy, round, record_number)
        where remedy = 'verified:stated:income'
        """,
    ).to_pandas()
    rows = rows.set_index("id").join(before)
    assert set(rows.caught_share.dropna()) == {0, 0.75}
    checks = (rows.is_accepted + 0.3 * rows.is_checked.eq(True)).mean()
    moved = (rows.chance * np.where(rows.repaid, rows.gain_if_good, -rows.loss_if_bad)).fillna(0)
    earned = (profits(rows.assign(is_in=rows.is_accepted)) + 0.3 * moved).mean()
    assert checked["checked_share"] == pytest.approx(checks)
    assert checks > checked["acceptance_rate"]
    assert checked["profit"] == pytest.approx(1000 * (earned - 12 * checks))
    pair = query(file, "from remedy_comparisons where metric = 'profit' and other_policy = 'stricter'")
    cost = pair.filter(policy="verified:stated:income")["break_even_cost"].item()
    assert 1000 * (earned - cost * checks) == pytest.approx(stricter["profit"])


def test_a_real_move_can_be_checked_in_part(lender):
    caught = "select distinct caught_share from internal.remedy_responses where remedy = 'verified:balance'"
    assert set(query(lender[0], caught).to_series()) == {0, 0.5}


def test_the_curve_has_the_sums_of_each_threshold_when_nobody_responds(lender):
    file, before, _ = lender
    curve = query(
        file, "select distinct threshold, estimate from cutoff_curve where adoption = 0 and metric = 'profit'"
    )
    assert curve.height >= 10
    for threshold, profit in curve.rows():
        is_in = (before.score >= threshold) & (before.burden < 0.35)
        assert profit == pytest.approx(1000 * profits(before.assign(is_in=is_in)).mean(), abs=1e-3)


def test_the_curve_and_a_halved_reach_give_what_a_changed_study_does(lender):
    file = lender[0]
    curve = query(file, "from cutoff_curve where is_of_verdict and adoption = 0.3 and cutoff_number = 9")
    write_loans(borrowers(), levers=NOT_CAUSAL, more=RULE + MONEY)
    study = Path("counterplay.toml")
    today = study.read_text()
    halved = today.replace('"30%"', '"15%"').replace('"20%"', '"10%"').replace("0.05 *", "0.025 *")
    halved = halved.replace("down = 24", "down = 12").replace("indicators", "switch_effort = 2, indicators")
    moved = today.replace("threshold = 0.5", f"threshold = {curve['threshold'][0]}")
    others = [
        it.partition("agents = 60")[2].replace(".lender", name)
        for it, name in ((halved, ".halved"), (moved, ".moved"))
    ]
    study.write_text("".join(others))
    assert set(curve["responder"]) == {"theory:min_cost"}
    real = query(measured(no_llm=True), "from impact where responder = 'theory:min_cost' and adoption = 0.3")

    on_curve, in_full = (
        dict(it["metric", "estimate"].rows()) for it in (curve, real.filter(setting="moved"))
    )
    assert on_curve["acceptance_rate"] == pytest.approx(in_full["acceptance_rate"], abs=0.002)
    assert on_curve["profit"] == pytest.approx(in_full["profit"], rel=0.02)
    varied = query(file, "select change from sensitivity where variation = 'half'").item()
    assert varied == pytest.approx(real.filter(setting="halved", metric="bad_rate")["change"].item())
