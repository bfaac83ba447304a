select
    setting,
    responder,
    responder_kind,
    agent_id,
    repeat,
    feature,
    effort,
    value_after
from {{ source('internal', 'moves') }}
