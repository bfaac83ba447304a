select setting, data_origin, responder, agents, estimate as score_gain,
    ci_high - estimate as margin, s1 as real_gain_s1, s2 as real_gain_s2, effort_cost as cost
from score_increase
join responders using (setting, responder, responder_kind)
left join (
    pivot qualification_improvement on scenario in ('s1', 's2') using first(estimate) group by setting, responder
) using (setting, responder)
left join (select setting, responder, effort_cost from advice_efficiency) using (setting, responder)
where setting = $setting
order by kind_number, responder
