"""The gate: nothing counts as current that the plan did not make."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
import skops.io
from sklearn.linear_model import LogisticRegression

from dagster_project.pipeline import steps
from dagster_project.pipeline.publication import publish
from models.errors import RunError
from tests.support.applicants import SETTING, applicants, write_csv, write_study
from tests.support.runs import fill_scores, fill_tables, opened, table
from tests.support.tables import with_keys

TRUSTING = {"trust_code": True}


@pytest.mark.parametrize(
    ("edit", "step"),
    [
        ({"top": "seed = 7"}, "policies"),
        ({"setting": SETTING.replace("conversion = 2", "conversion = 3")}, "assumptions"),
        ({"agents": 29}, "agents"),
        ({"rows": applicants(801)}, "dataset"),
    ],
)
def test_publishing_alone_after_an_edit_is_refused_and_says_what_to_do(tmp_path, edit, step):
    write_study(tmp_path)
    fill_tables(no_llm=True)
    write_study(tmp_path, **edit)
    refusal = f"admissions: the step `{step}` has not been run .* Use Materialize all"
    with opened(no_llm=True) as run:
        with pytest.raises(RunError, match=refusal):
            publish(run)
        with pytest.raises(RunError, match=refusal):
            run.runner.run(steps.SCORES)


def test_data_that_failed_a_check_blocks_publishing_in_later_runs_too(tmp_path):
    write_study(tmp_path)
    fill_tables(no_llm=True)
    write_csv(tmp_path / "applicants.csv", [row | {"gpa": 40} for row in applicants()])
    with opened(no_llm=True) as run:
        run.runner.run(steps.DATASET)
    with opened(no_llm=True) as run, pytest.raises(RunError, match="check ranges failed"):
        publish(run)


def test_an_incomplete_advisor_is_current_until_the_journal_or_the_advisor_changes(tmp_path, endpoint):
    advisor = (
        f'[advisors.a]\nmodel = "m"\nbase_url = "{endpoint.url}"\nprice = {{ input = 0, output = 1000 }}'
    )
    write_study(tmp_path, f"{advisor}\nmax_completion_tokens = 20")
    assert table(fill_tables(options={"budget": 0.1}), "advisors")["advisor_status"].item() == "incomplete"
    with opened() as run:
        assert run.runner.obstacle() is None
        run.advisors.ask()
        assert "`advice` has not been run" in run.runner.obstacle()
    fill_tables()
    write_study(tmp_path, f"{advisor}\nmax_completion_tokens = 21")
    with opened() as run:
        assert "`advice` has not been run" in run.runner.obstacle()


def test_a_model_that_is_replaced_during_a_run_is_not_the_one_that_is_scored(tmp_path):
    data = pd.DataFrame(applicants())
    models = [LogisticRegression(C=c).fit(data[["gpa"]], data["decision"] == "admit") for c in (1, 0.01)]
    write_study(
        tmp_path, setting=with_keys('policy = { file = "m.skops", threshold = 0.5, high_is_good = true }')
    )
    skops.io.dump(models[0], "m.skops")
    run = fill_tables(no_llm=True, on_task=lambda _: skops.io.dump(models[1], "m.skops"))
    scores = table(run, "scored_responses").to_pandas()
    rows = data.set_index("number").loc[scores["agent_id"], ["gpa"]]
    assert scores["score_before"].to_numpy() == pytest.approx(models[0].predict_proba(rows)[:, 1])


def test_an_edit_of_a_module_that_a_function_imports_is_scored(tmp_path):
    """The clamp leaves every row of the file alone, and the edit keeps the module's size and time."""
    keys = 'policy = { function = "card:score", threshold = 0.3, high_is_good = true }'
    write_study(tmp_path, setting=with_keys(f"{keys}\nfeasible = false"))
    Path("card.py").write_text("import limits\nscore = lambda rows: rows['gpa'].clip(0, limits.TOP) / 9")
    for top in (9, 4):
        Path("limits.py").write_text(f"TOP = {top}")
        os.utime("limits.py", (0, 0))
        highest = table(fill_scores(options=TRUSTING, no_llm=True), "scored_responses")["score_after"].max()
        assert (highest > 4 / 9) == (top == 9)


def test_data_that_is_written_to_after_the_start_is_refused_even_if_it_is_put_back(tmp_path):
    write_study(tmp_path)
    shutil.copy("applicants.csv", "original.csv")
    with pytest.raises(RunError, match=r"applicants\.csv: changed after the run had started"):
        fill_tables(no_llm=True, on_task=lambda _: shutil.copy2("original.csv", "applicants.csv"))


def test_a_prompt_and_collected_advice_are_read_once(tmp_path, endpoint):
    advisors = f'[advisors.a]\nmodel = "m"\nbase_url = "{endpoint.url}"\nprompt = "mine.jinja"\n'
    write_study(tmp_path, advisors + '[advisors.b]\nfile = "advice.csv"', setting=with_keys(""), agents=2)
    Path("mine.jinja").write_text("First. {{ form }}")
    write_csv(
        Path("advice.csv"), [{"agent_id": r["number"], "feature": "gpa", "effort": 1} for r in applicants()]
    )
    run = fill_tables(on_task=lambda _: [Path(name).write_text("") for name in ("mine.jinja", "advice.csv")])
    assert [body["messages"][0]["content"][:6] for body in endpoint.bodies] == ["First."] * 2
    assert table(run, "llm_responses").filter(responder="b", feature="gpa")["effort"].to_list() == [1, 1]
