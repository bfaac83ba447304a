{% set keys = ['setting', 'responder', 'own_responder', 'responder_kind', 'other_responder', 'metric'] %}

with

settings as (select * from {{ ref('stg_settings') }}),

variety as (
    select
        setting,
        responder,
        count(distinct cluster_key) / count(*) as replies_per_agent
    from {{ ref('int_reply_clusters') }}
    group by all
),

metrics as (
    select
        by_agent.*,
        coalesce(variety.replies_per_agent, 2) as replies_per_agent
    from {{ ref('int_agent_metrics') }} as by_agent
    left join variety using (setting, responder)
),

-- A pair's interval is clustered by whichever of the two has more agents sharing a reply.
pairs as (
    select
        own.setting,
        own.agent_id,
        own.metric,
        own.responder as own_responder,
        own.responder_kind,
        other.responder as other_responder,
        other.value as other_value,
        own.value - other.value as difference,
        case
            when (other.replies_per_agent, other.responder) < (own.replies_per_agent, own.responder)
                then other.responder
            else own.responder
        end as responder
    from metrics as own
    inner join metrics as other using (setting, agent_id, metric)
    where own.responder != other.responder
),

means as (
    {{ means('pairs', keys, ['difference', 'other_value'], ref('int_reply_clusters')) }}
)

select
    means.setting,
    settings.data_origin,
    means.own_responder as responder,
    means.responder_kind,
    means.other_responder,
    means.metric,
    means.agents,
    {{ mean_with_interval('means.difference') }},
    {{ verdict('means.difference', 'settings.equivalence_margin * abs(means.other_value_mean)') }} as verdict
from means
inner join settings using (setting)
order by means.setting, means.own_responder, means.other_responder, means.metric
