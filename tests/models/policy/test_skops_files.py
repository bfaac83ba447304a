import numpy as np
import pytest
import skops.io
from sklearn.ensemble import (
    BaggingClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
)
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from models.errors import InputError
from models.policy.user.libraries.skops_files import load_skops, strange_types

ROWS = np.random.default_rng(0).random((120, 3))
LABELS = ROWS.sum(axis=1) > 1.5


@pytest.mark.parametrize(
    "model",
    [
        GridSearchCV(LogisticRegression(), {"C": [1, 2]}, cv=StratifiedKFold(2), scoring="roc_auc"),
        KNeighborsClassifier(algorithm="ball_tree", metric="manhattan"),
        make_pipeline(PolynomialFeatures(), SelectKBest(k=8), GradientBoostingClassifier(n_estimators=3)),
        BaggingClassifier(n_estimators=2, max_features=2),
        StackingClassifier([("a", LogisticRegression())], RandomForestClassifier(2), cv=2, passthrough=True),
    ],
)
def test_an_ordinary_estimator_needs_no_trust(model):
    content = skops.io.dumps(model.fit(ROWS, LABELS))
    assert strange_types(content) == []
    assert (load_skops(content).predict_proba(ROWS) == model.predict_proba(ROWS)).all()


@pytest.mark.parametrize(("field", "value"), [("left_child", 10**6), ("right_child", 0), ("feature", 3)])
def test_a_forest_whose_node_points_outside_is_refused(field, value):
    forest = RandomForestClassifier(2).fit(ROWS, LABELS)
    state = (tree := forest.estimators_[1].tree_).__getstate__()
    state["nodes"][field][0] = value
    tree.__setstate__(state)
    forest.estimators_[1].n_features_in_ = 99
    with pytest.raises(InputError, match="points outside"):
        load_skops(skops.io.dumps(make_pipeline(forest)))


@pytest.mark.parametrize("field", ["left", "feature_idx", "is_categorical"])
def test_a_boosted_tree_whose_node_points_outside_is_refused(field):
    model = HistGradientBoostingClassifier(max_iter=2).fit(ROWS, LABELS)
    model._predictors[1][0].nodes[field][0] = 200
    with pytest.raises(InputError, match="points outside"):
        load_skops(skops.io.dumps(model))
