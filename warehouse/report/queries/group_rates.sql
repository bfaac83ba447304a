select attribute, attribute = 'group' as is_main, group_name, later.people, later.is_small,
    today.acceptance_rate as accepted_today, later.acceptance_rate as accepted, later.acceptance_change as change,
    later.acceptance_change_ci_high - later.acceptance_change as change_margin,
    today.impact_ratio as impact_ratio_today, later.impact_ratio,
    later.impact_ratio_ci_high - later.impact_ratio as ratio_margin
from adverse_impact as later
semi join verdicts using (setting, responder, adoption)
join (from adverse_impact where adoption = 0) as today using (setting, responder, attribute, group_name)
where setting = $setting
order by not is_main, later.is_small, later.impact_ratio, attribute, group_name
