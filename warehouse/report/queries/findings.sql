with qualification as (
    pivot qualification_improvement on scenario in ('s1', 's2') using first(estimate)
    group by setting, responder
),
-- With several groups, the largest of the clear differences.
disparity as (
    select distinct on (responder) responder, group_name, reference_group, estimate as disparity,
        ci_low > 0 or ci_high < 0 as is_clear
    from group_disparities where setting = $setting and metric = 'score_increase'
    order by is_clear desc nulls last, abs(estimate) desc, group_name
),
verdicts as (select setting, responder, verdict from theory_verdicts where metric = 'score_increase'),
nearest as (
    select setting, responder, min(theory) as nearest_theory
    from best_fitting_theory where is_best group by all
)
select responder, responder_kind, advisor_status, estimate, ci_low, ci_high, theory_estimate, s1, s2,
    group_name, reference_group, disparity, is_clear, verdict, nearest_theory
from score_increase
full join advice_quality using (setting, responder, responder_kind)
left join qualification using (setting, responder)
left join verdicts using (setting, responder)
left join nearest using (setting, responder)
left join disparity using (responder)
where setting = $setting and (responder = 'theory' or responder_kind != 'theory')
order by list_position(['theory', 'llm', 'published'], responder_kind), responder
