with

cases as (select * from {{ ref('int_verdict_cases') }}),

recommendations as (select * from {{ ref('int_recommendations') }}),

main as (select * from cases where is_main),  -- noqa: LT14

deciding as (
    select
        *,
        max(people_needed) over (partition by setting) as most_people_needed
    from cases
    qualify row_number() over (
        partition by setting
        order by
            list_position(['harm', 'harm_under_assumptions', 'cannot_tell', 'no_clear_harm'], verdict) asc,
            case verdict when 'harm_under_assumptions' then change else ci_high - tenth end desc nulls first,
            is_main desc, metric asc, responder asc
    ) = 1
),

acceptance as (select * from {{ ref('impact') }} where metric = 'acceptance_rate'),  -- noqa: LT14

gains as (
    select
        setting,
        responder,
        responses.score_after - population.score_before as gain,
        responses.score_after_causal - population.score_before as causal_gain
    from {{ source('internal', 'population_responses') }} as responses
    semi join main using (setting, responder)
    inner join {{ source('internal', 'population') }} as population using (setting, record_number)
    where responses.replicate = 0
),

real_shares as (
    select
        setting,
        {{ ratio_of_sums('share', 'causal_gain', 'gain') }},
        {{ trial_margin('share_variance', 0) }} as share_margin
    from gains
    group by setting
    having avg(gain) > {{ trial_margin('var_samp(gain) / count(*)', 0) }} + 1e-12
)

select
    main.setting,
    main.data_origin,
    deciding.verdict,
    main.responder,
    main.responder_kind,
    main.adoption,
    main.adopters,
    main.people,
    acceptance.baseline as acceptance_rate_today,
    acceptance.estimate as acceptance_rate,
    main.baseline as bad_rate_today,
    main.estimate as bad_rate,
    main.change,
    main.ci_low,
    main.ci_high,
    case when deciding.verdict = 'harm' then main.change < main.tenth end as is_small_harm,
    deciding.responder as deciding_responder,
    deciding.metric as deciding_metric,
    deciding.baseline as deciding_baseline,
    deciding.estimate as deciding_estimate,
    deciding.ci_high as deciding_ci_high,
    case when deciding.verdict = 'cannot_tell' then deciding.most_people_needed end as people_needed,
    round(real_shares.share, 6) + 0 as real_share,
    round(real_shares.share - real_shares.share_margin, 6) + 0 as real_share_ci_low,
    round(real_shares.share + real_shares.share_margin, 6) + 0 as real_share_ci_high,
    recommendations.policy,
    recommendations.round,
    recommendations.own_threshold as threshold,
    recommendations.threshold_unit,
    recommendations.accepts_if,
    recommendations.tied_policies,
    recommendations.adoption as policy_adoption,
    recommendations.bad_rate as policy_bad_rate,
    recommendations.acceptance_rate as policy_acceptance_rate,
    recommendations.is_off_volume,
    recommendations.displaced_share,
    recommendations.acceptance_if_nobody_responds,
    recommendations.lowest_impact_ratio,
    unchanged.estimate as bad_rate_without_policy
from main
inner join acceptance using (setting, responder, adoption)
inner join deciding using (setting)
left join real_shares on main.setting = real_shares.setting
left join recommendations on main.setting = recommendations.setting
left join {{ ref('remedies') }} as unchanged
    on
        (main.setting, main.responder) = (unchanged.setting, unchanged.responder)
        and unchanged.policy = 'current' and unchanged.metric = 'bad_rate'
order by main.setting
