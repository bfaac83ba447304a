select attribute, group_name, people, today.acceptance_rate as accepted_today, later.acceptance_rate as accepted,
    today.impact_ratio as impact_ratio_today, later.impact_ratio, later.impact_ratio_ci_low, later.impact_ratio_ci_high
from adverse_impact as later
join (from adverse_impact where adoption = 0) as today using (setting, responder, attribute, group_name, people)
where setting = $setting and responder = $responder and later.adoption = $adoption
order by later.is_small, later.impact_ratio, attribute, group_name
