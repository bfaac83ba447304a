select setting, data_origin, goal, threshold, threshold_points,
    coalesce(qualified_from, 0.5) as qualified_from, agents
from settings
join score_increase using (setting, data_origin)
join decision_rules using (setting)
where responder = 'theory'
order by setting
