with

features as (select * from {{ source('tables', 'features') }}),

moves as (
    select
        agent_moves.*,
        features.is_categorical,
        features.levels,
        agent_moves.effort != 0
        and (abs(agent_moves.value_after - agent_moves.value_before) > 1e-9) is not false as is_moved
    from {{ ref('agent_moves') }} as agent_moves
    inner join features using (setting, feature)
),

-- Categories have no median, so the commonest switch stands for them.
switches as (
    select
        setting,
        responder,
        feature,
        value_before,
        value_after
    from moves
    where is_categorical and is_moved
    group by setting, responder, feature, value_before, value_after
    qualify row_number() over (
        partition by setting, responder, feature order by count(*) desc, value_before asc, value_after asc
    ) = 1
),

medians as (
    select
        setting,
        data_origin,
        responder,
        responder_kind,
        feature,
        count(*) as responses,
        {{ settled('avg(is_moved::integer)') }} as share_moved,
        {{ settled('avg((is_moved and effort > 0)::integer) filter (where not is_categorical)') }}
            as share_raised,
        quantile_disc(value_before, 0.5) filter (where is_moved) as value_before,
        quantile_disc(value_after, 0.5) filter (where is_moved) as value_after
    from moves
    group by all
)

select
    medians.setting,
    medians.data_origin,
    medians.responder,
    medians.responder_kind,
    medians.feature,
    medians.responses,
    medians.share_moved,
    medians.share_raised,
    coalesce(switches.value_before, medians.value_before) as typical_before,
    coalesce(switches.value_after, medians.value_after) as typical_after,
    {{ in_words('typical_before', 'features.levels') }} as text_before,
    {{ in_words('typical_after', 'features.levels') }} as text_after
from medians
inner join features using (setting, feature)
left join switches using (setting, responder, feature)
order by medians.setting, medians.responder, medians.feature
