with

settings as (select * from {{ ref('stg_settings') }}),

efforts as (
    {{ means_beside_theory(ref('int_agent_efforts'), 'feature', 'effort') }}
)

select
    efforts.setting,
    settings.data_origin,
    efforts.responder,
    efforts.responder_kind,
    efforts.feature,
    efforts.agents,
    efforts.estimate as mean_effort,
    efforts.deviation as sd_effort,
    efforts.ci_low,
    efforts.ci_high,
    efforts.theory_estimate as theory_mean_effort
from efforts
inner join settings using (setting)
order by efforts.setting, efforts.responder, efforts.feature
