from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dagster_project.pipeline.draft_trial import try_draft
from ingestion.dataset import load_dataset
from ingestion.draft.writer import Choices, write_draft
from ingestion.sources.data_source import Source
from models.errors import InputError
from models.study.study_file import load_study
from tests.support.applicants import applicants, write_csv
from tests.support.borrowers import borrowers

STUDY = Path("counterplay.toml")


def drafted(data, **choices):
    return write_draft(data, STUDY, Choices(**choices), partial(try_draft, STUDY))


def confirmed(rows, **choices):
    """The drafted setting, and its data, with every guess accepted."""
    drafted(data := write_csv(Path("in put/Our applicants.csv"), rows), **choices)
    STUDY.write_text(STUDY.read_text().replace("draft = true\n", ""))
    setting = load_study(STUDY).settings["our_applicants"]
    return setting, load_dataset(Source("file", (data,)), setting)


def test_a_draft_does_not_run_until_it_is_confirmed():
    assert drafted(write_csv(Path("a.csv"), applicants())) == 3
    with pytest.raises(InputError, match="still a draft"):
        load_study(STUDY)


@pytest.mark.parametrize(
    ("name", "favourable", "is_sure"),
    [
        ("repaid", "1", True),
        ("default", "0", True),
        ("not.fully.paid", "0", False),
        ("no_default", "1", False),
    ],
)
def test_a_negated_name_turns_the_label_round_and_is_asked_about(name, favourable, is_sure):
    setting, _ = confirmed([{"debt": n % 17, name: n % 2} for n in range(200)])
    assert setting.label.favourable == [favourable]
    comment = STUDY.read_text().partition("\nlabel =")[0].splitlines()[-1]
    assert ("CONFIRM" not in comment) == is_sure


def test_a_footer_is_left_out_of_its_own_file_among_namesakes():
    for year, footer in ((2025, "Source: the loan book\n"), (2026, "")):
        lines = "".join(f"{n + year * 99},{n % 7},{n % 2}\n" for n in range(60 if footer else 70))
        Path(f"book/{year}").mkdir(parents=True)
        Path(f"book/{year}/loans.csv").write_text(f"id,debt,repaid\n{lines}{footer}")
    drafted(Path("book"))
    STUDY.write_text(STUDY.read_text().replace("draft = true\n", ""))
    source = Source("file", tuple(Path("book").rglob("*.csv")))
    assert load_dataset(source, load_study(STUDY).settings["book"]).tables["records"].height == 130
    for key, message in (("loans.csv", "could be 2"), ("2024/loans.csv", "names no")):
        setting = load_study(STUDY).settings["book"]
        keys = setting.format.model_copy(update={"ignore_rows": {"2025": [61], key: [1]}})
        assert message in load_dataset(source, setting.model_copy(update={"format": keys})).checks[0].observed


def test_each_column_gets_a_sensible_role():
    rows = [{"": n, "name": f"Person {n}", "year": 2026} | row for n, row in enumerate(applicants())]
    setting, loaded = confirmed(rows)
    assert setting.id == "number"
    assert setting.label.column == "decision"
    assert setting.label.favourable == ["admit"]
    assert setting.group.column == "age"
    assert setting.group.above == 39
    assert list(setting.features) == ["gpa"]
    assert list(setting.fixed) == ["essay", "region", "campus"]
    assert loaded.tables["records"].height == 800


def test_for_a_bad_event_no_is_favourable():
    rows = [{"Defaulted": int(row.pop("decision") == "reject")} | row for row in applicants()]
    assert confirmed(rows)[0].label.favourable == ["0"]


def test_odd_names_and_values_stay_text():
    name = 'a "b" {{ 7*7 }} \\ <i>\n[x]'
    rows = [row | {name: row["gpa"] * 2, "region": f"={row['region']}\n#"} for row in applicants()]
    setting, loaded = confirmed(rows)
    assert name in setting.inputs
    assert name in loaded.tables["data_columns"]["feature"]


def test_an_existing_study_is_never_overwritten():
    STUDY.write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        drafted(write_csv(Path("a.csv"), applicants()))
    assert STUDY.read_text() == "mine"


