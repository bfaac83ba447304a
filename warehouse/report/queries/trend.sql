select metric, period, estimate, baseline + ci_low as low, baseline + ci_high as high, baseline, predicted,
    coalesce(is_alarm, false) as is_alarm
from periods
left join (select setting, period, bool_or(is_alarm) as is_alarm from gaming_signals group by all)
    using (setting, period)
where setting = $setting and metric in ('acceptance_rate', 'just_accepted_share')
order by metric, period
