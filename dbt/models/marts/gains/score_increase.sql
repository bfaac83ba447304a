with

settings as (select * from {{ ref('stg_settings') }}),

means as (select * from {{ ref('int_metric_means') }})

select
    means.setting,
    settings.data_origin,
    means.responder,
    means.responder_kind,
    means.agents,
    means.estimate,
    means.ci_low,
    means.ci_high,
    means.theory_estimate
from means
inner join settings using (setting)
where means.metric = 'score_increase'
order by means.setting, means.responder
