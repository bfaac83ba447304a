{# With thousands of applications nearly every change is clear, so a shift must have some size too. #}
{% set least_shift = {'outcome': 0.1, 'input': 0.2} %}

with

levels as (select * from {{ source('internal', 'period_levels') }}),

pairs as (
    select
        own.setting,
        own.period,
        own.metric,
        own.feature,
        own.category,
        own.people,
        -- A category that is new had a share of 0, among the same people as the others.
        max(base.people) over (partition by own.setting, own.period, own.metric, own.feature)
            as baseline_people,
        own.level as estimate,
        coalesce(base.level, case when own.metric = 'share' then 0 end) as baseline,
        own.level - baseline as difference,
        sqrt(own.standard_error ** 2 + coalesce(base.standard_error, 0) ** 2) as standard_error,
        difference / nullif(greatest(own.spread, base.spread), 0) as standardised_change,
        -- The first outcomes to come in are not like the rest, so a bad rate is judged once most are known.
        own.metric != 'bad_rate' or coalesce(
            max(own.level / base.level) filter (where own.metric = 'labelled_share') over alike >= 0.8, false
        ) as is_mature
    from levels as own
    left join levels as base
        on
            own.setting = base.setting and base.period = 'baseline' and own.metric = base.metric
            and (own.feature, own.category) is not distinct from (base.feature, base.category)
    window alike as (partition by own.setting, own.period)
),

figures as (
    select
        *,
        metric in ('acceptance_rate', 'bad_rate', 'median', 'mean', 'share', 'gap_share', 'left_out_share')
        and is_mature and least(people, baseline_people) >= 30 and abs(difference) > 2.58 * standard_error
        -- Where everyone has one value, and then another, there is no spread to measure the change by.
        and coalesce(
            abs(standardised_change)
            >= case when feature is null then {{ least_shift.outcome }} else {{ least_shift.input }} end,
            true
        ) as is_shifted
    from pairs
    where metric not in ('gap_share', 'left_out_share') or estimate + baseline > 0

    union all by name

    select
        pairs.setting,
        pairs.period,
        pairs.people,
        pairs.baseline_people,
        'psi' as metric,
        stability.psi as estimate,
        0 as baseline,
        stability.psi as difference
    from pairs
    inner join {{ ref('int_period_psi') }} as stability using (setting, period)
    where pairs.metric = 'acceptance_rate'
)

select
    setting,
    periods.data_origin,
    period,
    periods.is_latest,
    figures.metric,
    figures.feature,
    figures.category,
    figures.people,
    figures.baseline_people,
    {{ steady('figures.estimate') }} as estimate,
    {{ steady('figures.baseline') }} as baseline,
    {{ steady('figures.difference') }} as change,
    {{ steady('figures.difference - ' ~ trial_margin('figures.standard_error ** 2')) }} as ci_low,
    {{ steady('figures.difference + ' ~ trial_margin('figures.standard_error ** 2')) }} as ci_high,
    {{ steady('figures.standardised_change') }} as standardised_change,
    coalesce(figures.is_mature, true) as is_mature,
    coalesce(figures.is_shifted, false) as is_shifted,
    {{ steady("figures.baseline + case figures.metric
        when 'acceptance_rate' then verdicts.acceptance_rate - verdicts.acceptance_rate_today
        when 'bad_rate' then verdicts.bad_rate - verdicts.bad_rate_today
    end") }} as predicted
from figures
inner join {{ ref('stg_periods') }} as periods using (setting, period)
left join {{ ref('verdicts') }} as verdicts using (setting)
order by all
