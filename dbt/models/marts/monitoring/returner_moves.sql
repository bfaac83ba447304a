{{ config(materialized='view') }}

select
    setting,
    periods.data_origin,
    period,
    moves.record_id,
    moves.previous_id,
    moves.is_admitted,
    feature,
    moves.value_before,
    moves.value_after,
    {{ in_words('moves.value_before', 'features.levels') }} as text_before,
    {{ in_words('moves.value_after', 'features.levels') }} as text_after
from {{ source('internal', 'observed_moves') }} as moves
inner join {{ ref('stg_periods') }} as periods using (setting, period)
inner join {{ ref('stg_features') }} as features using (setting, feature)
