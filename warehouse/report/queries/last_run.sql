select run_number, started_at, versions ->> 'counterplay' as version
from runs
order by run_number desc
limit 1
