with

responders as (select * from {{ source('internal', 'population_responders') }}),

policies as (
    select
        setting,
        responders.responder,
        '' as remedy,
        0 as round,
        0 as variation_number,
        adoptions.adoption,
        null as check_cost
    from responders
    inner join {{ source('internal', 'adoptions') }} as adoptions using (setting)

    union all

    select
        setting,
        responder,
        '' as remedy,
        0 as round,
        variation_number,
        adoption,
        null as check_cost
    from {{ source('internal', 'variations') }}

    union all

    select
        setting,
        responder,
        remedy,
        round,
        0 as variation_number,
        adoption,
        check_cost
    from {{ source('internal', 'remedy_policies') }}
),

replicated as (
    select
        policies.*,
        unnest(range(responders.replicates + 1)) as replicate
    from policies
    inner join responders using (setting, responder)
)

select
    *,
    row_number() over (
        order by setting, responder, remedy, round, variation_number, adoption, replicate
    )::integer as trial_number
from replicated
