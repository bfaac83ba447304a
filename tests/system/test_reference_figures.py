"""The real data's figures, held to those of an independent implementation of the method."""

import polars as pl
import pytest

from dagster_project.pipeline import steps
from ingestion.dataset import load_dataset
from ingestion.sources.data_source import Source
from models.study.study_file import load_study
from tests.support.runs import counterplay, query
from tests.support.tables import fitted

pytestmark = pytest.mark.system

# Mean and deviation over twelve seeds. A correct median over five lies within four deviations.
FIGURES = ("effort", "score", "s1", "s2", "disparity", "gpt_5")
REFERENCE = {
    "hiring": [
        (0.984, 0.002),
        (0.301, 0.006),
        (0.294, 0.006),
        (0.282, 0.009),
        (0.010, 0.008),
        (0.216, 0.005),
    ],
    "income": [
        (0.930, 0.001),
        (0.029, 0.001),
        (0.029, 0.001),
        (0.038, 0.001),
        (0.005, 0.001),
        (0.019, 0.001),
    ],
    "law_school": [
        (0.883, 0.009),
        (0.089, 0.001),
        (0.089, 0.001),
        (0.084, 0.003),
        (0.002, 0.002),
        (0.090, 0.001),
    ],
    "loan": [
        (-0.953, 0.003),
        (0.200, 0.003),
        (0.001, 0.001),
        (0.002, 0.001),
        (-0.049, 0.007),
        (0.121, 0.001),
    ],
    "public_assistance": [
        (-0.76, 0.1),
        (0.198, 0.013),
        (0.086, 0.033),
        (0.088, 0.042),
        (0.007, 0.003),
        (0.142, 0.02),
    ],
}
MAIN_FEATURE_AND_ROWS = {
    "hiring": ("ComputerSkills", 16_647),
    "income": ("SCHL", 89_958),
    "law_school": ("LSAT", 22_402),
    "loan": ("RevolvingUtilizationOfUnsecuredLines", 120_269),
    "public_assistance": ("WKHP", 28_443),
}

MEASURED = """
select setting, feature, rows_kept, mean_effort as effort, score.estimate as score, s1.estimate as s1,
    s2.estimate as s2, disparity.estimate as disparity, published.estimate as gpt_5
from effort_allocation
join datasets using (setting)
join score_increase score using (setting, responder)
join (from qualification_improvement where scenario = 's1') s1 using (setting, responder)
join (from qualification_improvement where scenario = 's2') s2 using (setting, responder)
join (from group_disparities where metric = 'score_increase') disparity using (setting, responder)
join (select setting, estimate from score_increase where responder = 'published:gpt-5') published
    using (setting)
where responder = 'theory'
"""


@pytest.fixture(scope="module")
def medians(real_data, tmp_path_factory):
    folder, runs = tmp_path_factory.mktemp("reference"), []
    for seed in range(5):
        done = counterplay(
            "run", "--data", real_data / "data", "--offline", "--no-llm", "--seed", seed, cwd=folder
        )
        assert done.returncode == 0, done.stderr
        runs.append(query(folder / "results" / "counterplay.duckdb", MEASURED))
    return pl.concat(runs).group_by("setting", "feature").median()


@pytest.mark.parametrize("setting", REFERENCE)
def test_the_median_of_five_seeds_meets_the_reference(medians, setting):
    feature, rows = MAIN_FEATURE_AND_ROWS[setting]
    measured = medians.filter(setting=setting, feature=feature).row(0, named=True)
    assert measured["rows_kept"] == rows
    assert {name: measured[name] for name in FIGURES} == {
        name: pytest.approx(mean, abs=max(4 * deviation, 0.003))
        for name, (mean, deviation) in zip(FIGURES, REFERENCE[setting], strict=True)
    }


def test_a_seed_whose_network_stops_early_still_gives_the_reference_s2(real_data):
    setting = load_study(None).settings["law_school"]
    files = tuple(path for path in (real_data / "data/law_school").iterdir() if path.suffix != ".md")
    tables = fitted(load_dataset(Source("file", files), setting), seed=11, agents=1000, last=steps.SCORES)
    theory = tables["scored_responses"].filter(responder="theory")
    mean, deviation = REFERENCE["law_school"][FIGURES.index("s2")]
    improvement = (theory["qualification_after_s2"] - theory["qualification_before_s2"]).mean()
    assert improvement == pytest.approx(mean, abs=4 * deviation)
