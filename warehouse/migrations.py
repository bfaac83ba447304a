"""All that is known of the warehouses of earlier formats. The journal has its own migrations.

Tables are copied by column name, so a format needs a migration only for what may not be NULL today.
"""

import re

from warehouse.connections import Connection, state
from warehouse.home import Home
from warehouse.journal.database import Journal
from warehouse.journal.recovery import SERVED_CALLS
from warehouse.reader import reading

TABLE = re.compile(r"\{([\w.]+)\}")
MIGRATIONS = {
    1: {
        "main.responders": """
            select *, list_position(['theory', 'published', 'llm'], responder_kind) as kind_number,
                kind_number = 3 as has_repeats, has_repeats as may_lack_agents, has_repeats as has_calls
            from (
                select setting, responder, responder_kind from source.scored_responses
                union select setting, responder, 'llm' from source.advisors
            )
        """,
        "internal.moves": """
            select efforts.*,
                least(coalesce(value, fill), case when policy_kind = 'fitted' then cap end)
                + effort * (conversion * case when units = 'raw' then 1 else deviation end) as value_after
            from source.staging.stg_efforts as efforts
            join source.settings using (setting)
            join source.decision_rules using (setting)
            join source.features using (setting, feature)
            join source.policy_scaling using (setting, feature)
            join source.agent_values using (setting, agent_id, feature)
        """,
        "main.setting_runs": """
            select distinct on (setting) * from source.published_datasets
            join source.published_runs using (run_id) order by run_number desc
        """,
        "main.decision_rules": "select *, 0.5 as qualified_from from source.decision_rules",
    },
    2: {
        "main.decision_rules": "select *, 'score ≥ ' || threshold as accepts_if from {main.decision_rules}",
        "internal.adoptions": "select *, 2 as declined_odds from {internal.adoptions}",
    },
    3: {
        "main.scored_responses": """
            select scores.*,
                score_before >= threshold - 1e-12 as is_accepted_before,
                score_after >= threshold - 1e-12 as is_accepted_after,
                qualification_after_s1 >= threshold - 1e-12 as is_qualified_s1,
                qualification_after_s2 >= coalesce(qualified_from, 0.5) - 1e-12 as is_qualified_s2
            from {main.scored_responses} as scores join {main.decision_rules} using (setting)
        """,
        "main.decision_rules": """
            select * replace (
                coalesce(qualified_from, 0.5) as qualified_from,
                coalesce(accepts_if, 'score ≥ ' || threshold) as accepts_if
            ) from {main.decision_rules}
        """,
        "internal.adoptions": """
            select * replace (coalesce(declined_odds, 2) as declined_odds) from {internal.adoptions}
        """,
        "internal.moves": """
            select moves.* replace (case when effort = 0 then value else value_after end as value_after),
                value as value_before
            from {internal.moves} as moves join source.agent_values using (setting, agent_id, feature)
        """,
        "main.least_efforts": """
            select efforts.*, coalesce(least_effort <= effort_limit, false) as is_within_reach
            from {main.least_efforts} as efforts join source.settings using (setting)
        """,
        "main.llm_calls": """
            select *, 1 as round, false as is_reading, false as is_further from {main.llm_calls}
        """,
        "internal.adopter_moves": "from {internal.population_moves}",
    },
}
"""For each format, queries that give its tables as the next has them. `{path}` is the table until then."""


def todays_rows(connection: Connection) -> dict[str, str]:
    """Give a query for each table that the file attached as `source` has, or can be given."""
    listed = "select schema_name || '.' || table_name from duckdb_tables() where database_name = 'source'"
    rows = {path: f"from source.{path}" for (path,) in connection.sql(listed).fetchall()}
    version = int(state(connection, "format_version", "source") or 0)
    for queries in (it for number, it in MIGRATIONS.items() if number >= version):
        before = dict(rows)
        for path, query in queries.items():
            if before.keys() >= set(read := TABLE.findall(query)):
                rows[path] = query
                for table in read:
                    rows[path] = rows[path].replace(f"{{{table}}}", f"({before[table]})")
    return rows


def contents_query(connection: Connection) -> str:
    """Give a query for what each setting's steps were given and, from format 2 on, for what they made."""
    given = "select setting, step || parameters || inputs as fact from internal.fingerprints"
    made = "select setting, table_name || rows from internal.digests"
    return given if state(connection, "format_version") == "1" else f"{given} union all {made}"


def adopt_questions(journal: Journal, home: Home, run_id: str | None) -> None:
    """Take from the warehouse what each advisor was last asked, which a journal of format 1 did not note."""
    if not run_id or journal.connection.execute("select 1 from questions limit 1").fetchall():
        return
    keys = "list(distinct request_key)::json as keys"
    query = f"select responder, setting, {keys} from {SERVED_CALLS} group by all"
    with reading(home) as reader:
        for row in reader.query(query).records():
            journal.insert("questions", row | {"run_id": run_id})
