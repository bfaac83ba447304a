select metric, responder, round, agents, estimate, ci_low, ci_high
from advice_rounds
where setting = $setting and metric in ('admitted_share', 'effort', 'real_share') and estimate is not null
qualify max(round) over (partition by responder) > 1
order by metric, responder, round
