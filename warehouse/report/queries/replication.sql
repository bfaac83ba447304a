pivot replication on responder in ($responders)
using first(published) as paper, first(measured) as ours
group by setting, data_origin, metric
order by setting, metric like '%disparity', metric not like 'score%', metric not like 'qual%', metric
