with

settings as (select * from {{ ref('stg_settings') }}),

known_groups as (select * from {{ ref('stg_groups') }}),

costs as (
    select
        least_efforts.setting,
        '' as responder,
        least_efforts.record_number as agent_id,
        records.group_name,
        {{ effort_cost('least_efforts.least_effort ** 2') }} as least_cost
    from {{ source('tables', 'least_efforts') }} as least_efforts
    inner join {{ source('tables', 'records') }} as records using (setting, record_number)
    where least_efforts.is_deserving
),

clusters as (
    select
        setting,
        '' as responder,
        record_number as agent_id,
        sample_weight,
        {{ person_of() }} as cluster_key
    from {{ source('tables', 'records') }}
    where sample_weight is not null or person_identity is not null
),

means as (
    {{ means('costs', ['setting', 'group_name'], ['least_cost'], 'clusters') }}
)

select
    known_groups.setting,
    settings.data_origin,
    known_groups.group_name,
    coalesce(means.agents, 0) as people,
    coalesce(means.agents - means.least_cost_count, 0) as unreachable,
    {{ mean_with_interval('means.least_cost') }}
from known_groups
inner join settings using (setting)
left join means using (setting, group_name)
order by known_groups.setting, known_groups.group_name
