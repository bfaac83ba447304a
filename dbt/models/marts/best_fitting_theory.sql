with

settings as (select * from {{ ref('stg_settings') }}),

by_response as (
    select
        own.setting,
        own.responder,
        own.responder_kind,
        theory.responder as theory,
        own.agent_id,
        own.repeat,
        sqrt(sum((own.effort - theory.effort) ** 2)) as distance
    from {{ ref('stg_efforts') }} as own
    inner join {{ ref('stg_efforts') }} as theory using (setting, agent_id, feature)
    where own.responder_kind != 'theory' and theory.responder_kind = 'theory'
    group by all
),

by_agent as (
    select
        * exclude (repeat, distance),
        avg(distance) as distance
    from by_response
    group by all
),

means as (
    select
        by_agent.setting,
        settings.data_origin,
        by_agent.responder,
        by_agent.responder_kind,
        by_agent.theory,
        count(*) as agents,
        {{ mean_with_interval('by_agent.distance') }}
    from by_agent
    inner join settings using (setting)
    group by all
)

select
    *,
    estimate = min(estimate) over (partition by setting, responder) as is_best
from means
order by setting, responder, estimate, theory
