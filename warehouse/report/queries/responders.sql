select distinct responder, responder_kind
from responders
order by kind_number, replace(responder, 'gpt-4o', 'gpt-4'), responder  -- the paper's order
