select
    *,
    not is_accepted_before as was_rejected,
    {{ unless_caught('is_accepted_after::double', 'is_accepted_if_true::double') }} as acceptance
from {{ ref('int_response_outcomes') }}
