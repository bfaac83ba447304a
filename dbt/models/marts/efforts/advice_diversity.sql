with

settings as (select * from {{ ref('stg_settings') }}),

efforts as (
    select
        *,
        effort - avg(effort) over (partition by setting, responder, feature) as from_mean
    from {{ ref('int_agent_efforts') }}
),

vectors as (
    select
        setting,
        responder,
        responder_kind,
        agent_id,
        {{ vector_key('feature', 'effort') }} as efforts,
        sqrt(sum(from_mean ** 2)) as distance
    from efforts
    group by all
),

variety as (
    select
        setting,
        responder,
        count(distinct efforts) as distinct_efforts
    from vectors
    group by all
),

means as (
    {% set keys = ['setting', 'responder', 'responder_kind'] %}
    {{ means('vectors', keys, ['distance'], ref('int_reply_clusters')) }}
)

select
    means.setting,
    settings.data_origin,
    means.responder,
    means.responder_kind,
    means.agents,
    variety.distinct_efforts,
    variety.distinct_efforts / means.agents as distinct_share,
    {{ mean_with_interval('means.distance', 'spread') }}
from means
inner join settings using (setting)
inner join variety using (setting, responder)
order by means.setting, means.responder
