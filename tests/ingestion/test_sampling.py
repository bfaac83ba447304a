"""Weights and persons, as they are read and as they enter the split and the fits."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from dagster_project.pipeline.steps import AGENTS, DATASET
from models.errors import InputError
from tests.support.loans import loans, with_burden, write_loans
from tests.support.runs import fill_up_to, table


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("-2", "cannot be negative"), ("", "every row needs a weight"), ("heavy", "not a number")],
)
def test_a_bad_weight_is_refused_with_its_column_and_row(cell, cause):
    write_loans(
        loans().assign(wt=lambda rows: np.where(rows.id % 200 == 7, cell, "1.5")), more='weight = "wt"'
    )
    with pytest.raises(InputError, match=f"data row 7: 'wt' is .*{cause}.* 2 more rows"):
        fill_up_to(DATASET, no_llm=True)


def test_a_holdout_that_parts_a_person_is_refused():
    people = loans().assign(who=lambda rows: rows.id // 2, side=lambda rows: rows.id > 100)
    write_loans(people, more='person = "who"\nholdout = { column = "side", value = true }')
    with pytest.raises(
        InputError, match="data row 100: the person 'who' is '50', who has rows on both sides"
    ):
        fill_up_to(DATASET, no_llm=True)


def test_a_fit_follows_the_weights_and_a_person_stays_on_one_side():
    people = loans(900).assign(who=lambda rows: (rows.id - 1) // 3, wt=lambda rows: 10 + 80 * rows.repaid)
    write_loans(people, "fitted", more='person = "who"\nweight = "wt"', top="agents = 900")
    run = fill_up_to(AGENTS, no_llm=True)
    is_held_out = people.id.isin(table(run, "agents")["agent_id"].cast(int))
    assert set(people[is_held_out].groupby("who").size()) == {3}

    scaling = table(run, "policy_scaling").sort("input_number")
    rows = with_burden(people)[scaling["feature"].to_list()]
    training, weights = rows[~is_held_out], people.wt[~is_held_out]
    mean = np.average(training, axis=0, weights=weights)
    inputs = (rows - mean) / np.sqrt(np.average((training - mean) ** 2, axis=0, weights=weights))
    model = LogisticRegression().fit(
        inputs[~is_held_out], people.repaid[~is_held_out], weights / weights.mean()
    )
    found = table(run, "policy_parameters").filter(policy="f").sort("input_number")["weight"]
    assert found.to_list() == pytest.approx([*model.intercept_, *model.coef_[0]], abs=1e-6)
    scores = model.decision_function(inputs[is_held_out])
    auc = roc_auc_score(people.repaid[is_held_out], scores, sample_weight=people.wt[is_held_out])
    assert table(run, "policy_quality").filter(policy="f")["auc"].item() == pytest.approx(auc)
