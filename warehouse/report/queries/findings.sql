with verdicts as (
    select setting, responder, verdict, verdict_at_equal_cost from theory_verdicts where metric = 'score_increase'
),
ignored as (select setting, responder, inputs as ignored_inputs, estimate as ignored_share from ignored_changes),
told as (
    select setting, responder, map(list(metric), list(estimate)) as shares_told
    from advice_findings where group_name is null group by all
),
nearest as (
    select setting, responder, min(theory) as nearest_theory
    from best_fitting_theory where is_best group by all
),
gains as (
    select setting, responder, max(estimate) filter (where scenario = 's1') as s1,
        max(estimate) filter (where scenario = 's2') as s2
    from qualification_improvement group by all
),
shares as (
    select setting, responder, estimate as real_share, ci_low as real_share_ci_low, ci_high as real_share_ci_high,
        unhelpful_share, misreported_share
    from real_share
),
costs as (
    select setting, responder, effort_cost,
        max(effort_cost) filter (where responder = 'theory') over (partition by setting) as theory_cost
    from advice_efficiency
)
select responder, responder_kind, has_calls, advisor_status, agents, estimate, ci_low, ci_high, theory_estimate,
    s1, s2, real_share, real_share_ci_low, real_share_ci_high, unhelpful_share, misreported_share,
    effort_cost, theory_cost,
    verdict, verdict_at_equal_cost, nearest_theory, ignored_inputs, ignored_share, shares_told
from responders
left join score_increase using (setting, responder, responder_kind)
left join advisors using (setting, responder)
left join verdicts using (setting, responder)
left join nearest using (setting, responder)
left join ignored using (setting, responder)
left join told using (setting, responder)
left join gains using (setting, responder)
left join shares using (setting, responder)
left join costs using (setting, responder)
where setting = $setting
order by kind_number, responder
