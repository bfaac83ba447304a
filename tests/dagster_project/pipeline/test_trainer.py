"""Models are the same wherever they are trained, and are trained once."""

import multiprocessing
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from dagster_project.pipeline import trainer as module
from dagster_project.pipeline.trainer import Trainer
from models.policy.training import TrainingSet, train
from tests.support.applicants import SETTING, write_study
from tests.support.runs import fill_tables, table

random = np.random.default_rng(0)
INPUTS = random.normal(size=(300, 3))
ROWS = TrainingSet(None, INPUTS, INPUTS[:, 0] + random.normal(size=300) > 0, is_balanced=True, seed=0)


def weights(trained):
    return [layer.tolist() for network in (trained.regression, trained.truth) for layer in network.layers]


@pytest.fixture
def trainings(monkeypatch):
    seeds = []
    monkeypatch.setattr(module, "train", lambda rows: seeds.append(rows.seed) or train(rows))
    return seeds


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_helper_gives_the_same_models_and_one_that_dies_is_not_missed(monkeypatch, is_killed):
    monkeypatch.setattr(module, "WORTH_A_PROCESS", range(10**6))
    before = set(multiprocessing.active_children())
    with closing(Trainer(settings=2)) as trainer:
        trainer.start(ROWS)
        helpers = set(multiprocessing.active_children()) - before
        assert helpers
        for helper in helpers if is_killed else ():
            helper.kill()
        assert weights(trainer.train(ROWS)) == weights(train(ROWS))
    assert set(multiprocessing.active_children()) == before


def test_a_stored_model_is_used_unless_it_is_damaged_or_the_code_has_changed(tmp_path, trainings):
    first = weights(Trainer(tmp_path, "a").train(ROWS))
    assert weights(Trainer(tmp_path, "a").train(ROWS)) == first
    assert len(trainings) == 1
    [file] = tmp_path.glob("*.json")
    file.write_text(file.read_text().replace("[[[[", "[[[[1, "))
    assert [weights(Trainer(tmp_path, code).train(ROWS)) for code in "ab"] == [first, first]
    assert len(trainings) == 3


def test_a_new_threshold_conversion_or_adoption_trains_nothing(trainings):
    card = "[settings.admissions.policy]\nintercept = -5\ncoefficients = { gpa = 2 }\nhigh_is_good = true\n"
    write_study(Path(), card + "threshold = 0.5")
    fill_tables(no_llm=True, shares_models=False)
    setting = SETTING.replace("conversion = 0.5", "conversion = 1")
    write_study(Path(), card + "threshold = 0.6", setting=setting, top="adoption = [0.5]")
    assert table(fill_tables(no_llm=True), "decision_rules")["threshold"].item() == 0.6
    assert trainings == [0]
    fill_tables(no_llm=True, seed=1)
    assert trainings == [0, 1]
