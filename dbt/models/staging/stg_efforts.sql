select
    setting,
    responder,
    responder_kind,
    agent_id,
    repeat,
    feature,
    effort
from {{ source('internal', 'moves') }}
