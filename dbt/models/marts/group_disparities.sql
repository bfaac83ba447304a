with

settings as (select * from {{ ref('stg_settings') }}),

known_groups as (select * from {{ ref('stg_groups') }}),

means as (
    select
        setting,
        responder,
        responder_kind,
        metric,
        group_name,
        count(*) as agents,
        avg(value) as mean,
        var_samp(value) / count(*) as squared_error
    from {{ ref('int_agent_metrics') }}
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
        own.mean - other.mean as estimate,
        sqrt(own.squared_error + other.squared_error) as standard_error,
        pow(own.squared_error + other.squared_error, 2) / nullif(
            pow(own.squared_error, 2) / (own.agents - 1) + pow(other.squared_error, 2) / (other.agents - 1), 0
        ) as degrees
    from pairs
    left join means as own using (setting, responder, metric, group_name)
    left join reference_means as other using (setting, responder, metric, reference_group)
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
