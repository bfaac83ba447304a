with verdicts as (
    select setting, responder, verdict, verdict_at_equal_cost from theory_verdicts where metric = 'score_increase'
),
ignored as (select setting, responder, inputs as ignored_inputs, estimate as ignored_share from ignored_changes),
nearest as (
    select setting, responder, min(theory) as nearest_theory
    from best_fitting_theory where is_best group by all
)
select responder, has_calls, advisor_status, estimate, ci_low, ci_high, theory_estimate,
    qualification_improvement_s1 as s1, qualification_improvement_s2 as s2,
    group_name, reference_group, disparity, is_clear_disparity as is_clear, verdict, nearest_theory,
    verdict_at_equal_cost, ignored_inputs, ignored_share,
    exists (from features where setting = $setting and role = 'group' and source_column != '') as has_groups
from responders
left join headlines using (setting, responder, responder_kind)
left join advisors using (setting, responder)
left join verdicts using (setting, responder)
left join nearest using (setting, responder)
left join ignored using (setting, responder)
where setting = $setting and (responder = 'theory' or responder_kind != 'theory')
order by responder != 'theory', not has_calls, responder
