"""The yardstick: reads the reference copies with pandas, and fits the same ten models with scikit-learn.

python benchmarks/plain_script.py DATA_FOLDER
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

EDUCATION = ["NoHigherEd", "Other", "Undergraduate", "Master", "PhD"]


def read(folder: Path) -> pd.DataFrame:
    [file] = folder.iterdir()
    return (pd.read_parquet if file.suffix == ".parquet" else pd.read_csv)(file).rename(columns=str.lower)


def fit(seed: int, inputs: pd.DataFrame, labels: pd.Series, is_balanced: bool = False) -> None:
    is_whole = inputs.notna().all(axis=1).to_numpy()
    x, x_test, y, y_test = train_test_split(
        inputs[is_whole], labels[is_whole], test_size=0.2, random_state=seed
    )
    scaler, weights = StandardScaler().fit(x), compute_sample_weight("balanced", y) if is_balanced else None
    for model in LogisticRegression(), MLPClassifier((32, 16), early_stopping=True, random_state=seed):
        model.fit(scaler.transform(x), y, sample_weight=weights)
        print(roc_auc_score(y_test, model.predict_proba(scaler.transform(x_test))[:, 1]))


def fit_loan(data: Path, seed: int) -> None:
    rows = read(data / "loan").iloc[:, 1:]
    inputs = rows.drop(columns=["seriousdlqin2yrs", "age"])
    inputs = inputs.clip(upper=inputs.quantile(0.99), axis=1).assign(age=rows["age"] > 35)
    fit(seed, inputs, rows["seriousdlqin2yrs"] == 0, is_balanced=True)


def main(data: Path, seed: int) -> None:
    rows = read(data / "hiring")
    rows = rows.assign(edlevel=rows["edlevel"].map(EDUCATION.index), age=rows["age"] == ">35")
    fit(seed, rows[["edlevel", "computerskills", "yearscode", "previoussalary", "age"]], rows["employed"])

    rows = read(data / "income")
    fit(seed, rows[["schl", "wkhp", "sex"]].assign(age=rows["agep"] > 35), rows["pincp"])

    rows = read(data / "law_school")
    fit(seed, rows[["ugpa", "lsat", "sex"]], rows["pass_bar"], is_balanced=True)

    fit_loan(data, seed)

    rows = read(data / "public_assistance").query("agep > 16 and pincp > 100 and wkhp > 0")
    fit(
        seed, rows[["schl", "pincp", "wkhp"]].assign(age=rows["agep"] > 35), rows["pap"] > 0, is_balanced=True
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), seed=0)
