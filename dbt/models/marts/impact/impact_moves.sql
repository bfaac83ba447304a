with

features as (select * from {{ source('tables', 'features') }}),

moves as (
    select
        adopter_moves.*,
        features.is_categorical
    from {{ source('internal', 'adopter_moves') }} as adopter_moves
    inner join features using (setting, feature)
),

adopters as (
    select
        setting,
        responder,
        count(*) as people
    from {{ source('internal', 'population_responses') }}
    where replicate = 0
    group by setting, responder
),

totals as (
    select
        setting,
        responder,
        feature,
        count(*) as movers,
        {{ effort_cost('sum(effort ** 2)') }} as total_cost
    from moves
    group by setting, responder, feature
),

typical as (
    {{ typical_move('moves', ['setting', 'responder', 'feature']) }}
)

select
    setting,
    responders.data_origin,
    responder,
    responders.responder_kind,
    feature,
    adopters.people,
    totals.movers,
    totals.movers / adopters.people as share_moved,
    {{ steady('totals.total_cost / adopters.people') }} as effort_cost,
    typical.typical_before,
    typical.typical_after,
    {{ in_words('typical.typical_before', 'features.levels') }} as text_before,
    {{ in_words('typical.typical_after', 'features.levels') }} as text_after
from totals
inner join typical using (setting, responder, feature)
inner join adopters using (setting, responder)
inner join features using (setting, feature)
inner join {{ ref('int_population_responders') }} as responders using (setting, responder)
order by all
