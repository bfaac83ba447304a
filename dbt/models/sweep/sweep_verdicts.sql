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
        count(*) as cells
    from {{ ref('sweep_results') }}
    where verdict is not null
    group by all
)

select
    *,
    cells / sum(cells) over (partition by setting, variant, responder, metric, group_name) as share
from counts
order by all
