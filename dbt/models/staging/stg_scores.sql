select
    setting,
    responder,
    responder_kind,
    agent_id,
    repeat,
    score_before,
    score_after,
    score_before as qualification_before_s1,
    qualification_after_s1,
    qualification_before_s2,
    qualification_after_s2
from {{ source('tables', 'scored_responses') }}
