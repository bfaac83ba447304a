"""A user's model gets their own rows, or is refused for the real cause."""

from pathlib import Path

import joblib
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from dagster_project.pipeline import steps
from models.errors import InputError
from tests.support.borrowers import MODEL, borrowers, lender, save

FUNCTION = 'function = "mine:score", threshold = 0.5, high_is_good = true'
POINTS = "threshold = 600, points_to_double_odds = 20"
GRADE = 'income = {}, grade = { levels = ["low", "mid", "top"], conversion = 3 }'


def fit(model, rows, people=None):
    people = borrowers() if people is None else people
    save(people, model.fit(rows, people.repaid))
    return model.predict_proba(rows)[:, 1] if hasattr(model, "predict_proba") else None


def one_hot(column, **options):
    encoder = make_column_transformer((OneHotEncoder(**options), [column]), remainder="passthrough")
    return make_pipeline(encoder, LogisticRegression(max_iter=500))


def test_a_group_that_is_cut_from_a_number_is_handed_over_as_that_number():
    own = fit(LogisticRegression(), borrowers()[["income", "age"]])
    group = 'group = { column = "age", above = 35 }'
    assert lender(keys=group).scores == pytest.approx(own, abs=1e-12)
    with pytest.raises(InputError, match="'age' is a number, and is handed over as it is"):
        lender(f'{MODEL}, coded = ["age"]', keys=group)


@pytest.mark.parametrize("reference", ["man", "woman"])
def test_a_groups_codes_do_not_depend_on_the_reference(reference):
    people = borrowers()
    own = fit(LogisticRegression(), people[["income"]].assign(sex=LabelEncoder().fit_transform(people.sex)))
    group = f'group = {{ column = "sex", reference = "{reference}" }}'
    assert lender(f'{MODEL}, coded = ["sex"]', keys=group).scores == pytest.approx(own, abs=1e-12)
    with pytest.raises(InputError, match=r"It takes numbers for 'sex'.*policy\.coded"):
        lender(keys=group)


def test_a_function_gets_its_columns_in_the_files_order_and_types():
    people = save(borrowers())
    Path("mine.py").write_text(
        "def score(rows):\n"
        "    assert list(rows) == ['savings', 'income', 'cards'] and rows.cards.dtype == 'int64'\n"
        "    return rows.to_numpy() @ [0.001, 0.005, 0]"
    )
    found = lender(FUNCTION, "income = {}, savings = {}", 'fixed = ["cards"]')
    assert found.scores == pytest.approx(0.001 * people.savings + 0.005 * people.income)


@pytest.mark.parametrize("file", ["model.json", "model.ubj", "model.txt", "booster.joblib"])
def test_a_booster_scores_from_its_own_file(file):
    people = save(borrowers())
    rows = people[["home", "income", "cards"]].astype({"home": "category", "cards": "category"})
    if file.endswith("txt"):
        model = lightgbm.LGBMClassifier(n_estimators=10, verbose=-1, n_jobs=1).fit(rows, people.repaid)
        model.booster_.save_model(file)
    else:
        model = xgboost.XGBClassifier(n_estimators=50, enable_categorical=True, early_stopping_rounds=3)
        model.fit(
            rows[:200], people.repaid[:200], eval_set=[(rows[200:], people.repaid[200:])], verbose=False
        )
        joblib.dump(model.get_booster(), file) if file.endswith("joblib") else model.save_model(file)
    trees = f", trees = {model.best_iteration + 1}" if file.endswith("joblib") else ""
    found = lender(MODEL.replace("model.skops", file) + trees, keys='fixed = ["home", "cards"]')
    assert found.scores == pytest.approx(model.predict_proba(rows)[:, 1], abs=1e-9)


