"""What a refresh changed for a setting: its figures before and after, and whether by data, study or code."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from dagster_project.pipeline.run import Run
from models.digests import digest
from models.errors import listing
from warehouse import tables as t
from warehouse.journal.history import HEADLINE_METRICS, Snapshot
from warehouse.report.wording import series

MOST_INPUTS = 20
FIGURES = f"""
select figure, value from (
    select unnest(['accepted today', 'accepted if people respond']),
        unnest([acceptance_rate_today, acceptance_rate])
    from verdicts where setting = $1
    union all
    select unnest(['bad rate today', 'bad rate if people respond']), unnest([bad_rate_today, bad_rate])
    from verdicts where setting = $1
    union all
    select unnest(['rows', 'share of favourable labels']), unnest([count(*), avg(is_favourable::integer)])
    from records where setting = $1
    union all
    select unnest(['periods', 'applications in periods']), unnest([count(*), sum(applications)])
    from period_spans where setting = $1 and period != 'baseline' having count(*) > 0
    union all (
        select 'median ' || feature, median(value)
        from record_values join features using (setting, feature)
        where setting = $1 and is_in_model and levels is null
        group by feature, role order by role != 'modifiable', feature limit {MOST_INPUTS}
    )
) as figures (figure, value)
where value is not null
"""
NO_RESULT_DEPENDS_ON = ("schedule", "sweep", "total_budget")


@dataclass(frozen=True)
class Refresh:
    before: Snapshot | None
    after: Snapshot

    @property
    def comparison(self) -> list[tuple[str, float | None, float]]:
        """Each figure's name, with its value before and after."""
        before = self.before.figures if self.before else {}
        return [(name, before.get(name), value) for name, value in self.after.figures.items()]


def record_refresh(run: Run, name: str) -> Refresh:
    """Keep a setting's figures for the history, with what has changed since it was last published."""
    store, history = run.store, run.record.history
    tables = store.read([t.SETTINGS, t.SOURCES, t.PERIOD_SOURCES], name)
    files = [*tables[t.SOURCES.name]["sha256"]]
    files += set(tables[t.PERIOD_SOURCES.name]["sha256"]) - set(files)
    replies = store.query(
        "select distinct request_key from llm_calls where setting = ? and status = 'valid'", name
    )
    model = run.plan.models.get(name)
    after = Snapshot(
        data_origin=tables[t.SETTINGS.name]["data_origin"].item(),
        data_fingerprint=digest(sorted(files)),
        metrics=store.query(HEADLINE_METRICS, name).to_dicts(),
        figures=dict(store.query(FIGURES, name).rows()),
        digests={
            "model": digest(model and model.file_digests),
            "advice": digest(sorted(replies.to_series())),
        },
    )
    if before := history.last_snapshot(name) if name in history.published_settings() else None:
        causes = [*_causes(name, before, after, *map(history.run, (before.run_id, run.journal.run_id)))]
        after = replace(after, changes=series(causes) or "nothing")
    history.record_snapshot(name, after)
    return Refresh(before, after)


def _causes(name: str, before: Snapshot, after: Snapshot, *runs: dict[str, Any]) -> Iterator[str]:
    if before.data_fingerprint != after.data_fingerprint:
        yield "the data"
    old, new = (dict(_keys_of(name, json.loads(it["study"]))) for it in runs)
    if keys := sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key)):
        yield f"the study ({listing(keys, limit=3)})"
    yield from (f"the {what}" for what, it in before.digests.items() if after.digests[what] != it)
    if runs[0]["versions"] != runs[1]["versions"]:
        yield "the code"


def _keys_of(name: str, study: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the study's keys that bear on one setting, by their dotted names."""
    shared = {key: it for key, it in study.items() if key not in ("settings", *NO_RESULT_DEPENDS_ON)}
    return _flattened(shared | study["settings"][name])


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from (
            _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
        )
