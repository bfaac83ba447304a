{{ config(materialized='view') }}

with

moves as (select * from {{ source('internal', 'adopter_moves') }}),

responses as (
    select * from {{ source('internal', 'population_responses') }}
    where replicate = 0
)

select
    setting,
    responders.data_origin,
    responder,
    responders.responder_kind,
    records.record_id as agent_id,
    feature,
    moves.value_before,
    moves.value_after,
    moves.effort,
    {{ in_words('moves.value_before', 'features.levels') }} as text_before,
    {{ in_words('moves.value_after', 'features.levels') }} as text_after,
    population.is_accepted as is_accepted_before,
    responses.is_accepted_after
from moves
inner join responses using (setting, responder, record_number)
inner join {{ source('internal', 'population') }} as population using (setting, record_number)
inner join {{ source('tables', 'records') }} as records using (setting, record_number)
inner join {{ ref('stg_features') }} as features using (setting, feature)
inner join {{ ref('int_population_responders') }} as responders using (setting, responder)
