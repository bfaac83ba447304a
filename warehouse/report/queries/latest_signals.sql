select gaming_signals.*, regexp_replace(decision_rules.accepts_if, ' . ', ' ') as cutoff, policy as remedy,
    (select map(list(feature), list(wording)) from staging.stg_features where setting = $setting) as wordings,
    count(*) over alike as periods, count(*) filter (where is_alarm) over alike as alarms,
    min(period) filter (where is_alarm) over alike as first_alarm,
    list(period) over (alike order by period rows between 1 following and unbounded following) as later_periods
from gaming_signals
join decision_rules using (setting)
left join verdicts using (setting)
where setting = $setting
window alike as (partition by signal)
qualify is_latest
order by signal
