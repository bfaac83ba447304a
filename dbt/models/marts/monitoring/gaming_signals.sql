with

adoptions as (select * from {{ source('tables', 'signal_adoptions') }}),

adopters as (
    select distinct
        setting,
        adopters
    from {{ source('internal', 'adoptions') }}
),

easiest as (
    select distinct on (setting, period, signal) *
    from adoptions
    where detectable_adoption is not null
    order by setting, period, signal, detectable_adoption, responder
),

-- The shape of a step seldom tells responders apart. Of those that fit about as well,
-- the least adoption is taken.
plausible as (
    select * from adoptions
    where explaining_adoption is not null
    qualify misfit < min(misfit) over (partition by setting, period, signal) + 15
),

best_fitting as (
    select distinct on (setting, period, signal) *
    from plausible
    order by setting, period, signal, round(explaining_adoption, 6), responder
)

select
    setting,
    periods.data_origin,
    period,
    periods.is_latest,
    signal,
    signals.people,
    signals.baseline_people,
    signals.shape,
    round(signals.odds_ratio, 6) as estimate,
    round(signals.z, 6) + 0 as z,
    signals.is_alarm,
    adopters.adopters,
    verdicts.responder,
    verdicts.responder_kind,
    round(of_verdict.detectable_adoption, 6) as detectable_adoption,
    easiest.responder as easiest_responder,
    round(easiest.detectable_adoption, 6) as least_detectable_adoption,
    best_fitting.responder as explained_by,
    round(best_fitting.explaining_adoption, 6) as adoption,
    round(best_fitting.ci_low, 6) as adoption_ci_low,
    round(best_fitting.ci_high, 6) as adoption_ci_high
from {{ source('internal', 'period_signals') }} as signals
inner join {{ ref('stg_periods') }} as periods using (setting, period)
left join adopters using (setting)
left join {{ ref('verdicts') }} as verdicts using (setting)
left join adoptions as of_verdict using (setting, period, signal, responder)
left join easiest using (setting, period, signal)
left join best_fitting using (setting, period, signal)
order by all
