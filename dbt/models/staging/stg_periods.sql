select
    setting,
    settings.data_origin,
    spans.period,
    spans.first_day,
    spans.last_day,
    spans.period = max(spans.period) over (partition by setting) as is_latest
from {{ source('tables', 'period_spans') }} as spans
inner join {{ source('tables', 'settings') }} as settings using (setting)
where spans.period != 'baseline'
