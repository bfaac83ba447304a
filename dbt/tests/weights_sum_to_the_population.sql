{{ config(meta={'dagster': {'ref': {'name': 'adverse_impact'}}}) }}

with

sizes as (
    select
        setting,
        sum({{ weight_of() }}) as size
    from {{ source('internal', 'population') }}
    group by setting
),

weights as (
    select distinct
        setting,
        responder,
        adoption,
        remedy as part,
        people
    from {{ ref('int_trial_pairs') }}

    union all

    select
        setting,
        responder,
        adoption,
        attribute as part,
        sum(stands_for) as people
    from {{ ref('adverse_impact') }}
    group by all
)

select weights.* from weights
inner join sizes using (setting)
where abs(weights.people - sizes.size) > 1e-4 + 1e-9 * sizes.size
