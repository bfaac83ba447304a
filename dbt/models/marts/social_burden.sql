with

settings as (select * from {{ ref('stg_settings') }}),

known_groups as (select * from {{ ref('stg_groups') }}),

costs as (
    select
        least_efforts.setting,
        least_efforts.record_number,
        records.group_name,
        least_efforts.least_effort ** 2 / 2 as least_cost
    from {{ source('tables', 'least_efforts') }} as least_efforts
    inner join {{ source('tables', 'records') }} as records using (setting, record_number)
    where least_efforts.is_deserving
)

select
    known_groups.setting,
    settings.data_origin,
    known_groups.group_name,
    count(costs.record_number) as people,
    count(costs.record_number) - count(costs.least_cost) as unreachable,
    {{ mean_with_interval('costs.least_cost') }}
from known_groups
inner join settings using (setting)
left join costs using (setting, group_name)
group by all
order by known_groups.setting, known_groups.group_name
