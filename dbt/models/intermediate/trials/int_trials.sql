with

responders as (select * from {{ source('internal', 'population_responders') }}),

policies as (
    select
        setting,
        responders.responder,
        '' as remedy,
        0 as round,
        adoptions.adoption
    from responders
    inner join {{ source('internal', 'adoptions') }} as adoptions using (setting)

    union all

    select
        setting,
        responder,
        remedy,
        round,
        adoption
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
    row_number() over (order by setting, responder, remedy, round, adoption, replicate)::integer
        as trial_number
from replicated
