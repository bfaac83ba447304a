"""Whatever is edited, materialised or interrupted, the published file is what its study gives."""

import json
import random
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path

import dagster as dg
import pandas as pd
import pytest
import skops.io
from polars.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression

from dagster_project.defs.definitions import build_definitions, materialise
from tests.support.applicants import applicants, write_study
from tests.support.runs import counterplay, fill_tables, kept_open, opened, query
from tests.support.tables import with_keys
from warehouse.store import PER_SETTING

pytestmark = pytest.mark.system

WAREHOUSE = Path("results/counterplay.duckdb")
CHOICES = {
    "seed": [0, 7],
    "conversion": [0.5, 2],
    "agents": [12, 20],
    "data": [0, 1, 1, "out of range"],
    "model": ["saved 0", "saved 1", "saved 1", "clamp at 4", "clamp at 3"],
    "advice": [0.5, 1.5],
}
NO_KEY = {"advisors": {"__all__": {"api_key_env"}}}
OPENING = ("everything", "from the views on", "everything")
TRUSTING = {"trust_code": True}


def write(state):
    """Make the folder's files say this. A clamp at 3 is an edit of a module that the function imports."""
    rows = applicants(300, seed=int(state["data"] == 1))
    rows[0]["gpa"] = 40 if state["data"] == "out of range" else 3
    kind, number = state["model"].split()[0], int(state["model"][-1])
    source = 'file = "model.skops"' if kind == "saved" else 'function = "card:score"'
    setting = with_keys(f"policy = {{ {source}, threshold = 0.5, high_is_good = true }}")
    setting = setting.replace("conversion = 0.5", f"conversion = {state['conversion']}")
    advisor, top = '[advisors.people]\nfile = "advice.csv"', f"seed = {state['seed']}"
    write_study(Path(), advisor, rows=rows, agents=state["agents"], setting=setting, top=top)
    advice = [f"{row['number']},gpa,{state['advice']}" for row in rows]
    Path("advice.csv").write_text("\n".join(["agent_id,feature,effort", *advice]))
    Path("limits.py").write_text(f"TOP = {number}")
    Path("card.py").write_text("import limits\nscore = lambda rows: rows['gpa'].clip(0, limits.TOP) / 4")
    if not (saved := Path(f"saved {number}")).exists():  # skops writes other bytes each time
        data = pd.DataFrame(applicants(100, seed=number))
        skops.io.dump(LogisticRegression().fit(data[["gpa"]], data["decision"] == "admit"), saved)
    shutil.copyfile(saved, "model.skops")


def assert_published_is_a_fresh_homes(state):
    write(state)
    shutil.rmtree("fresh", ignore_errors=True)
    fresh = fill_tables(options=TRUSTING, home="fresh", shares_models=False)
    with kept_open(WAREHOUSE, fresh.store.path):
        for table in PER_SETTING:
            rows = f"from {table.path} order by all"
            assert_frame_equal(query(WAREHOUSE, rows), query(fresh.store.path, rows))
    assert query(WAREHOUSE, "from score_increase").height == 5
    [named] = query(WAREHOUSE, "from setting_runs")["study"]
    assert json.loads(named) == json.loads(fresh.plan.study.model_dump_json(exclude=NO_KEY))


def test_after_every_action_the_file_is_unchanged_or_a_fresh_homes():
    chance, seen = random.Random(0), Counter()
    graph = build_definitions(dg.ResourceDefinition.none_resource()).resolve_asset_graph()
    everything = sorted(key.path[0] for key in graph.get_all_asset_keys() if key.path[0] != "report")
    views = [name for name in everything if "dbt" in graph.get(dg.AssetKey(name)).kinds]
    tables = [name for name in everything if name not in views]
    state = {key: values[0] for key, values in CHOICES.items()}

    def edit():
        key = chance.choice(list(CHOICES))
        state[key] = chance.choice([value for value in CHOICES[key] if value != state[key]])
        write(state)

    def interrupt():
        raise KeyboardInterrupt

    for number in range(24):
        if state["data"] == "out of range" and chance.random() < 0.5:
            state["data"] = 0
        if number >= len(OPENING) and chance.random() < 0.6:
            edit()
        write(state)
        selections = {
            "everything": everything,
            "publishing alone": ["published_warehouse"],
            "from the views on": [*views, "published_warehouse"],
            "some tables": [*chance.sample(tables, 12), "published_warehouse"],
            "one view": [chance.choice(views), "published_warehouse"],
        }
        # The opening is sure to publish: a whole run, a part with nothing changed, and a run during an edit.
        if number < len(OPENING):
            action, mishap = OPENING[number], (None, None, edit)[number]
        else:
            action = chance.choice(["everything", "everything", *selections])
            mishap = chance.choice([None, edit, interrupt]) if action == "everything" else None
        mishaps = iter([None] * chance.randrange(1, 5) + [mishap])
        planned, before = dict(state), WAREHOUSE.exists() and WAREHOUSE.read_bytes()

        def on_task(_, mishaps=mishaps):
            if happening := next(mishaps, None):
                happening()

        succeeded = False
        with suppress(KeyboardInterrupt), opened(options=TRUSTING, on_task=on_task) as run:
            succeeded = materialise(run, selections[action])
        assert (WAREHOUSE.read_bytes() != before) == succeeded, (number, action)
        if succeeded:
            assert_published_is_a_fresh_homes(planned)
        assert counterplay("check").returncode == (not succeeded), (number, action)
        seen[action == "everything", mishap and mishap.__name__, succeeded] += 1
    published_in_part, refused = seen[False, None, True], seen[False, None, False]
    assert min(published_in_part, refused, seen[True, "edit", True], seen[True, "interrupt", False]) > 0, seen
