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
    {% set keys = ['setting', 'responder', 'responder_kind', 'theory'] %}
    {{ means('by_agent', keys, ['distance'], ref('int_reply_clusters')) }}
)

select
    means.setting,
    settings.data_origin,
    means.responder,
    means.responder_kind,
    means.theory,
    means.agents,
    {{ mean_with_interval('means.distance') }},
    estimate = min(estimate) over (partition by means.setting, means.responder) as is_best
from means
inner join settings using (setting)
order by means.setting, means.responder, estimate, means.theory
