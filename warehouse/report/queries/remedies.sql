select responder, adoption, policy, round, difference as estimate, ci_low, ci_high
from remedies
where setting = $setting and metric = 'bad_rate' and policy not in ('current', 'stricter')
qualify round is null or round = max(round) over (partition by responder)
order by responder, difference, policy
