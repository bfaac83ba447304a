with figures as (
    select setting, data_origin, 0 as place, wording as feature,
        features.feature as name, responder, mean_effort as figure
    from effort_allocation join staging.stg_features as features using (setting, feature)
    union all
    select setting, data_origin, 1, 'Variance of mean effort', '', responder, effort_variance
    from effort_alignment
    union all
    select setting, data_origin, 2, 'l2 distance to theory', '', responder, l2_distance
    from effort_alignment where responder != 'theory'
)
select * exclude (place, name)
from (pivot figures on responder in ($responders) using first(figure))
where setting in ($settings)
order by setting, place, name
