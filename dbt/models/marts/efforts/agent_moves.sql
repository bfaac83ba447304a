with

settings as (select * from {{ ref('stg_settings') }}),

features as (select * from {{ source('tables', 'features') }}),

agent_values as (select * from {{ source('tables', 'agent_values') }}),

-- A move starts from the capped or filled value, so one that goes nowhere is shown at the agent's own.
moves as (
    select
        stored.* exclude (value_after),
        agent_values.value as value_before,
        case when stored.effort = 0 then agent_values.value else stored.value_after end as value_after
    from {{ ref('stg_efforts') }} as stored
    inner join agent_values using (setting, agent_id, feature)
)

select
    moves.setting,
    settings.data_origin,
    moves.responder,
    moves.responder_kind,
    moves.agent_id,
    moves.repeat,
    moves.feature,
    moves.value_before,
    moves.value_after,
    moves.effort,
    {{ in_words('moves.value_before', 'features.levels') }} as text_before,
    {{ in_words('moves.value_after', 'features.levels') }} as text_after
from moves
inner join settings using (setting)
inner join features using (setting, feature)
