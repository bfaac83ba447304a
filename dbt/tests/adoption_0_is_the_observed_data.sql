{{ config(meta={'dagster': {'ref': {'name': 'impact'}}}) }}

-- The labels come from the records here.
with

people as (
    select
        setting,
        records.is_favourable,
        {{ weight_of('records') }} as weight,
        population.is_accepted
    from {{ source('internal', 'population') }} as population
    inner join {{ source('tables', 'records') }} as records using (setting, record_number)
),

observed as (
    select
        setting,
        {{ weighted_mean('is_accepted::integer', 'weight') }} as acceptance_rate,
        case
            when count(is_favourable) = count(*)
                then {{ weighted_mean('(not is_favourable)::integer', 'weight * is_accepted::integer') }}
        end as bad_rate,
        bad_rate as bad_rate_if_none_causal,
        0::double as psi
    from people
    group by setting
),

figures as (
    select * from observed
    unpivot (value for metric in (acceptance_rate, bad_rate, bad_rate_if_none_causal, psi))
)

select
    setting,
    impact.responder,
    metric,
    impact.estimate,
    figures.value
from {{ ref('impact') }} as impact
inner join figures using (setting, metric)
where impact.adoption = 0 and (abs(impact.estimate - figures.value) < 1e-9 and impact.change = 0) is not true
