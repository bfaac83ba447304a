{{ config(meta={'dagster': {'ref': {'name': 'cutoff_curve'}}}) }}

select
    setting,
    adoption,
    metric,
    curve.estimate,
    impact.estimate as impact_estimate
from {{ ref('cutoff_curve') }} as curve
semi join {{ source('internal', 'adoptions') }} using (setting, adoption)
left join {{ ref('impact') }} as impact using (setting, responder, adoption, metric)
where
    curve.is_today
    and coalesce(abs(curve.estimate - impact.estimate), 1)
    > case when {{ is_money() }} then 1e-3 + 1e-9 * abs(impact.estimate) else 1e-8 end
