select periods.*, wording, coalesce(role in ('modifiable', 'misreport'), false) as is_lever,
    coalesce(ci_low > 0 or ci_high < 0, false) as is_clear
from periods
left join staging.stg_features using (setting, feature)
where setting = $setting and metric != 'psi' and least(people, baseline_people) >= $fewest
    and period <= (select max(period) from periods where setting = $setting and is_latest)
-- Outcomes come in late, so the bad rate is that of the last period with most of them.
qualify case when metric = 'bad_rate'
    then row_number() over (partition by metric order by is_mature desc, period desc) = 1 else is_latest end
order by is_shifted desc, feature is not null, abs(standardised_change) desc, metric, feature, category
