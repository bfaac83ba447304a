select periods.*, wording, coalesce(role in ('modifiable', 'misreport'), false) as is_lever,
    coalesce(ci_low > 0 or ci_high < 0, false) as is_clear
from periods
left join staging.stg_features using (setting, feature)
where setting = $setting and is_latest and metric != 'psi' and least(people, baseline_people) >= $fewest
order by is_shifted desc, feature is not null, abs(standardised_change) desc, metric, feature, category
