with

settings as (select * from {{ ref('stg_settings') }}),

responders as (select * from {{ source('tables', 'responders') }}),

advisors as (select * from {{ source('tables', 'advisors') }}),

printed as (select * from {{ source('tables', 'published_results') }}),

counterparts as (
    select distinct
        setting,
        published_responder,
        replace(published_responder, 'gpt', 'published:gpt') as responder,
        case published_responder when 'theory' then 'theory' else 'published' end as responder_kind
    from printed

    union all

    select
        advisors.setting,
        advisors.compare_to as published_responder,
        advisors.responder,
        responders.responder_kind
    from advisors
    inner join responders using (setting, responder)
),

ours as (
    select * from {{ ref('int_metric_means') }}

    union all by name

    select * from {{ ref('effort_alignment') }}
    unpivot (estimate for metric in (effort_variance, l2_distance))

    union all by name

    -- The paper has two groups. With more, no one disparity is its counterpart.
    select * replace (metric || '_disparity' as metric) from {{ ref('group_disparities') }}
    qualify count(*) over (partition by setting, responder, metric) = 1
)

select
    printed.setting,
    settings.data_origin,
    counterparts.responder,
    counterparts.responder_kind,
    printed.published_responder,
    printed.metric,
    printed.published,
    ours.estimate as measured,
    {{ settled('ours.estimate - printed.published') }} as difference,
    ours.ci_low,
    ours.ci_high,
    counterparts.responder_kind != 'published' or not ends_with(printed.metric, '_disparity') as is_comparable
from printed
inner join settings using (setting)
inner join counterparts using (setting, published_responder)
left join ours using (setting, responder, metric)
order by printed.setting, printed.metric, counterparts.responder
