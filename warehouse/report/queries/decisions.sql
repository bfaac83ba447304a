select setting, data_origin, responder, newly_accepted,
    newly_accepted_but_unqualified_s2 as of_those_unqualified, harmed,
    accepted_but_unqualified_s2 as accepted_but_unqualified, out_of_range, wrong_way,
    effort_cost, gaming_share as share_of_cost_on_gaming, regret
from (
    pivot (select * replace (replace(outcome, '_among_rejected', '') as outcome) from decision_outcomes)
    on outcome in (
        'newly_accepted', 'newly_accepted_but_unqualified_s2', 'harmed', 'accepted_but_unqualified_s2',
        'out_of_range', 'wrong_way'
    )
    using max(estimate) group by setting, responder
)
join advice_efficiency using (setting, responder)
join responders using (setting, responder)
where setting = $setting
order by kind_number, responder
