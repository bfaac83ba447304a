"""The journal's format, as the steps that lead to it from an empty file."""

import json
import sqlite3
from pathlib import Path

from models.advisors.calls import Request
from models.redaction import without_secrets
from warehouse.connections import refuse_newer

MIGRATIONS = (
    """
    create table runs (
        run_id text primary key, started_at text not null, ended_at text, outcome text,
        triggered_by text not null, study text not null, versions text not null
    );
    create table replies (
        key text primary key, run_id text not null, received_at text not null,
        endpoint text not null, model text not null, messages text not null, parameters text not null,
        repeat integer not null, epoch integer not null,
        content text, refusal text, finish_reason text, served_model text,
        input_tokens integer, cached_tokens integer, cache_write_tokens integer,
        output_tokens integer, reasoning_tokens integer, cost_usd real, adjustments text
    );
    create table charges (
        charge integer primary key, run_id text not null, usd real not null, is_settled integer not null
    );
    create table batches (
        file_id text not null, batch_id text, run_id text not null, submitted_at text not null, outcome text,
        endpoint text not null, model text not null, requests text not null,
        adjustments text, price text, charge integer,
        primary key (endpoint, file_id)
    );
    create table dialects (subject text primary key, run_id text not null, adjustments text);
    create table check_results (
        run_id text not null, setting text, responder text,
        check_name text not null, passed integer not null, severity text not null, observed text not null,
        failing_rows text
    );
    create table snapshots (
        run_id text not null, setting text not null, data_origin text not null,
        data_fingerprint text not null,
        metrics text not null, distributions text not null, drift_checks text not null,
        primary key (run_id, setting)
    );
    """,
    """
    alter table replies add column service_tier text;
    alter table replies add column reasoning text;
    drop table dialects;
    create table servers (subject text primary key, run_id text not null, habits text not null);
    create table batch_queue (key text primary key, run_id text not null, most_tokens integer not null);
    create table questions (
        responder text not null, setting text not null, run_id text not null, keys text not null,
        primary key (responder, setting)
    );
    create table failures (responder text primary key, run_id text not null, failures text not null);
    alter table runs add column study_file text;
    alter table runs add column settings text;  -- JSON: all that the warehouse held, if the run published it
    update runs set settings = (
        select json_group_array(distinct setting) from snapshots join runs as earlier using (run_id)
        where earlier.rowid <= runs.rowid and earlier.outcome = 'published'
    );
    update replies set parameters = clean_parameters(parameters);
    update batches set requests = clean_requests(requests);
    update runs set study = clean_study(study);
    """,
    """
    alter table snapshots drop column distributions;
    alter table snapshots drop column drift_checks;  -- check_results has them too
    alter table snapshots add column figures text not null default '{}';
    alter table snapshots add column digests text not null default '{}';
    alter table snapshots add column changes text;
    """,
)
"""The format version is the number of these that a file has had. A released one is never edited."""


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    (version,) = connection.execute("pragma user_version").fetchone()
    refuse_newer(path, version, len(MIGRATIONS))
    # With a write-ahead log, readers never hold up a reply, and a commit survives a kill without a sync.
    connection.executescript("pragma journal_mode = wal; pragma synchronous = normal;")
    for function in (clean_parameters, clean_requests, clean_study):
        connection.create_function(function.__name__, 1, function)
    for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
        connection.executescript(f"begin; {script} pragma user_version = {number}; commit;")
    if 0 < version < len(MIGRATIONS):  # what was removed would otherwise stay in free pages
        connection.executescript("vacuum; pragma wal_checkpoint(truncate);")


def clean_parameters(stored: str) -> str:
    """Remove the keys that format 1 stored, if an advisor had them under `extra`."""
    return json.dumps(without_secrets(json.loads(stored)))


def clean_requests(stored: str) -> str:
    requests = [vars(Request(**fields)) for fields in json.loads(stored)]
    return json.dumps([each | {"parameters": without_secrets(each["parameters"])} for each in requests])


def clean_study(stored: str) -> str:
    study = json.loads(stored)
    for advisor in study["advisors"].values() if study else ():
        advisor["extra"] = without_secrets(advisor["extra"])
    return stored if study == json.loads(stored) else json.dumps(study)
