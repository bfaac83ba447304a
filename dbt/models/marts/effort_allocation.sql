with

settings as (select * from {{ ref('stg_settings') }}),

by_agent as (
    select
        setting,
        responder,
        responder_kind,
        agent_id,
        feature,
        avg(effort) as effort
    from {{ ref('stg_efforts') }}
    group by all
),

theory as (
    select * from by_agent
    where responder = 'theory'
),

means as (
    select
        by_agent.setting,
        by_agent.responder,
        by_agent.responder_kind,
        by_agent.feature,
        count(*) as agents,
        avg(by_agent.effort) as mean_effort,
        stddev_samp(by_agent.effort) as sd_effort,
        avg(theory.effort) as theory_mean_effort
    from by_agent
    left join theory using (setting, agent_id, feature)
    group by all
),

margins as (
    select
        *,
        {{ margin_of_mean('sd_effort', 'agents') }} as margin
    from means
)

select
    margins.setting,
    settings.data_origin,
    margins.responder,
    margins.responder_kind,
    margins.feature,
    margins.agents,
    {{ settled('margins.mean_effort') }} as mean_effort,
    {{ settled('margins.sd_effort') }} as sd_effort,
    {{ settled('margins.mean_effort - margins.margin') }} as ci_low,
    {{ settled('margins.mean_effort + margins.margin') }} as ci_high,
    {{ settled('margins.theory_mean_effort') }} as theory_mean_effort
from margins
inner join settings using (setting)
order by margins.setting, margins.responder, margins.feature