def test_of_several_classes_the_favourable_ones_are_the_score():
    people = borrowers()
    people["repaid"] = np.where(people.repaid, "paid", np.where(people.id % 2, "late", "written off"))
    model = LogisticRegression(max_iter=500)
    fit(model, people[["income"]], people)
    found = lender(label='favourable = "paid", unfavourable = ["late", "written off"]')
    assert found.scores == pytest.approx(model.predict_proba(people[["income"]])[:, 1])
    save(borrowers())
    with pytest.raises(InputError, match=r"has 3 classes: 'late', 'paid', 'written off'.*policy\.classes"):
        lender()


def test_a_pickle_finds_its_helper_beside_the_study_and_an_edit_of_it_counts():
    save(borrowers())
    Path("helper.py").write_text(
        "class Model:\n"
        "    feature_names_in_ = ['income']\n"
        "    def predict_proba(self, rows): return rows.income / 200"
    )
    Path("model.pkl").write_bytes(b"chelper\nModel\n)R.")
    policy = MODEL.replace("skops", "pkl")
    before = lender(policy).scores
    Path("helper.py").write_text(Path("helper.py").read_text().replace("200", "400"))
    assert before == pytest.approx(borrowers().income / 200)
    assert lender(policy).scores == pytest.approx(before / 2)


def test_gap_codes_reach_the_model_when_kept_and_are_counted_when_filled():
    people = borrowers()
    people["income"] = np.select([people.id % 5 == 0, people.id % 7 == 0], [-7, -8], people.income)
    people.loc[people.income < 0, "repaid"] = (people.income == -7).astype(int)
    people["pd"] = 1 - fit(HistGradientBoostingClassifier(max_iter=20), people[["income"]], people)
    save(people.round({"pd": 4}))
    policy, income = f'{MODEL}, score_column = "pd"', "income = { missing = [-7, -8], min = 0 }"

    kept = lender(policy, income, 'gaps = "keep"')
    is_gap = (people.income < 0).to_numpy()
    assert kept.scores == pytest.approx(1 - people.pd, abs=1e-12)
    assert (kept.moved(income=30)[is_gap] == kept.scores[is_gap]).all()
    assert "300 scores equal the column 'pd'" in kept.check("policy_exact")["observed"]

    refused = lender(policy, income, 'gaps = "impute"').check("policy_exact")
    assert not refused["passed"]
    assert refused["severity"] == "error"
    assert refused["observed"].startswith(f"{is_gap.sum()} of 300 scores differ from the column 'pd'")
    assert refused["observed"].endswith('set gaps = "keep"')

    filled = lender(MODEL, income, 'gaps = "impute"')
    count = people.set_index("id").income[filled.tables["agents"]["agent_id"].cast(int).to_list()].lt(0).sum()
    assert filled.check("gaps_as_they_are")["observed"].startswith(f"{count} of 20 agents")


def test_a_model_that_takes_no_gaps_says_so():
    people = borrowers()
    fit(LogisticRegression(), people[["income"]])
    save(people.assign(income=people.income.mask(people.id == 9)))
    with pytest.raises(InputError, match="It takes no gaps, and 'income' has some"):
        lender(keys='gaps = "keep"')


def test_spellings_that_the_model_does_not_know_are_a_warning():
    people = borrowers()
    fit(one_hot("home", handle_unknown="ignore"), people[["income"]].assign(home=people.home.str[0]))
    check = lender(keys='fixed = ["home"]').check("policy_knows_cells")
    assert not check["passed"]
    assert "every value of 'home'" in check["observed"]


@pytest.mark.parametrize(("threshold", "passed"), [(0.5, False), (0.7, True)])
def test_a_threshold_that_the_model_has_itself_is_compared(threshold, passed):
    fit(FixedThresholdClassifier(LogisticRegression(), threshold=0.7), borrowers()[["income"]])
    assert lender(MODEL.replace("0.5", str(threshold))).check("own_threshold")["passed"] == passed


class DecidesOnPolars:
    classes_, feature_names_in_ = (0, 1), ("income",)

    def predict_proba(self, rows):
        chances = rows.get_column("income").to_numpy().clip(1, 99) / 100
        return np.column_stack([1 - chances, chances])

    def predict(self, rows):
        return (self.predict_proba(rows)[:, 1] >= 0.6).astype(int)


