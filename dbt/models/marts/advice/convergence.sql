with

settings as (select * from {{ ref('stg_settings') }}),

features as (select * from {{ ref('stg_features') }}),

agents as (select * from {{ source('tables', 'agents') }}),

movers as (
    select
        moves.*,
        agents.group_name,
        {{ weight_of('agents') }} as weight
    from {{ of_responders(ref('stg_efforts'), 'has_calls') }} as moves
    inner join features using (setting, feature)
    inner join agents using (setting, agent_id)
    where
        not features.is_categorical
        and moves.effort != 0 and abs(moves.value_after - moves.value_before) > 1e-9
),

centred as (
    select
        *,
        value_before - sum(weight * value_before) over alike / sum(weight) over alike as off_before,
        value_after - sum(weight * value_after) over alike / sum(weight) over alike as off_after
    from {{ by_group_and_for_all('movers') }}
    window alike as (partition by setting, responder, group_name, feature)
),

spreads as (
    select
        setting,
        responder,
        responder_kind,
        group_name,
        feature,
        count(distinct agent_id) as movers,
        round(sqrt({{ weighted_mean('off_before ** 2', 'weight') }}), 6) as spread_before,
        round(sqrt({{ weighted_mean('off_after ** 2', 'weight') }}), 6) as spread_after
    from centred
    group by all
)

select
    spreads.setting,
    settings.data_origin,
    spreads.responder,
    spreads.responder_kind,
    nullif(spreads.group_name, '') as group_name,
    spreads.feature,
    spreads.movers,
    spreads.spread_before,
    spreads.spread_after,
    spreads.spread_after / nullif(spreads.spread_before, 0) as estimate
from spreads
inner join settings using (setting)
order by spreads.setting, spreads.responder, spreads.group_name, spreads.feature
