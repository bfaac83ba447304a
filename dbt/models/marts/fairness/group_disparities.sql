{% set keys = ['setting', 'responder', 'responder_kind', 'metric', 'group_name'] %}

with

settings as (select * from {{ ref('stg_settings') }}),

known_groups as (select * from {{ ref('stg_groups') }}),

means as (
    {{ means(ref('int_agent_metrics'), keys, ['value'], ref('int_reply_clusters')) }}
),

terms as (
    {{ cluster_terms(ref('int_agent_metrics'), keys, ['value'], ref('int_reply_clusters')) }}
),

-- An advisor that does not see the group gives one reply to members of both, so their means err together.
covariances as (
    select
        own.setting,
        own.responder,
        own.metric,
        own.group_name,
        other.group_name as reference_group,
        sum(own.value_term * other.value_term) as covariance
    from terms as own
    inner join terms as other using (setting, responder, metric, cluster_key)
    group by all
),

measured as (
    select distinct
        setting,
        responder,
        responder_kind,
        metric
    from means
),

-- A group that a responder has no agents in still gets its row, with NULL figures.
pairs as (
    select
        measured.*,
        settings.data_origin,
        known_groups.group_name,
        settings.reference_group
    from measured
    inner join settings using (setting)
    inner join known_groups using (setting)
    where known_groups.group_name != settings.reference_group
),

reference_means as (
    select * rename (group_name as reference_group) from means
),

welch as (
    select
        pairs.*,
        coalesce(own.agents, 0) as agents,
        coalesce(other.agents, 0) as reference_agents,
        own.value_mean - other.value_mean as estimate,
        own.value_error ** 2 + other.value_error ** 2 as variance,
        sqrt(abs(variance - 2 * coalesce(covariances.covariance, 0))) as standard_error,
        variance ** 2 / nullif(
            own.value_error ** 4 / own.value_degrees + other.value_error ** 4 / other.value_degrees, 0
        ) as degrees
    from pairs
    left join means as own using (setting, responder, metric, group_name)
    left join reference_means as other using (setting, responder, metric, reference_group)
    left join covariances using (setting, responder, metric, group_name, reference_group)
),

-- Where nothing varies the degrees of freedom are undefined, and the interval is a point.
margins as (
    select
        *,
        standard_error * {{ t_quantile('degrees') }} as margin
    from welch
)

select
    setting,
    data_origin,
    responder,
    responder_kind,
    metric,
    group_name,
    reference_group,
    agents,
    reference_agents,
    {{ settled('estimate') }} as estimate,
    {{ settled('estimate - margin') }} as ci_low,
    {{ settled('estimate + margin') }} as ci_high
from margins
order by setting, responder, metric, group_name
