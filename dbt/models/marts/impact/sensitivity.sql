-- The formulas read best without their tables' names. -- noqa: disable=RF02
with

verdicts as (
    select
        setting,
        data_origin,
        responder,
        responder_kind,
        adoption as verdict_adoption,
        people,
        unlabelled_share
    from {{ ref('int_verdict_cases') }}
    where is_main
),

pairs as (
    select
        verdicts.*,
        pairs.* exclude (setting, responder, people),
        variations.assumption as varied,
        variations.variation
    from {{ ref('int_trial_pairs') }} as pairs
    inner join verdicts using (setting, responder)
    left join {{ source('internal', 'variations') }} as variations
        using (setting, responder, variation_number)
    where pairs.remedy = '' and pairs.adoption > 0
),

levers as (
    select
        setting,
        bool_or(is_causal) as has_causal
    from {{ source('tables', 'features') }}
    group by setting
),

cases as (
    select
        pairs.* exclude (variation),
        case
            when metric = 'bad_rate' and adoption = verdict_adoption then coalesce(varied, 'none')
            when metric = 'bad_rate' then 'adoption'
            when varied is not null or adoption != verdict_adoption then null
            when metric = 'bad_rate_if_none_causal' and has_causal then 'causality'
            when starts_with(metric, 'bad_rate_if_declined') and unlabelled_share > 0 then 'declined_odds'
        end as assumption,
        case metric
            when 'bad_rate_if_none_causal' then 'none'
            when 'bad_rate_if_declined_worse' then 'worse'
            when 'bad_rate_if_declined_better' then 'better'
            else variation
        end as varied_to,
        {{ tenth_of('other_estimate') }} as tenth,
        {{ finding('ci_low', 'ci_high', 'tenth') }} as verdict
    from pairs
    inner join levers using (setting)
)

select
    setting,
    data_origin,
    responder,
    responder_kind,
    assumption,
    varied_to as variation,
    adoption,
    other_estimate as bad_rate_today,
    difference as change,
    ci_low,
    ci_high,
    verdict,
    case when verdict = 'harm' then difference < tenth end as is_small_harm,
    verdict != max(verdict) filter (where assumption = 'none') over (partition by setting)
        as overturns_verdict,
    people
from cases
where assumption is not null
order by setting, assumption != 'none', assumption, adoption, variation
