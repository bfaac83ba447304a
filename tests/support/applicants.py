"""A small made-up admissions setting that uses every kind of column."""

import csv
import textwrap

import numpy as np

SETTING = """
[settings.admissions]
data = "applicants.csv"
goal = "be admitted to the graduate programme"
label = { column = "decision", favourable = "admit" }
group = { column = "campus", reference = "north" }
fixed = ["region", "age"]

[settings.admissions.features.gpa]
description = "undergraduate grade average"
conversion = 0.5
causal = true
min = 0
max = 4

[settings.admissions.features.essay]
levels = ["weak", "fair", "strong"]
conversion = 2
"""


def applicants(count=800, seed=0):
    random = np.random.default_rng(seed)
    rows = []
    for number in range(count):
        gpa, essay = round(random.uniform(1, 4), 2), int(random.integers(3))
        is_admitted = 2 * (gpa - 2.5) + 0.7 * (essay - 1) + random.logistic() > 0
        rows.append(
            {
                "number": f"A{number:04}",
                "gpa": gpa,
                "essay": ["weak", "fair", "strong"][essay],
                "age": int(random.integers(20, 60)),
                "region": str(random.choice(["coast", "hills", "plain"])),
                "campus": str(random.choice(["north", "south", "east"])),
                "decision": "admit" if is_admitted else "reject",
            }
        )
    return rows


def write_csv(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_study(folder, extra="", *, rows=None, agents=30, setting=SETTING, top=""):
    write_csv(folder / "applicants.csv", rows or applicants())
    path = folder / "counterplay.toml"
    path.write_text(f"agents = {agents}\n{top}\n{setting}\n{textwrap.dedent(extra)}", encoding="utf-8")
    return path
