{{ config(materialized='view') }}

with

settings as (select * from {{ ref('stg_settings') }}),

features as (select * from {{ source('tables', 'features') }}),

agents as (select * from {{ source('tables', 'agents') }}),

agent_values as (select * from {{ source('tables', 'agent_values') }})

select
    agent_values.setting,
    settings.data_origin,
    agents.agent_number,
    agent_values.agent_id,
    agent_values.feature,
    case
        when features.role = 'group' then agents.group_value
        when features.levels is not null then features.levels[agent_values.value::integer + 1]
        else regexp_replace(agent_values.value::varchar, '\.0$', '')
    end as value
from agent_values
inner join settings using (setting)
inner join features using (setting, feature)
inner join agents using (setting, agent_id)
where features.is_in_prompt
