select
    setting,
    responder,
    agent_id,
    min(request_key) as cluster_key
from {{ source('tables', 'llm_calls') }}
where shown_group is null
group by all
