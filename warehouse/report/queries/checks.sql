select subject, count(*) as checks, count(*) filter (where passed) as passed
from quality_checks
group by all
order by all