def test_nothing_is_causal_until_the_user_says_so():
    assert not confirmed(applicants())[0].features["gpa"].causal


def census_like():
    return [
        {"marital_status": ("married", "single")[n % 2], "late_code": n % 5, "hours": 20 + n % 31}
        | {"months": (-7, -8, *range(9))[n % 11], "pay": (">50K", "<=50K", "<=50K")[n % 3]}
        for n in range(200)
    ]


def test_without_good_evidence_the_outcomes_candidates_are_listed():
    with pytest.raises(
        InputError, match=r"Name it with --label\. The candidates are 'pay', 'marital_status'"
    ):
        confirmed(census_like())


def test_no_group_is_guessed_from_a_code_and_gap_codes_are_noticed():
    setting, loaded = confirmed(census_like(), label="PAY")
    assert not setting.has_group
    assert setting.label.favourable == [">50K"]
    assert setting.gaps == "drop"
    assert {name: it.missing for name, it in setting.inputs.items() if it.missing} == {"months": ["-8", "-7"]}
    assert loaded.tables["records"].height == 162


def test_the_group_and_the_policy_can_be_named():
    Path("card.csv").write_text("input,bin,points\nhours,0+,600\nmonths,0+,1\nmonths,missing,0\n")
    setting, _ = confirmed(census_like(), label="pay", group="marital_status", policy="card.csv")
    assert setting.group.column == "marital_status"
    assert setting.policy.kind == "points"
    assert setting.gaps == "keep"


def test_a_repeated_column_is_named_in_the_draft():
    Path("a.csv").write_text(
        "debt,pay,debt,repaid\n" + "".join(f"{n % 7},{n % 9},1,{n % 2}\n" for n in range(60))
    )
    drafted(Path("a.csv"))
    assert 'several columns are named "debt"' in STUDY.read_text()


def test_of_two_header_rows_the_second_names_the_columns():
    Path("a.csv").write_text(
        "X1,X2,Y\ndebt,pay,repaid\n" + "".join(f"{n % 7},{n % 9},{n % 2}\n" for n in range(60))
    )
    drafted(Path("a.csv"))
    assert 'label = { column = "repaid", favourable = "1" }' in STUDY.read_text()


@pytest.mark.parametrize(
    ("header", "line", "message"),
    [
        ("repaid,sex\n", "{0},{0}\n", "a study needs a number that people can change"),
        ("", "{0},{1}.5,good\n", "looks like data"),
        ("debt repaid\n", "{1} {0}\n", "Only one column was found"),
    ],
)
def test_data_that_makes_no_study_is_refused_and_nothing_is_written(header, line, message):
    Path("a.csv").write_text(header + "".join(line.format(n % 2, n) for n in range(60)))
    with pytest.raises(InputError, match=message):
        drafted(Path("a.csv"))
    assert not STUDY.exists()


