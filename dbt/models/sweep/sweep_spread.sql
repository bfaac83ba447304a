select
    setting,
    data_origin,
    variant,
    responder,
    responder_kind,
    metric,
    group_name,
    feature,
    count(estimate) as cells,
    {{ settled('avg(estimate)') }} as mean,
    {{ settled('stddev_samp(estimate)') }} as deviation,
    min(estimate) as lowest,
    median(estimate) as median,
    max(estimate) as highest,
    adoption,
    attribute,
    policy,
    round
from {{ ref('sweep_results') }}
group by all
order by all
