with

settings as (select * from {{ ref('stg_settings') }}),

-- Reading the efforts twice is quicker than keeping them, or than a window over them.
efforts as not materialized (select * from {{ ref('int_agent_efforts') }}),

centres as (
    select
        setting,
        responder,
        feature,
        {{ weighted_mean('effort', 'weight') }} as centre
    from {{ with_weights('efforts') }}
    group by all
),

vectors as (
    select
        setting,
        responder,
        efforts.responder_kind,
        efforts.agent_id,
        {{ vector_key('feature', 'efforts.effort') }} as efforts,
        sqrt(sum((efforts.effort - centres.centre) ** 2)) as distance
    from efforts
    inner join centres using (setting, responder, feature)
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
