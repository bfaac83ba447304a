select metric, responder, coalesce(round, 0) as round, estimate, estimate_ci_low as ci_low, estimate_ci_high as ci_high
from remedies
where setting = $setting and policy in ('current', 'retrained') and metric in ('acceptance_rate', 'bad_rate')
qualify max(round) over (partition by responder) > 0
order by metric, responder, round
