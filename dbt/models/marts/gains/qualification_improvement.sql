with

settings as (select * from {{ ref('stg_settings') }}),

means as (select * from {{ ref('int_metric_means') }})

select
    means.setting,
    settings.data_origin,
    means.responder,
    means.responder_kind,
    right(means.metric, 2) as scenario,
    means.agents,
    means.estimate,
    means.ci_low,
    means.ci_high,
    means.theory_estimate
from means
inner join settings using (setting)
where starts_with(means.metric, 'qualification_improvement_')
order by means.setting, means.responder, scenario
