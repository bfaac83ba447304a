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
)

select
    vectors.setting,
    settings.data_origin,
    vectors.responder,
    vectors.responder_kind,
    count(*) as agents,
    count(distinct vectors.efforts) as distinct_efforts,
    count(distinct vectors.efforts) / count(*) as distinct_share,
    {{ mean_with_interval('vectors.distance', 'spread') }}
from vectors
inner join settings using (setting)
group by all
order by vectors.setting, vectors.responder
