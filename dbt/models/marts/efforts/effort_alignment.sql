select
    setting,
    data_origin,
    responder,
    responder_kind,
    {{ settled('var_pop(abs(mean_effort))') }} as effort_variance,
    {{ settled('sqrt(sum(pow(mean_effort - theory_mean_effort, 2)))') }} as l2_distance
from {{ ref('effort_allocation') }}
group by all
order by setting, responder
