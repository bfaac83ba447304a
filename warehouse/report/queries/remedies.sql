select responder, adoption, policy, round, difference as estimate, ci_low, ci_high
from remedies
where setting = $setting and is_final and metric = 'bad_rate' and policy not in ('current', 'stricter')
order by responder, difference, policy
