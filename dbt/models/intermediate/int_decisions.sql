select
    *,
    not is_accepted_before as was_rejected,
    is_accepted_after as is_accepted
from {{ ref('int_response_outcomes') }}
