select setting, data_origin, goal, threshold
from settings
join decision_rules using (setting)
order by setting
