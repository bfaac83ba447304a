select setting, data_origin, responder, check_name, severity, observed
from quality_checks
where not passed
