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

{% for name, metric in [('acceptance', 'acceptance_rate'), ('losses', 'loss'), ('profits', 'profit')] %}
    {{ name }} as (select * from {{ ref('impact') }} where metric = '{{ metric }}'),  -- noqa: LT14
{% endfor %}

unchanged as (
    select
        setting,
        responder,
        max(estimate) filter (where metric = 'bad_rate') as bad_rate,
        max(estimate) filter (where metric = 'profit') as profit
    from {{ ref('remedies') }}
    where policy = 'current'
    group by all
),

most_earned as (
    select
        setting,
        responder,
        max(estimate) as profit
    from {{ ref('remedies') }}
    where metric = 'profit' and policy != 'current' and not is_off_volume
    group by all
),

gains as not materialized (
    select
        setting,
        record_number,
        population.person_identity,
        population.sample_weight,
        {{ unless_caught('responses.score_after', 'responses.score_if_true', 'responses.caught_share') }}
        - population.score_before as gain,
        coalesce(responses.score_if_true, responses.score_after) - population.score_before as true_gain,
        responses.score_after_causal - population.score_before as causal_gain
    from {{ source('internal', 'population_responses') }} as responses
    semi join main using (setting, responder)
    inner join {{ source('internal', 'population') }} as population using (setting, record_number)
    where responses.replicate = 0
),

persons as (
    {{ by_person('gains', ['setting'], {'whole': 'gain', 'truthful': 'true_gain', 'causal': 'causal_gain'}) }}
),

real_shares as (
    select
        setting,
        {{ ratio_of_sums('share', 'causal', 'whole') }},
        {{ trial_margin('share_variance') }} as share_margin,
        1 - sum(truthful) / sum(whole) as misreported
    from persons
    group by setting
    having avg(whole) > {{ trial_margin('var_samp(whole) / count(*)') }} + 1e-12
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
    profits.money_unit,
    {% for name, money in [('loss', 'losses'), ('profit', 'profits')] %}
        {{ money }}.baseline as {{ name }}_today,
        {{ money }}.estimate as {{ name }},
        {{ money }}.ci_low as {{ name }}_change_ci_low,
        {{ money }}.ci_high as {{ name }}_change_ci_high,
        {{ money }}.change_per_year as {{ name }}_change_per_year,
    {% endfor %}
    case
        when is_small_harm then worst_case.change >= worst_case.tenth
        else main.verdict != 'harm' and worst_case.verdict = 'harm_under_assumptions'
    end as has_graver_case,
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
    unchanged.bad_rate as bad_rate_without_policy,
    recommendations.profit as policy_profit,
    unchanged.profit as profit_without_policy,
    unchanged.profit > greatest(most_earned.profit, recommendations.profit) as is_best_left_alone
from main
inner join acceptance using (setting, responder, adoption)
left join losses using (setting, responder, adoption)
left join profits using (setting, responder, adoption)
left join unchanged using (setting, responder)
left join most_earned using (setting, responder)
inner join worst_case using (setting)
left join real_shares on main.setting = real_shares.setting
left join recommendations on main.setting = recommendations.setting
order by main.setting
