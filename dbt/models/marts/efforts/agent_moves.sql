with

settings as (select * from {{ ref('stg_settings') }}),

features as (select * from {{ ref('stg_features') }}),

moves as (select * from {{ ref('stg_efforts') }})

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
