select responder, policy, other_policy, break_even_cost
from remedy_comparisons
where setting = $setting and break_even_cost is not null and other_policy in ('stricter', 'current')
order by all
