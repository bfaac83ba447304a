select setting, data_origin, goal, threshold, agents
from settings
join score_increase using (setting, data_origin)
join decision_rules using (setting)
where responder = 'theory'
order by setting
