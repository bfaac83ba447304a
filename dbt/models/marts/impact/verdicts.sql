with

cases as (select * from {{ ref('int_verdict_cases') }}),

recommendations as (select * from {{ ref('int_recommendations') }}),

main as (select * from cases where is_main),  -- noqa: LT14

-- The largest clear rise, or else the case that leaves most doubt.
worst_case as (
    select
        *,
        max(people_needed) over (partition by setting) as most_people_needed
    from cases
    qualify row_number() over (
        partition by setting
        order by
            case when verdict in ('harm', 'harm_under_assumptions') then change end desc nulls last,
            verdict = 'cannot_tell' desc, is_main desc, ci_high - tenth desc, metric asc, responder asc
    ) = 1
),

acceptance as (select * from {{ ref('impact') }} where metric = 'acceptance_rate'),  -- noqa: LT14

gains as (
    select
        setting,
        responder,
        {{ unless_caught('responses.score_after', 'responses.score_if_true', 'responses.caught_share') }}
        - population.score_before as gain,
        coalesce(responses.score_if_true, responses.score_after) - population.score_before as true_gain,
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
        {{ trial_margin('share_variance') }} as share_margin,
        1 - sum(true_gain) / sum(gain) as misreported
    from gains
    group by setting
    having avg(gain) > {{ trial_margin('var_samp(gain) / count(*)') }} + 1e-12
)

select
    main.setting,
    main.data_origin,
    case when main.verdict = 'harm' then 'harm' else worst_case.verdict end as verdict,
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
    case when main.verdict = 'harm' then main.change < main.tenth end as is_small_harm,
    worst_case.responder as worst_case_responder,
    worst_case.metric as worst_case_metric,
    worst_case.baseline as worst_case_baseline,
    worst_case.estimate as worst_case_estimate,
    worst_case.ci_high as worst_case_ci_high,
    case when worst_case.verdict = 'cannot_tell' then worst_case.most_people_needed end as people_needed,
    round(real_shares.share, 6) + 0 as real_share,
    round(real_shares.share - real_shares.share_margin, 6) + 0 as real_share_ci_low,
    round(real_shares.share + real_shares.share_margin, 6) + 0 as real_share_ci_high,
    round(1 - real_shares.share - real_shares.misreported, 6) + 0 as unhelpful_share,
    round(real_shares.misreported, 6) + 0 as misreported_share,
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
inner join worst_case using (setting)
left join real_shares on main.setting = real_shares.setting
left join recommendations on main.setting = recommendations.setting
left join {{ ref('remedies') }} as unchanged
    on
        (main.setting, main.responder) = (unchanged.setting, unchanged.responder)
        and unchanged.policy = 'current' and unchanged.metric = 'bad_rate'
order by main.setting
