with

features as (select * from {{ ref('stg_features') }}),

moves as not materialized (
    select
        agent_moves.*,
        features.is_categorical,
        agent_moves.effort != 0
        and (abs(agent_moves.value_after - agent_moves.value_before) > 1e-9) is not false as is_moved
    from {{ with_weights(ref('agent_moves')) }} as agent_moves
    inner join features using (setting, feature)
),

summaries as (
    select
        setting,
        data_origin,
        responder,
        responder_kind,
        feature,
        count(*) as responses,
        {{ settled(weighted_mean('is_moved::integer', 'weight')) }} as share_moved,
        {{ settled(
            weighted_mean('(is_moved and effort > 0)::integer', 'weight * (not is_categorical)::integer')
        ) }} as share_raised,
        row_number() over (order by setting, responder, feature) as summary_number
    from moves
    group by setting, data_origin, responder, responder_kind, feature
),

made as not materialized (
    select
        summaries.summary_number,
        moves.weight,
        moves.is_categorical,
        moves.value_before,
        moves.value_after
    from moves
    inner join summaries using (setting, responder, feature)
    where moves.is_moved
),

typical as (
    {{ typical_move('made', ['summary_number']) }}
)

select
    summaries.setting,
    summaries.data_origin,
    summaries.responder,
    summaries.responder_kind,
    summaries.feature,
    summaries.responses,
    summaries.share_moved,
    summaries.share_raised,
    typical.typical_before,
    typical.typical_after,
    {{ in_words('typical.typical_before', 'features.levels') }} as text_before,
    {{ in_words('typical.typical_after', 'features.levels') }} as text_after
from summaries
inner join features using (setting, feature)
left join typical using (summary_number)
order by summaries.summary_number
