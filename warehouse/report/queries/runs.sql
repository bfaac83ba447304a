select run_number as run, strftime(started_at, '%Y-%m-%d %H:%M') as started_utc, triggered_by,
    array_to_string(settings, ', ') as settings, study ->> 'agents' as agents_asked_for,
    study ->> 'seed' as seed,
    regexp_replace(versions, '[{}":]', '', 'g') as versions
from runs
where run_number in (select max(run_number) from metric_history group by setting)
order by run_number desc
