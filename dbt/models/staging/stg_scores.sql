select
    setting,
    responder,
    responder_kind,
    agent_id,
    repeat,
    group_name,
    score_before,
    score_after,
    score_after_matched,
    points_before,
    points_after,
    is_out_of_range,
    is_wrong_way,
    score_before as qualification_before_s1,
    qualification_after_s1,
    qualification_before_s2,
    qualification_after_s2
from {{ source('tables', 'scored_responses') }}
