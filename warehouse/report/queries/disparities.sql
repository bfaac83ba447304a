select group_name, reference_group, metric, responder, agents, estimate, ci_low, ci_high
from group_disparities
where setting = $setting
order by group_name, metric != 'score_increase', metric, responder
