with figures as (
    select setting, data_origin, group_name || ' vs ' || reference_group as groups, responder, estimate,
        case metric
            when 'score_increase' then 'Score increase'
            else 'Qualification improvement (' || right(metric, 2) || ')'
        end as metric
    from group_disparities
    where setting in ($settings)
)
pivot figures on responder in ($responders) using first(estimate)
order by setting, groups, metric != 'Score increase', metric
