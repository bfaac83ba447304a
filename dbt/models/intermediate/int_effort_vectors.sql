select
    setting,
    responder,
    responder_kind,
    agent_id,
    repeat,
    {{ settled(effort_cost('sum(effort ** 2)')) }} as effort_cost,
    {{ vector_key('feature', 'effort') }} as efforts
from {{ ref('stg_efforts') }}
group by all
