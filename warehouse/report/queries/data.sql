select setting, data_origin, rows_read, rows_kept, rows_filtered, rows_with_gaps, favourable_share,
    policy_kind, auc as policy_auc
from datasets
join decision_rules using (setting)
join policy_quality using (setting)
where policy = 'f'
order by setting