def test_a_model_decides_on_the_kind_of_frame_that_it_scores():
    save(borrowers())
    joblib.dump({"model": DecidesOnPolars(), "frame_types": {}, "is_polars": True}, "model.joblib")
    assert not lender(MODEL.replace("skops", "joblib")).check("own_threshold")["passed"]


@pytest.mark.parametrize("model", [SVC(), RandomForestRegressor(2)])
def test_a_model_without_probabilities_is_told_to_calibrate(model):
    fit(model, borrowers()[["income"]])
    with pytest.raises(InputError, match=r"gives no probabilities\. Calibrate it"):
        lender()


@pytest.mark.parametrize(
    ("score", "message"),
    [
        ("np.random.default_rng().random(len(rows))", "different scores when it is asked twice"),
        ("rows.income.rank(pct=True)", "another score among other rows"),
    ],
)
def test_a_row_must_have_one_score(score, message):
    save(borrowers())
    Path("mine.py").write_text(f"import numpy as np\ndef score(rows): return {score}")
    with pytest.raises(InputError, match=message):
        lender(FUNCTION)


@pytest.mark.parametrize("keys", [POINTS, "threshold = 0, points_to_double_odds = 20"])
def test_log_odds_are_not_taken_for_points(keys):
    fit(LogisticRegression(), borrowers()[["income"]])
    with pytest.raises(InputError, match="look like log-odds"):
        lender(f'file = "model.skops", high_is_good = false, {keys}')


class Card:
    def score(self, rows):
        return 500 + 2 * rows.income

    def decision_function(self, rows):
        return rows.income / 10 - 5


def test_a_scorecard_object_gives_its_points():
    people = save(borrowers())
    joblib.dump(Card(), "card.pkl")
    found = lender(f'file = "card.pkl", columns = ["income"], high_is_good = true, {POINTS}')
    assert found.scores == pytest.approx(1 / (1 + 2 ** ((100 - 2 * people.income) / 20)))


@pytest.mark.parametrize("unknown", ["ignore", "error"])
def test_a_one_hot_number_moves_only_to_values_that_the_model_knows(unknown):
    rows, model = borrowers()[["income", "cards"]], one_hot("cards", handle_unknown=unknown)
    own = fit(model, rows)
    found = lender(features="income = {}, cards = {}")
    assert found.moved(cards=0.001) == pytest.approx(own, abs=1e-12)
    after = rows.assign(cards=np.minimum(rows.cards + 1, 3))
    assert found.moved(cards=1.9) == pytest.approx(model.predict_proba(after)[:, 1], abs=1e-12)


@pytest.mark.parametrize(
    ("model", "paid_for"), [(DecisionTreeClassifier(max_depth=4), 0), (LogisticRegression(), 0.6)]
)
def test_a_count_moves_in_whole_steps_where_the_model_sees_no_others(model, paid_for):
    rows = borrowers()[["income", "cards"]]
    fit(model, rows)
    expected = model.predict_proba(rows.assign(cards=rows.cards + paid_for))[:, 1]
    found = lender(features="income = {}, cards = {}", keys="feasible = false")
    assert found.moved(cards=0.6) == pytest.approx(expected, abs=1e-9)


def test_the_best_response_pays_for_every_level_that_it_is_scored_on():
    fit(one_hot("grade"), borrowers()[["income", "grade"]])
    found = lender(features=GRADE, last=steps.SCORES, agents=60)
    stride = found.game.levers[0].stride
    moves = (
        found.tables["moves"]
        .filter(feature="grade")
        .join(found.tables["agent_values"], ["agent_id", "feature"])
    )
    gained = moves.with_columns(
        levels=pl.col("value_after") - pl.col("value"), paid=pl.col("effort") * stride
    )
    assert (gained["levels"].abs() <= gained["paid"].abs() + 1e-9).all()
    best = gained.filter(responder="theory:min_cost").vstack(gained.filter(responder="theory:utility_max"))
    assert best["levels"].to_numpy() == pytest.approx(best["paid"].to_numpy())
    assert best["levels"].max() >= 1