@pytest.mark.parametrize(("weight", "person"), [("Sampling Weight", "customer_id"), ("PWGTP", "ID")])
def test_a_weight_and_a_repeated_id_are_asked_about_and_are_no_inputs(weight, person):
    rows = [row | {weight: 1 + n % 7, person: 5000 + n // 4} for n, row in enumerate(applicants())]
    setting, loaded = confirmed(rows)
    assert setting.weight == weight
    assert setting.person == person
    assert not {weight, person} & setting.inputs.keys()
    assert loaded.tables["records"]["person_identity"].n_unique() == 200
    assert STUDY.read_text().count("# CONFIRM") == 5


def confirmed_frame(people, **choices):
    return confirmed(people.to_dict("records"), **choices)[0]


def test_a_models_inputs_score_column_direction_threshold_and_holdout_are_found():
    people = borrowers(600).assign(paid_back=lambda rows: rows.repaid * rows.income)
    people["part"] = np.where(people.id % 3, "a", "b")
    rows, seen = people.drop(columns=["repaid", "part"]), people.part == "a"
    columns = make_column_transformer((StandardScaler(), ["income", "savings", "cards"]))
    model = make_pipeline(columns, RandomForestClassifier(20, random_state=0))
    skops.io.dump(model.fit(rows[seen], 1 - people.repaid[seen]), "model.skops")
    people["x7"] = model.predict_proba(rows)[:, 1]
    people["verdict"] = np.where(people.x7 <= 0.42, "go", "stop")

    setting = confirmed_frame(people, label="repaid", policy="model.skops")
    assert set(setting.inputs) == {"income", "savings", "cards"}
    assert setting.policy.score_column == "x7"
    assert not setting.policy.high_is_good
    assert 0.4 <= setting.policy.threshold < 0.45
    assert setting.holdout.model_dump() == {"column": "part", "value": ["b"]}
    assert not setting.balanced
    assert setting.features["income"].reach.up == 4
    assert setting.features["cards"].reach.model_dump() in ({"up": 1, "down": 0}, {"up": 0, "down": 1})


def test_ratios_and_dummy_columns_are_seen_and_at_most_five_levers_are_drafted():
    people, random = borrowers(), np.random.default_rng(0)
    people = pd.get_dummies(people, columns=["home"], dtype=int)
    people = people.assign(**{f"noise{n}": random.normal(size=300).round(2) for n in range(6)})
    people["cushion"] = (100 * people.savings / people.income).round(3)
    setting = confirmed_frame(people.assign(sample=["train", "test"] * 150))
    assert len(setting.features) == 5
    assert setting.features["home"].indicators == {it: f"home_{it}" for it in ("family", "own", "rent")}
    assert {name: it.formula for name, it in setting.derived.items()} == {"cushion": "100 * savings / income"}
    assert setting.holdout.value == ["test"]
    assert "sample" not in setting.inputs


def test_a_ratio_of_columns_that_are_named_like_words_of_sql_is_drafted_in_quotes():
    people = borrowers().rename(columns={"savings": "select", "income": "from"})
    setting = confirmed_frame(people.assign(cushion=(people["select"] / people["from"]).round(5)))
    assert setting.derived["cushion"].formula == '"select" / "from"'


def test_dummies_that_only_the_model_has_become_formulas_and_a_pickle_is_loaded_only_if_trusted():
    people = borrowers()
    rows = pd.get_dummies(people[["income", "home"]], drop_first=True, dtype=int)
    joblib.dump(model := LogisticRegression().fit(rows, people.repaid), "model.pkl")
    people["own"] = model.predict_proba(rows)[:, 1]
    assert not confirmed_frame(people, policy="model.pkl").derived
    assert "With --trust-code" in STUDY.read_text()

    STUDY.unlink()
    setting = confirmed_frame(people, policy="model.pkl", trust_code=True)
    assert setting.derived["home_own"].formula == "case when home = 'own' then 1 else 0 end"
    assert setting.policy.score_column == "own"
    assert "# CONFIRM:" not in STUDY.read_text()


@pytest.mark.parametrize(
    "levels",
    [
        ["<20%", "20%-<30%", "30", "31", ">31%"],
        ["< 1 year", "1 year", "2 years", "10+ years"],
        ["$0-$9,999", "$10,000-$24,999", "$25,000+"],
        ["36 months", "120 months"],
    ],
)
def test_ranges_in_text_become_ordered_levels(levels):
    cells = [*levels * 9, "Exempt"]
    rows = [row | {"band": cells[n % len(cells)]} for n, row in enumerate(applicants())]
    setting, loaded = confirmed(rows)
    assert setting.inputs["band"].levels == levels
    assert loaded.tables["records"].height == sum(row["band"] != "Exempt" for row in rows)


@pytest.mark.parametrize(
    "footer",
    [
        "Total,70,30\nAverage,3.5,0.5\nMax,6,\n",
        "Total,70,30\nSource: the loan book,,\n",
        "\n\n(60 rows affected)\nTotal lent: 41200\n",
    ],
)
def test_a_footer_is_no_person(footer):
    lines = "".join(f"{n},{n % 7},{n % 2}\n" for n in range(60))
    (data := Path("a.csv")).write_text(f"id,debt,repaid\n{lines}{footer}")
    drafted(data)
    STUDY.write_text(STUDY.read_text().replace("draft = true\n", ""))
    setting = load_study(STUDY).settings["a"]
    assert setting.id == "id"
    assert load_dataset(Source("file", (data,)), setting).tables["records"].height == 60
