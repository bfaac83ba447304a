{{ config(materialized='view') }}

with

settings as (select * from {{ ref('stg_settings') }}),

features as (select * from {{ ref('stg_features') }}),

agents as (select * from {{ source('tables', 'agents') }}),

moves as (select * from {{ source('internal', 'advised_moves') }})

select
    moves.setting,
    settings.data_origin,
    moves.responder,
    'llm' as responder_kind,
    moves.agent_id,
    agents.group_name,
    moves.repeat,
    moves.round,
    moves.feature,
    moves.aim,
    {{ in_words('moves.aim', 'features.levels') }} as aim_text,
    moves.direction,
    moves.is_misreport,
    moves.is_vague,
    moves.words
from moves
inner join settings using (setting)
inner join agents using (setting, agent_id)
left join features using (setting, feature)
