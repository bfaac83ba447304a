select
    setting,
    responder,
    responder_kind,
    agent_id,
    1 as repeat,
    feature,
    effort
from {{ source('tables', 'theoretical_responses') }}

union all

select
    setting,
    responder,
    'llm' as responder_kind,
    agent_id,
    repeat,
    feature,
    effort
from {{ source('tables', 'llm_responses') }}
