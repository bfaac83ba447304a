"""A refit of a user's model learns what a plain model would, or is left out with the true cause."""

import itertools

import joblib
import lightgbm
import numpy as np
import pytest
import xgboost
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler, TargetEncoder

from dagster_project.pipeline.typed_tables import SettingTables
from models.errors import InputError
from models.policy.user.libraries.unfitted import unfitted
from models.scenarios.remedies.user_refitting import refit_user_model
from tests.support.borrowers import MODEL, borrowers, lender, save

pytestmark = pytest.mark.filterwarnings("ignore")

INPUTS = ["income", "savings", "home"]


def sampled(model, *_):
    from imblearn.pipeline import make_pipeline
    from imblearn.under_sampling import RandomUnderSampler

    return make_pipeline(model[0], RandomUnderSampler(random_state=0), model[1])


def catboost():
    from catboost import CatBoostClassifier

    return CatBoostClassifier(40, depth=2, verbose=False, allow_writing_files=False, thread_count=1)


WRAPPERS = {
    "bare": lambda model, *_: model,
    "calibrated": lambda model, *_: CalibratedClassifierCV(model, cv=3),
    "frozen": lambda model, *data: CalibratedClassifierCV(FrozenEstimator(model.fit(*data))),
    "searched": lambda model, *_: GridSearchCV(model, {"verbose": [False]}, cv=2),
    "tuned": lambda model, *_: TunedThresholdClassifierCV(model, cv=2),
    "fixed": lambda model, *data: FixedThresholdClassifier(FrozenEstimator(model.fit(*data)), threshold=0.5),
    "voting": lambda model, *_: VotingClassifier([("a", model), ("b", clone(model))], voting="soft"),
    "sampled": sampled,
}
ENCODERS = {
    "one_hot": lambda: OneHotEncoder(sparse_output=False),
    "ordinal": OrdinalEncoder,
    "target": TargetEncoder,
}
ESTIMATORS = {
    "regression": LogisticRegression,
    "forest": lambda: RandomForestClassifier(30, min_samples_leaf=15, random_state=0),
    "histogram": lambda: HistGradientBoostingClassifier(max_iter=25, max_depth=2),
    "neighbours": lambda: KNeighborsClassifier(40),
    "lightgbm": lambda: lightgbm.LGBMClassifier(n_estimators=25, max_depth=2, verbose=-1, n_jobs=1),
    "xgboost": lambda: xgboost.XGBClassifier(n_estimators=15, max_depth=2, n_jobs=1),
    "catboost": catboost,
}
MIXES = (
    np.random.default_rng(0).permutation([*itertools.product(WRAPPERS, ENCODERS, ESTIMATORS)])[:40].tolist()
)


def refitter(people, model):
    """The refitter, everyone's columns in the order of the file, and today's scores."""
    joblib.dump(model, "model.joblib")
    save(people)
    found = lender(MODEL.replace("skops", "joblib"), keys='fixed = ["savings", "home"]')
    records = found.tables["records"]
    everyone = SettingTables(found.tables).records(records[records["record_id"].cast(int).arg_sort()])
    return refit_user_model(found.game.policy.scorer, everyone, everyone), everyone.columns, found.scores


@pytest.mark.parametrize(
    ("wrapper", "encoder", "estimator"),
    [("calibrated", "target", "regression"), *(pytest.param(*it, marks=pytest.mark.system) for it in MIXES)],
)
def test_scores_are_exact_and_a_refit_learns_from_the_weights(wrapper, encoder, estimator):
    people = borrowers(900)
    rows = people[INPUTS]
    columns = make_column_transformer((ENCODERS[encoder](), ["home"]), remainder=StandardScaler())
    plain = make_pipeline(columns, ESTIMATORS[estimator]())
    model = WRAPPERS[wrapper](clone(plain), rows, people.repaid).fit(rows, people.repaid)
    refit, values, scores = refitter(people, model)
    assert scores == pytest.approx(model.predict_proba(rows)[:, 1], abs=1e-6)

    # In another world renting helps and income does not. Only the weights of doubled rows say so.
    chances = 1 / (1 + np.exp(1 - 2.5 * (people.home == "rent") - (people.savings - 20) / 12))
    copy = refit(values, chances.to_numpy(), np.ones(len(people)))
    assert spearmanr(copy(values), chances).statistic > 0.9


@pytest.mark.parametrize("library", ["lightgbm", "xgboost", "catboost"])
def test_a_copy_grows_only_the_trees_that_early_stopping_kept(library):
    people = borrowers(600)
    rows = people[["income", "savings", "cards"]]
    seen, watched = (rows[:400], people.repaid[:400]), [(rows[400:], people.repaid[400:])]
    if library == "lightgbm":
        stop = {"callbacks": [lightgbm.early_stopping(5, verbose=False)], "categorical_feature": ["cards"]}
        model = lightgbm.LGBMClassifier(n_estimators=2000, verbose=-1).fit(*seen, eval_set=watched, **stop)
    elif library == "xgboost":
        model = xgboost.XGBClassifier(n_estimators=2000, early_stopping_rounds=5)
        model.fit(*seen, eval_set=watched, verbose=False)
    else:
        model = catboost().set_params(iterations=2000, learning_rate=0.3)
        model.fit(*seen, eval_set=watched, early_stopping_rounds=5)
    assert unfitted(model).fit(*seen).predict_proba(rows) == pytest.approx(
        model.predict_proba(rows), abs=1e-6
    )


class Deaf(LogisticRegression):
    """It is fitted to a rule of its own, whatever it is told."""

    def fit(self, rows, labels, sample_weight=None):
        return super().fit(rows, (rows.income > 50).astype(int))


def test_a_model_that_learns_nothing_from_the_labels_is_not_refitted():
    people = borrowers()
    with pytest.raises(InputError, match="learns nothing"):
        refitter(people, Deaf().fit(people[INPUTS[:2]], people.repaid))


def test_a_model_that_was_fitted_to_something_else_is_not_refitted():
    people = borrowers()
    with pytest.raises(InputError, match="is not your model"):
        refitter(people, LogisticRegression().fit(people[INPUTS[:2]], (people.savings > 20).astype(int)))
