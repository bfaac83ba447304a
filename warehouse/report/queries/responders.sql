select distinct responder, responder_kind
from (from responders union all by name select responder, responder_kind from impact where responder_kind = 'learned')
order by kind_number, replace(responder, 'gpt-4o', 'gpt-4'), responder  -- the paper's order
