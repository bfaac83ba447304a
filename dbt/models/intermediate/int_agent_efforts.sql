select
    setting,
    responder,
    responder_kind,
    agent_id,
    feature,
    effort
from {{ of_responders(ref('stg_efforts'), 'not has_repeats') }}

union all

select
    setting,
    responder,
    responder_kind,
    agent_id,
    feature,
    avg(effort) as effort
from {{ of_responders(ref('stg_efforts'), 'has_repeats') }}
group by all
