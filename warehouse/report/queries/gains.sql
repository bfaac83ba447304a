select responder, effort_cost, estimate as score_increase, cost_matched_score,
    cost_matched_score >= max(cost_matched_score) over (order by effort_cost) as is_on_frontier
from advice_efficiency
join score_increase using (setting, responder)
where setting = $setting
order by effort_cost, responder