def test_a_boosters_classes_are_found_by_their_order_or_asked_for():
    people = borrowers()
    people["repaid"] = np.where(people.repaid, 1, 2 + people.id % 2)
    model = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1).fit(
        people[["income"]], people.repaid
    )
    model.booster_.save_model("model.txt")
    save(people)
    policy = MODEL.replace("skops", "txt")
    found = lender(policy, label="favourable = 1, unfavourable = [2, 3]")
    assert found.scores == pytest.approx(model.predict_proba(people[["income"]])[:, 0])
    save(borrowers())
    with pytest.raises(InputError, match=r"has 3 classes: '0', '1', '2'.*policy\.classes"):
        lender(policy)


def test_lightgbm_gets_the_very_columns_as_categories_that_it_was_fitted_with():
    rows = borrowers()[["income", "age", "home", "cards"]].astype({"cards": "category", "home": "category"})
    model = lightgbm.LGBMClassifier(n_estimators=10, verbose=-1, n_jobs=1, min_data_per_group=5)
    own, keys = fit(model, rows), 'fixed = ["age", "home", "cards"]'
    model.booster_.save_model("model.txt")
    assert lender(MODEL.replace("skops", "txt"), keys=keys).scores == pytest.approx(own, abs=1e-12)
    fit(make_pipeline(model), rows)  # here the booster cannot be asked
    with pytest.raises(InputError, match=r"One of .*'age', 'cards' needs another type"):
        lender(keys=keys)
    assert lender(f'{MODEL}, types.cards = "category"', keys=keys).scores == pytest.approx(own, abs=1e-12)


def test_parquets_single_precision_is_kept():
    people = borrowers().assign(income=lambda rows: (rows.income.round(-1) + 0.1).astype("float32"))
    own = fit(one_hot("income", handle_unknown="ignore"), people[["income"]])
    people.to_parquet("people.parquet")
    assert lender(data="people.parquet").scores == pytest.approx(own, abs=1e-6)


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        ([" rent", " own", " ?"], {"skipinitialspace": True}),
        (["rent", "own", "N/A"], {"keep_default_na": False}),
        (["1", "2", ""], {"dtype": {"home": str}}),
        (["rent", "own", "rent ", "own "], {"converters": {"home": str.strip}}),
    ],
)
def test_text_and_gaps_reach_the_model_as_it_was_given_them(cells, options):
    people = borrowers()
    save(
        people := people.assign(
            home=np.array(cells)[(people.id % 2 + people.repaid * people.cards) % len(cells)]
        )
    )
    own = fit(
        one_hot("home", handle_unknown="ignore"),
        pd.read_csv("people.csv", **options)[["income", "home"]],
        people,
    )
    assert lender(keys='gaps = "keep"\nfixed = ["home"]').scores == pytest.approx(own, abs=1e-12)


def test_a_form_that_trying_cannot_settle_is_a_warning_until_a_score_column_does():
    people = borrowers()
    people["home"] = people.home.mask(people.id % 7 == 0, "?")
    encoder = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
    model = make_pipeline(
        make_column_transformer((encoder, ["home"]), remainder="passthrough"), LogisticRegression()
    )
    people["pd"] = fit(model, people[["income", "home"]].replace("?", np.nan))
    save(people)
    keys = 'gaps = "keep"\nfixed = ["home"]'
    assert 'would not as ["gaps_as_nan"]' in lender(keys=keys).check("policy_knows_cells")["observed"]
    assert lender(f'{MODEL}, score_column = "pd"', keys=keys).scores == pytest.approx(people.pd, abs=1e-12)


def test_a_one_hot_number_of_two_values_stays_on_them():
    people = borrowers().assign(cards=lambda rows: np.where(rows.cards == 1, 36, 60))
    own = fit(one_hot("cards", handle_unknown="ignore"), people[["income", "cards"]], people)
    assert lender(features="income = {}, cards = {}").moved(cards=1) == pytest.approx(own, abs=1e-12)
