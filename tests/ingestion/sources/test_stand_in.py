import numpy as np
import pytest

from ingestion.dataset import load_dataset
from ingestion.fit_stand_ins import fit
from ingestion.preparation import prepare
from ingestion.sources.data_source import Source
from ingestion.sources.stand_in import Statistics, statistics_file
from models.responders.theories import unit_effort
from models.study.study_file import load_study
from tests.support.tables import fitted, game_of, loaded_from

SETTINGS = load_study().settings


def synthetic(name):
    return Source("synthetic", (statistics_file(name),))


def real(folder, name):
    return Source("file", tuple((folder / "data" / name).iterdir()))


@pytest.mark.parametrize("name", SETTINGS)
def test_a_stand_in_passes_the_checks_and_is_always_the_same(name):
    first, second = (load_dataset(synthetic(name), SETTINGS[name]).tables for _ in range(2))
    assert first["data_summaries"]["data_origin"].item() == "synthetic"
    assert first["records"].height == 20_000
    assert first["record_values"].equals(second["record_values"])


@pytest.mark.parametrize("name", SETTINGS)
def test_a_stand_in_has_the_real_datas_shape(real_data, name):
    def columns(source):
        dataset = prepare(source.read(SETTINGS[name]), SETTINGS[name])
        return np.column_stack(list(dataset.inputs.values())), dataset.rows["is_favourable"].mean()

    (drawn, drawn_share), (true, true_share) = columns(synthetic(name)), columns(real(real_data, name))
    caps = np.quantile(true, 0.99, axis=0)  # a stand-in has no extremes, by design
    drawn, true = np.minimum(drawn, caps), np.minimum(true, caps)
    assert np.abs((drawn.mean(axis=0) - true.mean(axis=0)) / true.std(axis=0)).max() < 0.05
    assert np.abs(np.corrcoef(drawn.T) - np.corrcoef(true.T)).max() < 0.05
    assert drawn_share == pytest.approx(true_share, abs=0.02)


@pytest.mark.system
@pytest.mark.parametrize("name", SETTINGS)
def test_theory_scores_within_a_quarter_of_the_real_datas(real_data, name):
    def score(source):
        game, values = game_of(fitted(loaded_from(source, SETTINGS[name]), agents=1000))
        return (game.score(values, unit_effort(game, values)) - game.score(values)).mean()

    assert score(synthetic(name)) == pytest.approx(score(real(real_data, name)), rel=0.25)


def test_the_shipped_statistics_are_what_the_script_fits(real_data):
    setting = SETTINGS["law_school"]
    refitted = fit(prepare(real(real_data, "law_school").read(setting), setting), setting)
    shipped = Statistics.model_validate_json(statistics_file("law_school").read_bytes())
    assert [m.quantiles for m in refitted.marginals] == [m.quantiles for m in shipped.marginals]
    assert np.array(refitted.correlation) == pytest.approx(np.array(shipped.correlation), abs=0.01)
    assert refitted.intercept == pytest.approx(shipped.intercept, rel=0.01)
