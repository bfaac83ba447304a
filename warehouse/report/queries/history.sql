select metric, run_number, responder, estimate
from metric_history
where setting = $setting and metric in ('score_increase', 'qualification_improvement_s2')
    and (data_origin = 'synthetic') = (select data_origin = 'synthetic' from datasets where setting = $setting)
qualify dense_rank() over (order by run_number desc) <= 30
order by metric desc, run_number, responder
