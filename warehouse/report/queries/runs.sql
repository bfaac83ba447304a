select run_number as run, strftime(started_at, '%Y-%m-%d %H:%M') as started_utc, triggered_by,
    array_to_string(settings, ', ') as settings, study ->> 'agents' as agents_asked_for,
    study ->> 'seed' as seed,
    regexp_replace(versions, '[{}\x22:]', '', 'g') as versions
from runs
where run_id in (select run_id from setting_runs)
order by run_number desc
