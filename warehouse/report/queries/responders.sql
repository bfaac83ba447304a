select distinct responder, responder_kind
from (from score_increase union all by name from advice_quality)
order by list_position(['theory', 'published', 'llm'], responder_kind),
    replace(responder, 'gpt-4o', 'gpt-4'), responder  -- the paper's order
