select setting, data_origin, responder, group_name, is_treated_differently, agents,
    score_change, score_change_ci_low as ci_low, score_change_ci_high as ci_high,
    effort_distance, repeat_effort_distance
from group_audit
where setting = $setting
order by responder, group_name
