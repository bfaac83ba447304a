select
    *,
    score_before as qualification_before_s1
from {{ source('tables', 'scored_responses') }}
