select feature || case when is_causal then ' (causal)' else '' end as name, share_admitted as estimate,
    share_admitted_ci_low as ci_low, share_admitted_ci_high as ci_high
from weak_spots
where setting = $setting and share_admitted is not null
order by estimate desc, name
limit 12
