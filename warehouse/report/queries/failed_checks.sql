select setting, data_origin, responder, check_name, severity,
    -- What was observed of an advisor may quote a reply.
    case when subject = 'advisor' then 'See the table of replies.' else observed end as observed
from quality_checks
where not passed
order by all
