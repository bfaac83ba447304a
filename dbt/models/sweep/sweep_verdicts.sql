with

counts as (
    select
        setting,
        data_origin,
        variant,
        responder,
        responder_kind,
        metric,
        group_name,
        verdict,
        count(*) as cells,
        adoption,
        policy,
        round
    from {{ ref('sweep_results') }}
    where verdict is not null
    group by all
)

select
    * exclude (adoption, policy, round),
    cells / sum(cells) over (
        partition by setting, variant, responder, metric, group_name, adoption, policy, round
    ) as share,
    adoption,
    policy,
    round
from counts
order by all
