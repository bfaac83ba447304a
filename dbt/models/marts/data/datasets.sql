with

settings as (select * from {{ ref('stg_settings') }}),

kept as (
    select
        setting,
        count(*) as rows_kept,
        count(*) - count(is_favourable) as rows_unlabelled,
        avg(is_favourable::integer) as favourable_share
    from {{ source('tables', 'records') }}
    group by all
),

dropped as (
    select
        setting,
        count(*) filter (where is_filtered) as rows_filtered,
        count(*) filter (where not is_filtered) as rows_with_gaps
    from {{ source('tables', 'omissions') }}
    group by all
)

select
    settings.setting,
    settings.data_origin,
    settings.rows_read,
    kept.rows_kept,
    coalesce(dropped.rows_filtered, 0) as rows_filtered,
    coalesce(dropped.rows_with_gaps, 0) as rows_with_gaps,
    kept.rows_unlabelled,
    kept.favourable_share
from settings
left join kept using (setting)
left join dropped using (setting)
order by settings.setting
