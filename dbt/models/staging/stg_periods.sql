select
    setting,
    settings.data_origin,
    spans.period,
    spans.first_day,
    spans.last_day,
    -- A few rows with a later date, which may be a slip, must not silence an alarm.
    row_number() over (partition by setting order by spans.applications >= 30 desc, spans.period desc) = 1
        as is_latest
from {{ source('tables', 'period_spans') }} as spans
inner join {{ source('tables', 'settings') }} as settings using (setting)
where spans.period != 'baseline'
