select responder, adoption, policy, own_threshold, threshold_unit, estimate as bad_rate, difference, ci_low, ci_high,
    rank, caveat
from remedies
where setting = $setting and metric = 'bad_rate' and policy != 'current'
qualify round is null or round = max(round) over (partition by responder)
order by responder, rank, bad_rate, policy
