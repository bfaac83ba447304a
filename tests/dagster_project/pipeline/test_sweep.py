"""A sweep's cells, its refusals, and a worker that has none of the writer's files."""

import pickle
from pathlib import Path

import pytest

from dagster_project.pipeline.options import Options
from dagster_project.pipeline.step import Parameters, code_digest
from dagster_project.pipeline.sweep.worker import Loaded, Order, StoredAdvice, compute_cell
from dagster_project.pipeline.sweep.writer import sweep
from models.errors import InputError
from models.policy.user.user_model import UserModel
from models.progress import Progress
from models.study.study_file import Overrides, load_study
from models.study.sweep import Cell
from tests.support.applicants import write_csv, write_study
from tests.support.loans import loans, write_loans
from tests.support.tables import admissions, with_keys
from warehouse.home import Home


def order_of(cell, loaded, model=None):
    parameters = Parameters(cell.vary(loaded.setting), Loaded({}), StoredAdvice(None), cell.seed, 10, model)
    return Order(cell, parameters, loaded.tables, code_digest())


def test_cells_are_every_combination(tmp_path):
    top = "sweep = { seeds = [3, 5], conversions.admissions.gpa = [1, 0.25], data.admissions = ['a/x.csv'] }"
    study = load_study(write_study(tmp_path, "[settings.loan]", top=top))
    cells = list(study.sweep.cells("admissions", 0))
    assert [cell.name for cell in cells] == [
        f"admissions, data=x.csv, gpa={w}, seed={seed}" for w in (1, 0.25) for seed in (3, 5)
    ]
    assert cells[0].data == str(tmp_path / "a" / "x.csv")
    study = load_study(tmp_path / "counterplay.toml", Overrides(settings=["loan"], seeds=2))
    assert [cell.name for cell in study.sweep.cells("loan", 0)] == ["loan, seed=0", "loan, seed=1"]


def test_a_cell_has_its_own_reach():
    write_loans(loans(), top="""sweep.reach.lender."stated:income" = [{ up = "10%" }, { up = 5000 }]""")
    study = load_study(Path("counterplay.toml"))
    varied = {it.variant: it.vary(study.settings["lender"]).levers for it in study.sweep.cells("lender", 0)}
    assert {name: (it["stated:income"].reach.up, it["term"].reach.down) for name, it in varied.items()} == {
        "stated:income up 10%": ("10%", 24),
        "stated:income up 5000": (5000, 24),
    }


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ("", "nothing to sweep"),
        ("sweep.seeds = [1, 1]", "none twice"),
        ("sweep.data.admission = ['a']", "Did you mean 'admissions'"),
        ("sweep.conversions.admissions.gap = [1]", "Did you mean 'gpa'"),
        ("sweep.conversions.admissions.gpa = [0]", "greater than 0"),
        ("sweep.causal.admissions = [['gap']]", "Did you mean 'gpa'"),
        ("sweep.reach.admissions.gpa = [{ up = 1 }]", "no lever with a reach 'gpa'"),
        ("sweep.seeds = 2", "would leave this machine"),
    ],
)
def test_a_sweep_that_cannot_be_meant_is_refused_before_anything_is_sent(tmp_path, top, message):
    write_study(tmp_path, top=top)
    with pytest.raises(InputError, match=message):
        sweep(Options(Home(Path("results")), offline=True), Progress(), "tcp://cluster.invalid:8786")
    assert not Path("results").exists()


def test_a_built_in_settings_permission_does_not_cover_a_swept_file():
    Path("counterplay.toml").write_text('sweep.data.loan = ["mine.csv"]\n[settings.loan]')
    study = load_study(Path("counterplay.toml"))
    [cell] = study.sweep.cells("loan", 0)
    assert study.settings["loan"].allow_remote
    assert not cell.with_its_data(study.settings["loan"]).allow_remote


def test_a_worker_needs_no_file_of_the_writers(tmp_path):
    source = b"score = lambda rows: rows['gpa'].clip(0, 4) / 4"
    keys = 'policy = { function = "shipped:score", threshold = 0.5, high_is_good = true }'
    setting, loaded = admissions(tmp_path, setting=with_keys(keys))
    (tmp_path / "applicants.csv").unlink()
    cell = Cell("admissions", "as studied", 0, {}, None)
    order = order_of(cell, loaded, UserModel(setting.policy, source, (), [], []))
    tables = compute_cell(pickle.loads(pickle.dumps(order)))
    scores = tables["scored_responses"].filter(responder="theory")
    grades = scores.join(tables["agent_values"].filter(feature="gpa"), on="agent_id")
    assert grades.height == 10
    assert grades["score_before"].to_list() == pytest.approx(grades["value"] / 4)


def test_a_cell_may_take_other_features_for_causal(tmp_path):
    _, loaded = admissions(tmp_path)
    sweep = load_study(write_study(tmp_path, top="sweep.causal.admissions = [['gpa', 'essay'], []]")).sweep
    gains = {}
    for cell in sweep.cells("admissions", 0):
        tables = compute_cell(order_of(cell, loaded))
        moved = (
            tables["population_responses"]
            .filter(responder="theory")
            .join(tables["population"], "record_number")
        )
        gains[cell.variant] = (moved["label_after"] - moved["label_before"]).mean()
    assert gains["causal=essay+gpa"] > 0.1
    assert gains["causal=none"] == 0


@pytest.mark.system
def test_a_stand_in_never_replaces_a_sweeps_real_data():
    rows = [
        {"lsat": 20 + n % 25, "ugpa": 3, "sex": 1 + n % 2, "pass_bar": int(n % 3 > 0)} for n in range(200)
    ]
    file = write_csv(Path("data/law_school/law.csv"), rows)
    options = Options(Home(Path("results")), overrides=Overrides(["law_school"], seeds=1), offline=True)
    assert sweep(options, Progress()).failures == {}
    file.unlink()
    assert "a stand-in never replaces" in sweep(options, Progress()).failures["law_school, seed=0"]
