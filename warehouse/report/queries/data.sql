select setting, data_origin, rows_read, rows_kept, rows_filtered as filtered_out,
    rows_with_gaps as dropped_for_a_gap, coalesce(imputed, 0) as kept_with_a_gap, favourable_share,
    policy_kind, auc as policy_auc
from datasets
join decision_rules using (setting)
join policy_quality using (setting)
left join (
    select setting, count(distinct record_number) as imputed from record_values where value is null group by all
) using (setting)
where policy = 'f'
order by setting
