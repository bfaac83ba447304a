select wording || case when is_causal then ' (causal)' else '' end as name, share_admitted as estimate,
    share_admitted_ci_low as ci_low, share_admitted_ci_high as ci_high
from weak_spots
join staging.stg_features using (setting, feature, is_causal)
where setting = $setting and share_admitted is not null
order by estimate desc, name
limit 12
