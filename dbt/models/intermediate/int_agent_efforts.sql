select
    setting,
    responder,
    responder_kind,
    agent_id,
    feature,
    effort
from {{ ref('stg_efforts') }}
where responder_kind != 'llm'

union all

select
    setting,
    responder,
    responder_kind,
    agent_id,
    feature,
    avg(effort) as effort
from {{ ref('stg_efforts') }}
where responder_kind = 'llm'
group by all
