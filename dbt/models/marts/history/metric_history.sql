{{ config(materialized='view') }}

with

runs as (select * from {{ source('tables', 'published_runs') }}),

datasets as (select * from {{ source('tables', 'published_datasets') }}),

metrics as (select * from {{ source('tables', 'published_metrics') }})

select
    runs.run_number,
    runs.run_id,
    runs.started_at,
    metrics.setting,
    datasets.data_origin,
    datasets.data_fingerprint,
    metrics.responder,
    metrics.responder_kind,
    metrics.metric,
    metrics.group_name,
    metrics.agents,
    metrics.estimate,
    metrics.ci_low,
    metrics.ci_high,
    lag(metrics.estimate) over (
        partition by metrics.setting, metrics.responder, metrics.metric, metrics.group_name
        order by runs.run_number
    ) as previous_estimate
from metrics
inner join runs using (run_id)
inner join datasets using (run_id, setting)
order by runs.run_number, metrics.setting, metrics.responder, metrics.metric, metrics.group_name
