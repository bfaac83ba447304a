select metric, responder, adoption, estimate
from impact
where setting = $setting and metric in ('acceptance_rate', 'bad_rate')
order by all
