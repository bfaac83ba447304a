select responder, adoption, policy, accepts_if,
    max(estimate) filter (where metric = 'profit') as profit,
    max(estimate) filter (where metric = 'bad_rate') as bad_rate,
    max(estimate) filter (where metric = 'acceptance_rate') as accepted,
    max(estimate) filter (where metric = 'acceptance_if_nobody_responds') as accepted_if_nobody_responds,
    max(estimate) filter (where metric = 'displaced_share') as displaced_share,
    max(estimate) filter (where metric = 'lowest_impact_ratio') as lowest_impact_ratio
from remedies
where setting = $setting and is_final and policy != 'current'
group by responder, adoption, policy, round, accepts_if
order by responder, profit desc, bad_rate, policy
