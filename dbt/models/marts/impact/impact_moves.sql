with

features as (select * from {{ ref('stg_features') }}),

population as (
    select
        setting,
        record_number,
        {{ person_of() }} as person,
        {{ weight_of() }} as weight
    from {{ source('internal', 'population') }}
),

moves as (
    select
        adopter_moves.*,
        population.person,
        population.weight,
        features.is_categorical
    from {{ source('internal', 'adopter_moves') }} as adopter_moves
    inner join population using (setting, record_number)
    inner join features using (setting, feature)
),

adopters as (
    select
        setting,
        responses.responder,
        count(distinct population.person) as people,
        sum(population.weight) as weight
    from {{ source('internal', 'population_responses') }} as responses
    inner join population using (setting, record_number)
    where responses.replicate = 0
    group by all
),

totals as (
    select
        setting,
        responder,
        feature,
        count(distinct person) as movers,
        sum(weight) as moved_weight,
        {{ effort_cost('sum(weight * effort ** 2)') }} as total_cost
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
    {{ settled('totals.moved_weight / adopters.weight') }} as share_moved,
    {{ steady('totals.total_cost / adopters.weight') }} as effort_cost,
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
