{{ config(materialized='view') }}

with

runs as (select * from {{ source('tables', 'published_runs') }}),

datasets as (
    select
        run_id,
        list(setting order by setting) as settings,
        string_agg(distinct data_origin, ', ' order by data_origin) as data_origin,
        list(data_fingerprint order by setting) as data_fingerprints
    from {{ source('tables', 'published_datasets') }}
    group by all
)

select
    runs.run_number,
    runs.run_id,
    runs.started_at,
    runs.triggered_by,
    coalesce(datasets.settings, []) as settings,
    datasets.data_origin,
    datasets.data_fingerprints,
    runs.study,
    runs.versions
from runs
left join datasets using (run_id)
order by runs.run_number
