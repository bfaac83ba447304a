"""The real data's figures, held to those of an independent implementation of the method."""

from contextlib import chdir
from pathlib import Path

import polars as pl
import pytest

from dagster_project.pipeline import steps
from ingestion.sources.data_source import Source
from models.study.study_file import load_study
from tests.support.impact import measured
from tests.support.runs import query
from tests.support.tables import fitted, loaded_from

pytestmark = pytest.mark.system

# Mean and deviation over twelve seeds. A correct median over five lies within four deviations.
FIGURES = ("effort", "score", "s1", "s2", "disparity", "gpt_5")
REFERENCE = {
    "hiring": [
        (0.984, 0.002),
        (0.301, 0.006),
        (0.294, 0.006),
        (0.287, 0.008),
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
        (0.085, 0.003),
        (0.002, 0.002),
        (0.090, 0.001),
    ],
    "loan": [
        (-0.965, 0.003),
        (0.197, 0.003),
        (0.001, 0.001),
        (0.001, 0.001),
        (-0.052, 0.010),
        (0.125, 0.002),
    ],
    "public_assistance": [
        (-0.76, 0.1),
        (0.198, 0.013),
        (0.086, 0.033),
        (0.089, 0.041),
        (0.007, 0.003),
        (0.142, 0.02),
    ],
}
MAIN_FEATURE_AND_ROWS = {
    "hiring": ("ComputerSkills", 16_647),
    "income": ("SCHL", 89_958),
    "law_school": ("LSAT", 22_402),
    "loan": ("RevolvingUtilizationOfUnsecuredLines", 118_030),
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


IMPACT = """
select setting, policy, adoption, metric, estimate, difference from remedies where coalesce(round, 5) = 5
union all by name
select setting, 'current' as policy, adoption, metric, estimate from impact
where responder = 'theory' and adoption != 0.3
"""
IMPACT_METRICS = ("acceptance_rate", "bad_rate", "auc", "lowest_impact_ratio")
IMPACT_REFERENCE = {
    ("loan", "current", 0): [(0.770, 0.003), (0.0255, 0.0007), (0.847, 0.005), (0.723, 0.009)],
    ("loan", "current", 0.3): [(0.816, 0.003), (0.0311, 0.0010), (0.835, 0.006), (0.793, 0.007)],
    ("loan", "current", 1): [(0.925, 0.002), (0.0422, 0.0017), (0.819, 0.008), (0.932, 0.005)],
    ("loan", "stricter", 0.3): [(0.769, 0.003), (0.0274, 0.0009), (0.832, 0.006), (0.775, 0.008)],
    ("loan", "causal_only", 0.3): [(0.769, 0.003), (0.0288, 0.0014), (0.810, 0.004), (0.662, 0.015)],
    ("loan", "retrained", 0.3): [(0.769, 0.003), (0.0264, 0.0010), (0.839, 0.005), (0.724, 0.007)],
    ("hiring", "current", 0): [(0.543, 0.011), (0.202, 0.006), (0.865, 0.006), (0.949, 0.025)],
    ("hiring", "current", 0.3): [(0.655, 0.008), (0.211, 0.007), (0.846, 0.006), (0.969, 0.016)],
    ("hiring", "stricter", 0.3): [(0.542, 0.007), (0.152, 0.006), (0.854, 0.006), (0.945, 0.028)],
}
STUDY = """
settings.loan.remedies = { rounds = 5, against = "theory" }
settings.hiring.remedies = { rounds = 0, against = "theory" }
settings.income.population = 100
settings.law_school.population = 100
settings.public_assistance.population = 100
"""
VIEWS = ("effort_allocation", "datasets", "score_increase", "qualification_improvement", "group_disparities")


@pytest.fixture(scope="module")
def seeds(real_data, tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("reference")):
        Path("counterplay.toml").write_text(STUDY)
        files = (measured(VIEWS, data=real_data / "data", no_llm=True, seed=seed) for seed in range(5))
        return [(query(file, MEASURED), query(file, IMPACT)) for file in files]


@pytest.fixture(scope="module")
def medians(seeds):
    return pl.concat(gains for gains, _ in seeds).group_by("setting", "feature").median()


@pytest.fixture(scope="module")
def impact(seeds):
    rows = pl.concat(it for _, it in seeds).group_by("setting", "policy", "adoption", "metric").median()
    return {row[:4]: row[4:] for row in rows.rows()}


@pytest.mark.parametrize("key", IMPACT_REFERENCE, ids=str)
def test_impact_and_remedies_meet_the_reference(impact, key):
    assert [impact[*key, metric][0] for metric in IMPACT_METRICS] == [
        pytest.approx(mean, abs=4 * deviation) for mean, deviation in IMPACT_REFERENCE[key]
    ]


def test_the_paired_differences_meet_the_reference(impact):
    def difference(policy):
        return impact["loan", policy, 0.3, "bad_rate"][1]

    assert difference("retrained") == pytest.approx(-0.0010, abs=4 * 0.0004)
    assert difference("causal_only") == pytest.approx(0.0013, abs=4 * 0.0010)
    lost = impact["loan", "current", 0, "auc"][0] - impact["loan", "stricter", 0.3, "auc"][0]
    assert lost == pytest.approx(0.015, abs=0.004)


@pytest.mark.parametrize("setting", REFERENCE)
def test_the_median_of_five_seeds_meets_the_reference(medians, setting):
    feature, rows = MAIN_FEATURE_AND_ROWS[setting]
    measured = medians.filter(setting=setting, feature=feature).row(0, named=True)
    assert measured["rows_kept"] == rows
    assert {name: measured[name] for name in FIGURES} == {
        name: pytest.approx(mean, abs=max(4 * deviation, 0.003))
        for name, (mean, deviation) in zip(FIGURES, REFERENCE[setting], strict=True)
    }


def test_a_seed_whose_accuracy_peaks_in_the_first_epoch_still_gives_the_reference_s2(real_data):
    setting = load_study(None).settings["law_school"]
    files = tuple(path for path in (real_data / "data/law_school").iterdir() if path.suffix != ".md")
    tables = fitted(loaded_from(Source("file", files), setting), seed=11, agents=1000, last=steps.SCORES)
    theory = tables["scored_responses"].filter(responder="theory")
    mean, deviation = REFERENCE["law_school"][FIGURES.index("s2")]
    improvement = (theory["qualification_after_s2"] - theory["qualification_before_s2"]).mean()
    assert improvement == pytest.approx(mean, abs=4 * deviation)
