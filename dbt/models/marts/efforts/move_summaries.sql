{% set sides = ['before', 'after'] %}

with

features as (select * from {{ source('tables', 'features') }}),

moves as not materialized (
    select
        agent_moves.*,
        features.is_categorical,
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

summaries as (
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
        {% for side in sides %}
            (count(value_{{ side }}) filter (where is_moved) + 1) // 2 as median_rank_{{ side }},
        {% endfor %}
        row_number() over (order by setting, responder, feature) as summary_number
    from moves
    group by setting, data_origin, responder, responder_kind, feature
),

-- Lower medians, by a sort that spills to disk. `quantile_disc` would hold every move in memory.
{% for side in sides %}
    medians_{{ side }} as (
        select
            summaries.summary_number,
            moves.value_{{ side }}
        from moves
        inner join summaries using (setting, responder, feature)
        where moves.is_moved
        qualify summaries.median_rank_{{ side }} = row_number() over (
            partition by summaries.summary_number order by moves.value_{{ side }} nulls last
        )
    ){{ ',' if not loop.last }}
{% endfor %}

select
    summaries.setting,
    summaries.data_origin,
    summaries.responder,
    summaries.responder_kind,
    summaries.feature,
    summaries.responses,
    summaries.share_moved,
    summaries.share_raised,
    coalesce(switches.value_before, medians_before.value_before) as typical_before,
    coalesce(switches.value_after, medians_after.value_after) as typical_after,
    {{ in_words('typical_before', 'features.levels') }} as text_before,
    {{ in_words('typical_after', 'features.levels') }} as text_after
from summaries
inner join features using (setting, feature)
left join switches using (setting, responder, feature)
left join medians_before using (summary_number)
left join medians_after using (summary_number)
order by summaries.summary_number
