select coalesce(scenario, 'score') as measure, responder, agents, estimate, ci_low, ci_high
from (from score_increase union all by name from qualification_improvement)
where setting = $setting and estimate is not null
order by scenario nulls first, responder
