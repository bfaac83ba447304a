select setting, responder, wording as lever, coalesce(group_name, 'all') as group_name, movers, spread_before, spread_after,
    estimate as ratio
from convergence
join staging.stg_features using (setting, feature)
where setting = $setting and estimate is not null
qualify group_name is null or count(convergence.group_name) over (partition by responder, feature) > 1
order by responder, feature, convergence.group_name nulls first
