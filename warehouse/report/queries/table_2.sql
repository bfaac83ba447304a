with figures as (
    select setting, data_origin, scenario, responder, estimate,
        coalesce('Qualification improvement (' || scenario || ')', 'Score increase') as metric
    from (from score_increase union all by name from qualification_improvement)
)
select * exclude (scenario)
from (pivot figures on responder in ($responders) using first(estimate))
where setting in ($settings)
order by setting, scenario nulls first
