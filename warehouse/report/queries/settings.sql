select setting, data_origin, goal, rows_kept, threshold, is_feasible
from datasets
join settings using (setting, data_origin)
join decision_rules using (setting)
order by setting
